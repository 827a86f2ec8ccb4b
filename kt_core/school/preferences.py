"""`School`'s methods for settings and for what is remembered. None of them can be undone."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress

from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school.door import Door
from kt_core.school.errors import StoreBusy, StoreUnwritable
from kt_core.school.info import Action, ClassInfo
from kt_core.school.store import audit

SAME_FIT = "digest = ? AND class_id IN (SELECT id FROM classes WHERE course = ?)"
"""SQL for the fits with one digest, in any class of a course."""


class Preferences(Door):
    """A class's standard and model are shared by its teachers. The rest is each user's own."""

    def set_criteria(self, class_id: int, criteria: MasteryCriteria) -> None:
        self._set(class_id, standard=criteria.standard, confidence=criteria.confidence)

    def set_model(self, class_id: int, model: str) -> None:
        self._set(class_id, model=model)

    def mark_opened(self, class_id: int) -> None:
        """Puts the class first for the user's next visit. That is not worth waiting for."""
        with suppress(StoreBusy), self._writing(patient=False) as db:
            db.execute(
                "REPLACE INTO visits SELECT ?, ?, coalesce(max(turn), 0) + 1 FROM visits",
                [self.user, self._class(db, class_id).id],
            )

    def projector(self) -> bool:
        with self._reading() as db:
            query = "SELECT projector FROM users WHERE id = ?"
            return any(on for (on,) in db.execute(query, [self.user]))

    def set_projector(self, on: bool) -> None:
        with self._writing() as db:
            db.execute("UPDATE users SET projector = ? WHERE id = ?", [on, self.user])

    def layouts(self) -> list[dict[str, str]]:
        """What the user has said that columns hold, latest first."""
        with self._reading() as db:
            query = "SELECT columns FROM layouts WHERE user = ? ORDER BY rowid DESC"
            return [json.loads(columns) for (columns,) in db.execute(query, [self.user])]

    def remember_layout(self, columns: dict[str, str]) -> None:
        with self._writing() as db:
            values = [self.user, json.dumps(columns, sort_keys=True)]
            db.execute("REPLACE INTO layouts (user, columns) VALUES (?, ?)", values)

    def word_shares(self) -> dict[str, float]:
        """What the user last said that letters and words stand for, by their lower case.

        NaN is no mark.
        """
        with self._reading() as db:
            found = db.execute("SELECT word, share FROM word_shares WHERE user = ?", [self.user])
            return {word: math.nan if share is None else share for word, share in found}

    def remember_word_shares(self, shares: Mapping[str, float]) -> None:
        with self._writing() as db:
            rows = [(self.user, word.casefold(), share) for word, share in shares.items()]
            db.executemany("REPLACE INTO word_shares VALUES (?, ?, ?)", rows)

    def fitted(self, class_id: int, digest: str) -> bytes | None:
        """The tracer that this digest stands for, if any class of the course has saved it."""
        with self._reading() as db:
            query = f"SELECT saved FROM fitted WHERE {SAME_FIT}"
            found = db.execute(query, [digest, self._class(db, class_id).course])
            return next((saved for (saved,) in found), None)

    def keep_fitted(self, info: ClassInfo, digest: str, saved: bytes) -> None:
        """Does nothing if the marks have changed meanwhile, as a student may have been erased.

        Nor does it wait for somebody else's save, or mind a full disk: a fit can be made again.
        """
        with suppress(StoreBusy, StoreUnwritable), self._writing(patient=False) as db:
            now = self._class(db, info.id)
            if (now.course, now.marks_version) == (info.course, info.marks_version):
                # Another class's copy would be from an older version, and might be found first.
                db.execute(f"DELETE FROM fitted WHERE {SAME_FIT}", [digest, info.course])
                db.execute("REPLACE INTO fitted VALUES (?, ?, ?)", [info.id, digest, saved])

    def _set(self, class_id: int, **settings: object) -> None:
        with self._writing() as db:
            query = f"UPDATE class_settings SET {' = ?, '.join(settings)} = ? WHERE id = ?"
            db.execute(query, [*settings.values(), self._class(db, class_id).id])
            audit.record(db, self.user, Action.CHANGED, [class_id], ", ".join(settings))
