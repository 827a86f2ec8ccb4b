"""Set up .venv if need be, then open Mastery Map (`python start.py`) or test it (`... test`).

Any other arguments go to the `masterymap` command.
"""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
OLDEST_PYTHON = (3, 11)


def install(extras: str) -> None:
    """Does nothing if these extras were installed from the project file as it is now."""
    stamp, project = ENVIRONMENT / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed. Check the internet connection and run this again.")
    stamp.write_bytes(project)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Mastery Map needs Python 3.11 or later, from python.org.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([str(PROGRAMS / "python"), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([str(PROGRAMS / "masterymap"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
