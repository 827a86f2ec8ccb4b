"""Export all that is held on a student, or erase it."""

import pandas as pd
import streamlit as st

from dashboard import identity, session
from dashboard.widgets import download_csv, literal
from kt_core.school import ClassInfo
from kt_core.school.erasure import MASK, Mention
from kt_core.school.exporting import everything_on
from kt_core.school.naming import known_as, masked, name_finder
from kt_core.school.tables import Records

WHAT_STAYS = (
    "This cannot be undone, and it clears the undo history of their courses. All that stays is a "
    "one-way fingerprint of each name, id and email, so that no upload brings them back "
    "unasked. Backups and files that you have saved elsewhere are yours to delete."
)


def export(info: ClassInfo, student: int) -> None:
    school = identity.school()

    def everything() -> pd.DataFrame:
        """From each of the user's courses that has the student."""
        own, found = {c.id: c.course for c in school.classes()}, school.enrolled(info.id, student)
        wanted = {(own[one.class_id], one.person): None for one in found if one.class_id in own}
        return pd.concat(everything_on(school.course_records(c), p) for c, p in wanted)

    download_csv("Export everything held on this student", everything, "student.csv")


def erase(info: ClassInfo, records: Records, student: int) -> None:
    school, key = identity.school(), f"{info.id} {info.version} {student}"
    st.caption(f"Erasing removes a student from every class that they were ever in. {WHAT_STAYS}")
    sure = st.checkbox("I want to erase this student", key=f"erase {key}")
    namesakes, texts = [], []
    if sure:
        covered = dict.fromkeys(one.class_name for one in school.enrolled(info.id, student))
        st.warning(literal(f"{records.names[student]} will be erased from {', '.join(covered)}."))
        namesakes = _ask_about_namesakes(info, student, key)
        if name_finder(known_as(records, [student]))(info.course_name):
            st.info(
                "The name of the course may mention them. You can change it on the Classes page."
            )
        texts = _ask_about_mentions(school.mentions(info.id, student), key)
    if st.button("Erase the student", disabled=not sure, key=f"erasing {key}"):
        with session.forgetting():
            school.erase_student(info.id, student, texts, namesakes)
        session.done("The student has been erased.")


def _ask_about_namesakes(info: ClassInfo, student: int, key: str) -> list[int]:
    """The students of the same name whom the teacher says are the same child."""
    classes: dict[int, list[str]] = {}
    for person, class_name in identity.school().namesakes(info.id, student):
        classes.setdefault(person, []).append(class_name)
    if classes:
        st.markdown("**Others have the same name.** Tick any who is the same child.")
    return [
        person
        for person, names in classes.items()
        if st.checkbox(literal(f"Also erase the one in {', '.join(names)}"), key=f"{key} {person}")
    ]


def _ask_about_mentions(found: list[Mention], key: str) -> list[str]:
    """The texts that the teacher wants the student's name taken out of."""
    if not found:
        return []
    st.markdown("**These may mention the student.** Tick those to take the name out of.")
    chosen = []
    with st.container(border=True, height=320 if len(found) > 4 else "content", gap="xsmall"):
        for number, mention in enumerate(found):
            label = literal(" ".join(f"{', '.join(mention.places)}: {mention.text}".split()))
            if st.checkbox(label, mention.personal, f"mention {key} {number} {hash(mention.text)}"):
                st.text(f"Becomes: {masked(mention.text, mention.positions, MASK)}")
                chosen.append(mention.text)
    return chosen
