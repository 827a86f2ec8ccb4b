"""The pieces of the Groups page."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.style import SIGNS
from dashboard.drafts import draft_of
from dashboard.outlook import Outlook
from kt_core.insights.grouping import EXTENSION, by_need, mixed, moved
from kt_core.insights.plan import Section
from kt_core.insights.verdicts import Verdict
from kt_core.records.tables import Records
from kt_core.records.teaching import set_seats
from kt_core.wording import count, listing, out_of

WAYS = ("By shared need", "Mixed, with a secure partner")
MOST_GROUPS, ACROSS, MOST_NAMES = 40, 4, 40


def choose(now: Outlook) -> pd.DataFrame:
    """The teacher's saved groups. With none, or looking back, those suggested."""
    if now.latest and len(own := now.classroom.seats):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text("These are your own groups. They stay until you ask for new ones.")
            if st.button("Suggest new groups", disabled=now.disguised):
                session.save("new groups", lambda records: set_seats(records, own[:0]))
        if len(left_out := now.names.drop(own.index)):
            st.text(f"In no group yet: {listing(left_out, 10)}")
        return own
    with st.container(horizontal=True):
        way = st.selectbox("Group them", WAYS)
        most = min(len(now.names), MOST_GROUPS)
        usual = min(max(len(now.names) // 7, 2), most)
        number = st.number_input("Number of groups", 1, most, usual, width=160)
        if way == WAYS[0]:
            return now.found(by_need, number, now.bar)
        pressing = [line.concept for line in now.plan[Section.GROUPS][:1]]
        concepts = list(dict.fromkeys([*pressing, *now.work.concepts]))
        return now.found(mixed, number, st.selectbox("Working on", concepts))


def cards(now: Outlook, seats: pd.DataFrame) -> None:
    key = " · ".join(f"{sign} {verdict}" for verdict, sign in SIGNS.items())
    st.caption(f"Each student has their verdict and recent marks on the group’s concept: {key}")
    one_concept = seats["concept"].nunique() == 1
    seats = seats.join(now.names.rename("name")).iloc[
        now.names.index.get_indexer(seats.index).argsort()
    ]
    seats["line"] = [
        f"{SIGNS[seat.verdict]}  {seat.name}"
        + f" ({out_of(seat.recent_gained, seat.recent_available)})" * (seat.recent_available > 0)
        for seat in seats.itertuples()
    ]
    for number, (team, rows) in enumerate(seats.groupby("team")):
        if number % ACROSS == 0:
            columns = st.columns(ACROSS, gap="xsmall")
        with columns[number % ACROSS].container(border=True, height="stretch", gap="xxsmall"):
            st.markdown(f"**Group {team}** · {count(len(rows), 'student')}")
            st.text(_focus(rows["concept"].iloc[0]))
            st.text("\n".join(rows["line"].head(MOST_NAMES)))
            if len(rows) > MOST_NAMES:
                st.caption(f"And {len(rows) - MOST_NAMES:,} more, who are in the download.")
            if one_concept and Verdict.SECURE not in set(rows["verdict"]):
                st.caption("Nobody here is secure on it, so this group needs you.")


def adjust(now: Outlook, seats: pd.DataFrame) -> None:
    focus = seats.groupby("team")["concept"].first()
    draft = draft_of("moving", _saved_groups(now.classroom.records))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        students = st.multiselect("Move", now.names.index, format_func=now.name_of, key=draft.key)
        team = st.selectbox(
            "to",
            focus.index,
            format_func=lambda n: f"Group {n}: {_focus(focus[n])}",
            key=f"{draft.key} to",
        )
        label = "Move and keep" if students else "Keep these groups"
        saving = st.button(label, key=f"{draft.key} save")

    def edit(records: Records) -> Records:
        after = set_seats(records, moved(seats, students, team).rename(now.classroom.people))
        typed, saved = _saved_groups(after), _saved_groups(records)
        own = draft.changes(draft.start, typed, saved, lambda *_: "other groups, shown above")
        return after if own else records

    if saving:
        session.save("change of groups", edit)


def table(now: Outlook, seats: pd.DataFrame) -> pd.DataFrame:
    rows = {"group": seats["team"], "concept": seats["concept"].map(_focus), "name": now.names}
    return pd.DataFrame(rows, seats.index).sort_values(["group", "name"])


def _saved_groups(records: Records) -> dict[str, set[tuple]]:
    return {"groups": set(records.seats.itertuples(index=False))}


def _focus(concept: str) -> str:
    return "Extension work" if concept == EXTENSION else concept
