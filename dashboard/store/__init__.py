"""The teacher's classes, in one SQLite file that only they can read."""

from dashboard.store.database import StoreError
from dashboard.store.store import ClassInfo, Store

__all__ = ["ClassInfo", "Store", "StoreError"]
