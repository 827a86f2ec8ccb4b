"""What is typed into a form, while another tab may be saving to the same class."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from kt_core.wording import listing


@dataclass
class Draft[T]:
    """A form's starting point. Drawing the form from anything newer would wipe what is typed."""

    key: str
    start: T
    warned: dict[Any, object]
    """The values from another tab that the teacher has been told of."""

    def changes[K: Hashable](
        self,
        start: Mapping[K, Any],
        typed: Mapping[K, Any],
        saved: Mapping[K, Any],
        describe: Callable[[K, Any], str],
    ) -> dict[K, Any]:
        """The fields to write: those that the teacher has changed, and that are not so already.

        Raises ValueError if another tab has removed one of them. It also does, once, if another
        tab has changed one, and `describe` then puts that field and its saved value into words.
        """
        seen = {**start, **self.warned}
        own = {field: value for field, value in typed.items() if value != seen[field]}
        if own.keys() - saved.keys():
            raise ValueError(
                "Not saved. Another window has removed or renamed what you are changing. What you "
                "typed is still here. Reload the page to see the class as it is now."
            )
        own = {field: value for field, value in own.items() if value != saved[field]}
        if clashes := {field: saved[field] for field in own if saved[field] != seen[field]}:
            self.warned |= clashes
            theirs = listing((describe(*clash) for clash in clashes.items()), 10)
            raise ValueError(
                f"Not saved. Another window has meanwhile saved {theirs}. Your change is still "
                "here. Save again to replace theirs."
            )
        return own


def form_key(name: str) -> str:
    """A key for a widget, which lasts until this tab saves or opens another class."""
    return until_saved(f"{name} {st.session_state['info'].id}")


def until_saved(name: str) -> str:
    """`form_key`, for a form that needs no open class."""
    return f"{name} {st.session_state.get('saves', 0)}"


def draft_of[T](name: str, saved: T) -> Draft[T]:
    """Starts from `saved`, and lasts as long as the widget that is given the draft's `key`."""
    key, drafts = form_key(name), st.session_state.setdefault("drafts", {})
    if key not in drafts or key not in st.session_state:
        drafts[key] = Draft(key, saved, {})
    return drafts[key]


def start_afresh() -> None:
    """Every form goes back to what is saved."""
    st.session_state["saves"] = st.session_state.get("saves", 0) + 1
    st.session_state.pop("drafts", None)
