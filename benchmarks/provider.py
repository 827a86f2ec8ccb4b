"""A real OpenID Connect provider on this computer, and a school server that uses it."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.serving import MASTERYMAP, free_port, wait_for

PROVIDER = os.environ.get("OIDC_PROVIDER") or shutil.which("oidc-provider-mock")
"""The program `oidc-provider-mock`, 0.4 or later, which `.ci/sign-in` installs."""
DISCOVERY = "/.well-known/openid-configuration"
UNIT = Path(__file__).parents[1] / "deploy" / "masterymap.service"


def claims_of(name: str, **changes: object) -> dict[str, object]:
    return {"sub": name, "email": f"{name}@school.example", "email_verified": True} | changes


@contextmanager
def running(command: Sequence[str], port: int, path: str, log: Path) -> Iterator[int]:
    """Gives the process id, once the program answers at `path` on this port."""
    with log.open("a") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            wait_for(process, port, path)
            yield process.pid
        finally:
            process.terminate()
            process.wait()


@contextmanager
def provider(folder: Path, people: Iterable[Mapping[str, object]]) -> Iterator[str]:
    """Signs in anyone who picks one of these `people`. Gives its metadata's address."""
    port, file = free_port(), folder / "people.json"
    file.write_text(json.dumps(list(people)))
    command = [str(PROVIDER), f"--port={port}", "--require-nonce=true"]
    with running(
        [*command, f"--user-claims-file={file}"], port, DISCOVERY, folder / "provider.log"
    ):
        yield f"http://127.0.0.1:{port}{DISCOVERY}"


def write_config(folder: Path, **settings: object) -> Path:
    """A school's settings, with its store in `folder / "data"`."""
    usual = {
        "url": "https://marks.school.example",
        "data_dir": str(folder / "data"),
        "administrator": "head@school.example",
        "metadata_url": f"https://provider.example{DISCOVERY}",
        "client_id": "masterymap",
        "client_secret": "the provider takes any",
    }
    (file := folder / "school.toml").touch(mode=0o600)
    given = {name: value for name, value in (usual | settings).items() if value is not None}
    file.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in given.items()))
    return file


@contextmanager
def school_server(folder: Path, url: str, metadata_url: str) -> Iterator[tuple[int, int]]:
    """Runs `masterymap serve`, with the shipped unit's variables. Gives its port and process id."""
    config = write_config(folder, url=url, metadata_url=metadata_url, port=(port := free_port()))
    variables = " ".join(re.findall(r"(?m)^Environment=(.*)", UNIT.read_text())).split()
    command = ["env", *variables, *MASTERYMAP, "serve", "--config", str(config)]
    with running(command, port, "/health", folder / "server.log") as process:
        yield port, process
