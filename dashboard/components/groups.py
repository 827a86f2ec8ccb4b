"""The Groups tab of This week: who works with whom, and on what."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.style import SIGNS, SIGNS_KEY
from dashboard.drafts import draft_of
from dashboard.views.class_view import ClassView
from dashboard.widgets import download_csv, paged
from dashboard.wording.plan import focus, group_title
from dashboard.wording.verdicts import recent_marks
from kt_core.data.answers import OVERALL
from kt_core.gradebooks.titles import numbered
from kt_core.insights.grouping import FEWEST, MOST, Group, members_of, mixed, moved
from kt_core.insights.verdicts import Verdict
from kt_core.school.tables import Records
from kt_core.school.teaching import set_groups
from kt_core.wording import listing

WAYS = ("By need, as in the plan", "Mixed, with a secure partner")
ACROSS, PER_PAGE, USUAL_SIZE, MOST_NAMES = 4, 12, 4, 40


def show(view: ClassView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        groups = view.plan.groups if view.plan.own_groups else _suggested(view)
        if view.latest and not view.disguised:
            _adjust(view, groups)
        shown = paged(groups, PER_PAGE, "Groups")
    if view.plan.own_groups:
        _own(view)
    _cards(view, shown, one_concept=len({group.concept for group in groups}) == 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Verdicts and recent marks are on the group’s concept: {SIGNS_KEY}")
        download_csv("Download the groups", lambda: _table(view, groups), "groups.csv")


def _own(view: ClassView) -> None:
    words = "These are your own groups. They stay until you ask for new ones."
    if len(left_out := view.names.drop(members_of(view.plan.groups).index)):
        words += f" In no group yet: {listing(left_out, 10)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(words, width="stretch")
        if st.button("Suggest new groups", disabled=view.disguised):
            session.save("new groups", lambda records: set_groups(records, members_of([])))


def _suggested(view: ClassView) -> tuple[Group, ...]:
    if st.selectbox("Group them", WAYS) == WAYS[0]:
        return view.plan.groups
    planned = (action.concept for action in view.plan.chosen)
    concept = st.selectbox("Working on", dict.fromkeys([*planned, *view.responses.concepts]))
    size = st.number_input("Students in each", FEWEST, MOST, USUAL_SIZE, width=150)
    return view.found(mixed, size, concept)


def _cards(view: ClassView, groups: Sequence[Group], *, one_concept: bool) -> None:
    for number, group in enumerate(groups):
        if number % ACROSS == 0:
            columns = st.columns(ACROSS, gap="xsmall")
        cells = view.judged[view.judged["concept"] == (group.concept or OVERALL)]
        names = view.names[view.names.index.isin(group.students)]
        cells = cells.set_index("student").reindex(names.index)
        cells["verdict"] = cells["verdict"].fillna(Verdict.NOT_ASSESSED)
        lines = [
            f"{SIGNS[cell.verdict]}  {names[cell.Index]}"
            + (f" ({recent_marks(cell, view.scale)})" if cell.recent_available > 0 else "")
            for cell in cells.head(MOST_NAMES).itertuples()
        ]
        column, key = columns[number % ACROSS], f"group-{number}"
        with column.container(border=True, height="stretch", gap="xxsmall", key=key):
            st.text(group_title(group))
            st.text("\n".join(lines))
            if len(cells) > MOST_NAMES:
                st.caption(f"And {len(cells) - MOST_NAMES:,} more, who are in the download.")
            if one_concept and group.concept and Verdict.SECURE not in set(cells["verdict"]):
                st.caption("Nobody here is secure on it, so this group needs you.")


def _adjust(view: ClassView, groups: tuple[Group, ...]) -> None:
    titles = numbered(pd.Series({group.number: group_title(group) for group in groups})).to_dict()
    draft = draft_of("moving", _saved_groups(view.classroom.records))
    students = st.multiselect(
        "Move",
        view.names.index,
        format_func=view.name_of,
        placeholder="Choose students",
        key=draft.key,
    )
    number = st.selectbox("to", titles, format_func=titles.__getitem__, key=f"{draft.key} to")
    saving = st.button("Move and keep" if students else "Keep these groups", f"{draft.key} save")

    def edit(records: Records) -> Records:
        members = members_of(moved(groups, students, number))
        after = set_groups(records, members.rename(view.classroom.people))
        typed, saved = _saved_groups(after), _saved_groups(records)
        own = draft.changes(draft.start, typed, saved, lambda *_: "other groups, shown here")
        return after if own else records

    if saving:
        session.save("change of groups", edit)


def _table(view: ClassView, groups: Sequence[Group]) -> pd.DataFrame:
    rows = [(g.number, focus(g), view.names[student]) for g in groups for student in g.students]
    return pd.DataFrame(rows, columns=["group", "concept", "name"]).sort_values(["group", "name"])


def _saved_groups(records: Records) -> dict[str, set[tuple]]:
    return {"groups": set(records.group_members.itertuples(index=False))}
