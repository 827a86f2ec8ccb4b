"""Set up .venv if need be, then open Mastery Map (`python start.py`) or test it (`... test`).

Arguments after `test` go to pytest. With none, it leaves out the tests marked slow.
Any other arguments go to the `masterymap` command.
"""

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
VERSION = (ROOT / ".python-version").read_text("utf-8").strip()
COMMAND = "from dashboard.cli import main; main()"


def has_environment() -> bool:
    """Is there a .venv, and was it made by this version of Python?"""
    settings = ENVIRONMENT / "pyvenv.cfg"
    made_by = settings.read_bytes() if settings.exists() else b""
    return PYTHON.exists() and f"= {VERSION}.".encode() in made_by


def install(extras: str) -> None:
    """Does nothing if these extras were installed in this folder, from these project files."""
    files = (ROOT / name for name in ("pyproject.toml", "requirements.txt"))
    state = hashlib.sha256(b"".join([bytes(ROOT), *map(Path.read_bytes, files)])).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if has_environment() and stamp.exists() and stamp.read_bytes() == state.encode():
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    if not has_environment():
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=sys.platform != "win32")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--prefer-binary"]
    if subprocess.call([*pip, "-c", "requirements.txt", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit(
            "The installation failed, and the lines above say why. It needs the internet, and "
            "libraries that are built for this kind of computer "
            f"({platform.system()}, {platform.machine()}). There are none for Macs with an Intel "
            "chip, or for Windows on ARM."
        )
    subprocess.call([str(PYTHON), "-m", "dashboard.server.rehearsal"], cwd=ROOT)
    stamp.write_bytes(state.encode())


def main(arguments: list[str]) -> int:
    if "{}.{}".format(*sys.version_info) != VERSION:
        python = f"py -{VERSION}" if sys.platform == "win32" else f"python{VERSION}"
        sys.exit(
            f"Mastery Map needs Python {VERSION}, and this is {platform.python_version()}. "
            f"Install it from python.org, beside the one that you have, and run: {python} start.py"
        )
    if arguments[:1] == ["test"]:
        install("[test]")
        # A process for each core, so their libraries must not each start a thread for every core.
        pytest = [str(PYTHON), "-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadfile"]
        environment = {"OMP_NUM_THREADS": "1", **os.environ}
        chosen = arguments[1:] or ["-m", "not slow"]
        return subprocess.call([*pytest, *chosen], cwd=ROOT, env=environment)
    install("")
    return subprocess.call([str(PYTHON), "-P", "-c", COMMAND, *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
