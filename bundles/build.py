"""Build a folder that runs Mastery Map without Python installed, and pack it into dist/.

python bundles/build.py windows|linux

It runs on Linux, and needs micromamba, uv and xz. For Windows it also needs Wine and mingw's
binutils, since the models are compiled ahead by the folder's own Python.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PYTHON = (ROOT / ".python-version").read_text().strip()
NAME = "Mastery Map"
ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic"}
"""The launchers set it too, or else numba would compile again for the teacher's own processor."""

UNUSED_LIBRARIES = (
    "contourpy cycler fontTools imageio kiwisolver matplotlib mpl_toolkits networkx pip pydeck "
    "setuptools skimage tifffile bin share etc"
)
"""lime and Streamlit ask for these, for pictures and maps that Mastery Map never draws."""
UNUSED_IN_LIBRARIES = (
    "**/tests **/*.pyi **/*.pxd **/*.pyx **/*.lib **/*.a pyarrow/include pyarrow/src "
    "pyarrow/*flight* pyarrow/*s3* plotly/labextension plotly/package_data/*.js"
)
UNUSED_IN_PYTHON = (
    "**/*.pdb **/*.a **/*.lib **/__pycache__ **/include conda-meta **/share **/man **/ensurepip "
    "**/idlelib **/tkinter **/turtledemo **/_tkinter* **/tcl[0-9]* **/tk[0-9]* **/libt[ck]* "
    "**/*icu* DLLs/_wmi.pyd lib/libpython* lib/pkgconfig lib/cmake lib/*.sh lib/itcl* lib/tdbc*"
)


class Target(NamedTuple):
    conda: str
    wheels: str
    python: str
    libraries: str
    launcher: str


TARGETS = {
    "windows": Target(
        "win-64", "x86_64-pc-windows-msvc", "python.exe", "Lib/site-packages", f"{NAME}.bat"
    ),
    "linux": Target(
        "linux-64",
        "x86_64-manylinux_2_28",
        "bin/python3",
        f"lib/python{PYTHON}/site-packages",
        "mastery-map",
    ),
}


def run(*command: str | Path, **environment: str) -> None:
    """Through pipes, since Python under Wine cannot start with its output sent to a file."""
    settings = os.environ | environment
    done = subprocess.run(command, input=b"", capture_output=True, cwd=ROOT, env=settings)
    if done.returncode:
        sys.exit(f"{command[0]} failed.\n{(done.stdout + done.stderr).decode(errors='replace')}")


def remove(folder: Path, patterns: str) -> None:
    for path in [path for pattern in patterns.split() for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def wine(prefix: Path) -> dict[str, str]:
    """Makes a Wine prefix that can run the folder, and gives the environment that uses it."""
    environment = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b",
    }
    run("wine", "wineboot", "--init", **environment)
    # Wine 8 lacks this part of Windows, from which libraries written in Rust get random numbers.
    exports = prefix / "exports.def"
    exports.write_text("EXPORTS\nProcessPrng=advapi32.SystemFunction036\n")
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, exports)
    return environment


def build(system: str, scratch: Path) -> Path:
    target, folder = TARGETS[system], scratch / "zip" / NAME
    program, wheels = folder / "program", scratch / "wheels"
    environment = scratch / "python"
    conda = ["--platform", target.conda, "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "-p", environment, *conda, f"python={PYTHON}")
    shutil.copytree(environment, program, symlinks=True)
    remove(program, UNUSED_IN_PYTHON)

    locked = ["--constraint", "requirements.txt"]
    # lime publishes no wheel.
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", wheels, *locked, "lime", ".")
    platform = ["--python-platform", target.wheels, "--python-version", PYTHON]
    source = ["--only-binary", ":all:", "--link-mode", "copy", "--find-links", str(wheels), *locked]
    libraries, (own,) = program / target.libraries, wheels.glob("masterymap-*.whl")
    run("uv", "pip", "install", "--quiet", "--target", libraries, *platform, *source, own)
    remove(libraries, f"{UNUSED_LIBRARIES} {UNUSED_IN_LIBRARIES}")

    rehearsal = [str(program / target.python), "-I", "-B", str(HERE / "precompile.py")]
    if system == "windows":
        run("wine", *rehearsal, **wine(scratch / "wine"), **ANY_PROCESSOR)
    else:
        run(*rehearsal, **ANY_PROCESSOR)

    for source_file in (HERE / target.launcher, ROOT / "LICENSE"):
        shutil.copy(source_file, folder)
    return packed(folder, system)


def packed(folder: Path, system: str) -> Path:
    """A zip would hold each link to a library as a second copy, so Linux gets a tar."""
    (dist := ROOT / "dist").mkdir(exist_ok=True)
    if system == "windows":
        return Path(shutil.make_archive(str(dist / "masterymap-windows"), "zip", folder.parent))
    archive, nobodys = dist / "masterymap-linux.tar.xz", ["--owner=0", "--group=0"]
    run("tar", "-cJf", archive, *nobodys, "-C", folder.parent, folder.name, XZ_OPT="-3 -T0")
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=TARGETS)
    with tempfile.TemporaryDirectory() as temporary:
        archive = build(parser.parse_args().system, Path(temporary))
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
