"""Run by a bundle's own Python, so that a teacher's first start has nothing to compile."""

import importlib
import py_compile
import sys
from pathlib import Path

from dashboard.server.rehearsal import rehearse_all

rehearse_all()
for name in ("dashboard.cli", "dashboard.frame", "dashboard.server.asgi", "uvicorn"):
    importlib.import_module(name)

# Only what has loaded gets bytecode, which keeps the download small.
for module in list(sys.modules.values()):
    source = Path(getattr(module, "__file__", None) or "")
    if source.suffix == ".py" and source.is_relative_to(sys.prefix):
        # Unzipping changes a file's time, by which bytecode is usually checked.
        py_compile.compile(
            str(source), invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH
        )
