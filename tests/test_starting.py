"""Installing, and starting a second time."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import start
from benchmarks.serving import MASTERYMAP

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_every_dependency_is_locked():
    locked = set(re.findall(r"(?m)^([\w-]+)==", (ROOT / "requirements.txt").read_text("utf-8")))
    assert {re.match(r"[\w-]+", need)[0] for need in PROJECT["dependencies"]} <= locked


@pytest.mark.parametrize("away", [-1, 1])
def test_start_accepts_only_the_python_that_is_declared(monkeypatch, away):
    minor = int(start.VERSION.removeprefix("3."))
    assert PROJECT["requires-python"] == f">=3.{minor},<3.{minor + 1}"
    monkeypatch.setattr(sys, "version_info", (3, minor + away, 0))
    with pytest.raises(SystemExit, match=f"needs Python 3.{minor}, .*3.{minor} start.py"):
        start.main([])


@pytest.fixture
def install_in(monkeypatch):
    """Runs `start.install` in a folder, and says which of making .venv and pip it did."""
    done = []

    def create(environment, **options):
        done.append("venv")
        environment.mkdir(exist_ok=True)
        (environment / "python").touch()
        (environment / "pyvenv.cfg").write_text(f"version = {start.VERSION}.1")

    def install(folder):
        done.clear()
        for name in ("pyproject.toml", "requirements.txt"):
            (folder / name).touch()
        paths = {"ROOT": folder, "ENVIRONMENT": folder / ".venv", "PYTHON": folder / ".venv/python"}
        for constant, path in paths.items():
            monkeypatch.setattr(start, constant, path)
        start.install("")
        return [step for step in done if step in ("venv", "pip")]

    monkeypatch.setattr(start.venv, "create", create)
    monkeypatch.setattr(subprocess, "call", lambda command, cwd: done.extend(command))
    return install


def test_a_moved_folder_is_installed_again_and_an_unmoved_one_is_not(tmp_path, install_in):
    (folder := tmp_path / "before").mkdir()
    assert install_in(folder) == ["venv", "pip"]
    assert install_in(folder) == []
    assert install_in(folder.rename(tmp_path / "after")) == ["pip"]


def test_an_environment_from_an_older_python_is_made_again(tmp_path, install_in):
    install_in(tmp_path)
    (tmp_path / ".venv/pyvenv.cfg").write_text("version = 3.11.7")
    assert install_in(tmp_path) == ["venv", "pip"]


def test_a_second_start_gives_the_running_app_and_a_killed_one_blocks_nothing(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command, addresses = [*MASTERYMAP, "--no-browser"], []
    for _ in range(2):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
            try:
                line = next(line for line in first.stdout if "Mastery Map is at" in line)
                addresses.append(line.split()[4])
                said = subprocess.check_output(command, text=True, timeout=60)
            finally:
                first.kill()
        assert said.strip() == f"Mastery Map is already running at {addresses[-1]}"
    assert addresses[0] != addresses[1]
