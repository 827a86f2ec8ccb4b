"""What can be wrong with a file. Each message names the place and says what to do."""

from kt_core.wording import listing


class GradebookError(ValueError):
    """The file cannot be read as it is."""


class LayoutNeeded(GradebookError):
    """The columns were not recognised. The `columns` option settles it."""


class MaximaNeeded(GradebookError):
    """The file does not say what some marks are out of. The `maxima` option settles it."""

    def __init__(self, highest: dict[str, float]) -> None:
        self.highest = highest
        """The highest mark in each such column."""
        super().__init__(
            f"The file does not say what these are out of: {listing(map(quoted, highest), 30)}. "
            "Add a “Marks available” row or column, or give the maxima."
        )


class DateOrderNeeded(GradebookError):
    """The dates read both day first and month first. The `day_first` option settles it."""

    def __init__(self, example: str, place: str) -> None:
        self.example = example
        super().__init__(
            f"The date {quoted(example)} in {place} could be day first or month first. "
            "Say which, or write the dates like 2026-09-30."
        )


class ScaleNeeded(GradebookError):
    """All the marks are letters or words. The `scale` option settles it."""

    def __init__(self, words: list[str], place: str) -> None:
        self.words = words
        super().__init__(
            f"The marks are letters or words ({listing(map(quoted, words))}), starting in {place}. "
            "Give the share of the marks that each stands for."
        )


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"
