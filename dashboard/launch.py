"""Start the dashboard's server."""

import os
from pathlib import Path

HERE = Path(__file__).parent


def launch(port: int, data_dir: Path | None, browser: bool) -> None:
    from streamlit.web.cli import main

    if data_dir:
        os.environ["MASTERYMAP_DATA_DIR"] = str(data_dir.expanduser().resolve())
    # A wheel has its settings beside the entry script, and a clone at its root. Streamlit would
    # also read any that lie in the folder where the command was typed.
    os.chdir(HERE if (HERE / ".streamlit").is_dir() else HERE.parent)
    print(f"Mastery Map is starting at http://127.0.0.1:{port}  (Ctrl+C stops it)", flush=True)
    flags = [f"--server.port={port}", f"--server.headless={not browser}"]
    main(["run", str(HERE / "server.py"), *flags], prog_name="masterymap")
