"""Student: the marks, one sentence on where they leave the student, and why."""

import streamlit as st

from dashboard import session
from dashboard.components import address, record, scale, subjects, verdict, why
from dashboard.components.what_if import what_if
from dashboard.views.topics import topics_view
from kt_core.insights.cells import Cell

WHY, MARKS, CHANGE, RECORD = "Why", "The marks behind it", "What would change it", "Whole record"

address.open_class()
view = session.current()
topics = topics_view(view)
address.restore(view, topics.subjects)

with st.container(horizontal=True, vertical_alignment="bottom"):
    student = st.selectbox(
        "Student",
        view.names.index,
        format_func=view.name_of,
        key="student",
        persist_state="session",
    )
    subject = subjects.selector(topics)
    record.for_parents(view, student)
address.keep(view, student, topics.subjects.index(subject))
cells = topics.judged[topics.judged["student"] == student].set_index("concept", drop=False)
cell, is_topic = Cell.of(cells.loc[subject]), subject in topics.topics
scale.offer(view)
record.neighbours(topics, cells, subject, view.scale)
verdict.headline(cell, view.scale)

if not cell.answers:
    st.text(f"{view.names[student]} has no marks on this so far.")
    if not is_topic:
        verdict.next_question(view, cell)
        verdict.note_form(view, cell)
    record.whole_record(view, cells, cell)
    st.stop()

if is_topic:
    reasons = view.analysis.topic_reasons(student, topics.topics[subject])
else:
    reasons = view.analysis.reasons(student, subject)
why.summary(view, reasons, cell)
why.bars(view, reasons, view.names[student])

# Further marks would be on one concept or another, so a topic has no single answer to give.
titles = [WHY, MARKS, RECORD] if is_topic else [WHY, MARKS, CHANGE, RECORD]
tabs = st.tabs(titles, key="topic tab" if is_topic else "student tab", on_change="rerun")
title, tab = next(pair for pair in zip(titles, tabs, strict=True) if pair[1].open)
with tab:
    if title == WHY:
        why.in_words(view, reasons, cell)
    elif title == MARKS:
        why.marks(reasons, view.scale)
    elif title == CHANGE:
        what_if(view, reasons, cell)
    else:
        record.whole_record(view, cells, cell)
if not is_topic:
    verdict.note_form(view, cell)
why.technical(view, reasons, cell)
