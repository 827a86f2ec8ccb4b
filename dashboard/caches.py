"""What the server keeps in memory. Tabs share an entry only for the same state of a class."""

from contextlib import suppress

import streamlit as st

from dashboard.analysis import Analysis
from dashboard.classroom import Classroom, Cutoff, Snapshot
from dashboard.outlook import Outlook
from dashboard.store import ClassInfo, Store
from kt_core import TRACERS, make_tracer
from kt_core.records.naming import blanker, disguised
from kt_core.tracers import DEFAULT_TRACER
from kt_core.tracers.base import Progress, Tracer

KEPT = 12


def model_of(info: ClassInfo) -> str:
    """The class's chosen model, or the default if that one is not installed here."""
    return info.model if info.model in TRACERS and TRACERS[info.model].installed else DEFAULT_TRACER


def classroom_of(info: ClassInfo) -> Classroom:
    """In projector mode it holds no real name, so no page can show one."""
    return _classroom(info.store, info.id, info.revision, info.projector)


def title_of(info: ClassInfo) -> str:
    return _blanked(info.store, info.id, info.revision, info.name) if info.projector else info.name


def outlook_of(info: ClassInfo, cutoff: Cutoff, progress: Progress) -> Outlook:
    """Saving a note or moving the standard fits nothing again. Looking back fits the past alone."""
    classroom, model = classroom_of(info), model_of(info)
    ids = hash(tuple(classroom.names.index.sort_values()))
    marks, latest = classroom.at(cutoff), cutoff == Cutoff()
    key = (info.store, info.id, model, marks.digest)
    # Progress is drawn on the page, which a cached function may not do.
    if not (fitted := _slot(key)):
        fitted.append(_fit(info, marks, model, progress, keep=latest))
    analysis = _analysis((*key, ids), cutoff, model, fitted[0], marks)
    return _outlook((info, cutoff, id(analysis)), info, classroom, analysis, latest)


def clear() -> None:
    for cached in (_classroom, _blanked, _slot, _analysis, _outlook):
        cached.clear()


def _fit(info: ClassInfo, marks: Snapshot, model: str, progress: Progress, *, keep: bool) -> Tracer:
    """The store has room for one fit of a class, so a look back must not `keep` its own."""
    digest = f"{model} {marks.digest}"
    if saved := Store().fitted(info.id, digest):
        # It is only a copy of what the marks give, so one that no longer fits is made again.
        with suppress(ValueError):
            return make_tracer(model).restore(saved)
    tracer = make_tracer(model).fit(marks.table, progress)
    if keep and (saved := tracer.saved()):
        Store().keep_fitted(info, digest, saved)
    return tracer


@st.cache_resource(max_entries=KEPT, show_spinner="Opening the class…")
def _classroom(store: str, class_id: int, revision: int, projector: bool) -> Classroom:
    records = Store().load(class_id)
    return Classroom(disguised(records, f"{store} {class_id}") if projector else records)


@st.cache_resource(max_entries=100, show_spinner=False)
def _blanked(store: str, class_id: int, revision: int, name: str) -> str:
    shown = blanker(Store().roll(class_id))(name)
    return name if shown == name else f"{shown} ({class_id})"


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def _slot(key: tuple) -> list[Tracer]:
    return []


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def _analysis(
    key: tuple, cutoff: Cutoff, model: str, _tracer: Tracer, _marks: Snapshot
) -> Analysis:
    return Analysis(model, _tracer, _marks.table, cutoff.day)


@st.cache_resource(max_entries=KEPT, show_spinner=False, hash_funcs={tuple: repr})
def _outlook(
    key: tuple, _info: ClassInfo, _room: Classroom, _analysis: Analysis, latest: bool
) -> Outlook:
    flags = (latest, _info.simulated, _info.projector)
    return Outlook(title_of(_info), _room, _analysis, _info.bar, *flags)
