"""What the Outlook page shows for one class, each part worked out once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from kt_core.data.memo import memoized, memoized_property
from kt_core.outlook.cohorts import Cohorts, cohorts, finals_on_offer
from kt_core.tracers.base import Progress

if TYPE_CHECKING:
    from kt_core.outlook.forecast import Outlook


@dataclass(frozen=True, eq=False)
class OutlookView:
    others: pd.DataFrame
    """The other classes' answers, with numbers for students. No page shows a row of it."""
    own: pd.DataFrame

    @memoized_property
    def finals(self) -> list[str]:
        return finals_on_offer(self.others, self.own)

    @memoized(4, ignoring=["progress"])
    def outlook(self, final: str, boundaries: tuple[float, ...], progress: Progress) -> Outlook:
        """Raises ValueError, with a message for the teacher, if there can be none."""
        # scikit-learn is slow to load, and no page on the main path needs it.
        from kt_core.outlook.classifiers import Bands
        from kt_core.outlook.forecast import Outlook

        return Outlook.of(self._cohorts(final), Bands(boundaries), progress)

    @memoized(2)
    def _cohorts(self, final: str) -> Cohorts:
        return cohorts(self.others, self.own, final)
