"""An administrator's forms: invite people, give them classes and courses, and remove them."""

import re
from collections.abc import Sequence

import streamlit as st

from dashboard import identity, session
from dashboard.drafts import until_saved
from dashboard.widgets import literal, showing_errors
from dashboard.wording.staff import class_titles, course_titles
from kt_core.school.info import Account, ListedClass
from kt_core.wording import listing


def invite() -> None:
    with st.form(until_saved("invite")):
        typed = st.text_area(
            "Email addresses to invite",
            help="One or more, as their school accounts have them.",
            height=68,
        )
        st.caption("Mastery Map sends no email. Tell them this site’s address, and they sign in.")
        if st.form_submit_button("Invite", type="primary"):
            # A list pasted from an email has names in it too: Ann Lee <ann@school.example>.
            words = re.findall(r"[^\s,;<>\"()]+", typed)
            emails = list(dict.fromkeys(word.lower() for word in words if "@" in word))
            with showing_errors():
                identity.school().invite(*emails or [typed])
                session.done(f"Invited {listing(emails, 3)}.")


def change(account: Account, classes: Sequence[ListedClass]) -> None:
    key = until_saved(f"account {account.id}")
    taught, led = class_titles(classes), course_titles(classes)
    # Only what is changed here is saved, so a class that they make meanwhile stays theirs.
    if f"{key} classes" not in st.session_state:
        st.session_state["account shown"] = account._replace(
            classes=account.classes.intersection(taught), courses=account.courses.intersection(led)
        )
    before: Account = st.session_state["account shown"]
    with st.form(key):
        after = before._replace(
            classes=_choose("Teaches", taught, before.classes, f"{key} classes"),
            courses=_choose("Leads", led, before.courses, f"{key} courses"),
            administrator=st.checkbox("Administrator", before.administrator, f"{key} role"),
        )
        st.caption(
            "A teacher sees all of a class, its notes too. A lead has every class of the course. "
            "An administrator has this page, and sees no student for being one."
        )
        if st.form_submit_button("Save", type="primary"):
            with showing_errors():
                if identity.school().change_account(before, after):
                    session.done(f"Saved what {account.email} has.")
                st.info("There is nothing to save: they have this already.")


def remove(account: Account) -> None:
    with st.popover(
        "Remove this person", icon=":material/person_remove:", key=until_saved("remove")
    ):
        st.write(
            f"{literal(account.email)} is signed out at once, and cannot sign in again. Their "
            "classes stay, for you to give to somebody else."
        )
        if st.button("Remove", type="primary", key=until_saved(f"remove {account.id}")):
            with showing_errors():
                identity.school().remove_account(account.id)
                session.done(f"Removed {account.email}.")


def _choose(label: str, titles: dict[int, str], now: frozenset[int], key: str) -> frozenset[int]:
    chosen = [id_ for id_ in titles if id_ in now]
    return frozenset(st.multiselect(label, titles, chosen, titles.__getitem__, key))
