"""What the server keeps in memory. Tabs share an entry only for the same state of a course.

Each function takes a `ClassInfo` that `School` has just given this user, as proof of access.
All that is kept is filed under its course, which is the first argument.
"""

from collections.abc import Collection
from contextlib import suppress

from dashboard.views import uploads
from dashboard.views.analysis import Analysis
from dashboard.views.class_view import ClassView
from dashboard.views.classroom import Classroom, Cutoff, Snapshot
from dashboard.views.department import DepartmentView
from dashboard.views.outlook import OutlookView
from kt_core import TRACERS, make_tracer
from kt_core.data.memo import forget, memoized, resize
from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school import ClassInfo, School
from kt_core.school.naming import blanker, disguised, retitled, title_hider
from kt_core.tracers import DEFAULT_TRACER
from kt_core.tracers.base import Progress, Tracer

KEPT = 12


def model_of(info: ClassInfo) -> str:
    """The class's chosen model, or the default if that one is not installed here."""
    return info.model if info.model in TRACERS and TRACERS[info.model].installed else DEFAULT_TRACER


def classroom_of(school: School, info: ClassInfo) -> Classroom:
    """In projector mode it holds no real name, so no page can show one."""
    return _classroom(info.course, _state(info), school, info)


def title_of(school: School, info: ClassInfo) -> str:
    return _blanked(info.course, _state(info), school, info) if info.projector else info.name


def view_of(school: School, info: ClassInfo, cutoff: Cutoff, progress: Progress) -> ClassView:
    """Saving a note or moving the standard fits nothing again. Looking back fits the past alone."""
    classroom, model = classroom_of(school, info), model_of(info)
    marks = evidence = classroom.at(cutoff)
    if not classroom.is_whole_course:
        hiding = _state(info) if info.projector else None
        everyone = _course(info.course, (info.store, info.marks_version, hiding), school, info)
        evidence = everyone.beside(marks, cutoff)
    tracer = _fit(
        info.course, info.store, model, evidence.digest, school, info, evidence, cutoff, progress
    )
    ids = hash(tuple(classroom.names.index.sort_values()))
    analysis = _analysis(
        info.course, (info.id, marks.digest, marks.details, ids), model, tracer, cutoff, marks
    )
    return _view(info.course, info, cutoff, analysis, school)


def department_of(school: School, info: ClassInfo, progress: Progress) -> DepartmentView:
    """The user's current classes in the course, or beside an archived class those of its year."""
    tracer = view_of(school, info._replace(projector=False), Cutoff(), progress).analysis.tracer
    beside = frozenset(
        other.id
        for other in school.classes()
        if (other.course, other.archived) == (info.course, info.archived)
        and (other.year == info.year or not info.archived)
    )
    state = info.store, info.user, info.course_name, info.version, info.projector
    return _department(info.course, state, beside, tracer, info.criteria, school, info)


def outlook_of(school: School, info: ClassInfo) -> OutlookView:
    """For a page that refuses projector mode."""
    return _outlook(info.course, (info.store, info.id, info.marks_version), school, info)


def clear(courses: Collection[int] | None = None) -> None:
    """Drops what is kept of these courses, or of all. Other teachers need not wait for new fits."""
    uploads.clear()
    forget(
        _department, _outlook, _classroom, _blanked, _course, _fit, _analysis, _view, only=courses
    )


def make_room_for_a_school() -> None:
    """With less room than there are open classes, each click would push out the next one's."""
    resize(64, _classroom, _analysis, _view)
    resize(28, _course, _fit)


def _state(info: ClassInfo) -> tuple:
    """Which names projector mode hides depends on which of the course's classes the user has."""
    return info.store, info.id, info.version, info.user if info.projector else None


@memoized(KEPT, ignoring=["school", "info"])
def _classroom(course: int, state: tuple, school: School, info: ClassInfo) -> Classroom:
    records = school.records(info.id)
    if not info.projector:
        return Classroom(records)
    hide = title_hider(records, school.course_records(course, marks=False))
    return Classroom(disguised(records, f"{info.store} {info.id}", hide), hide)


@memoized(100, ignoring=["school", "info"])
def _blanked(course: int, state: tuple, school: School, info: ClassInfo) -> str:
    shown = blanker(school.course_records(info.course, marks=False))(info.name)
    return info.name if shown == info.name else f"{shown} ({info.id})"


@memoized(KEPT, ignoring=["school", "info"])
def _course(course: int, state: tuple, school: School, info: ClassInfo) -> Classroom:
    """Everyone who was ever in the course, as one class of numbered students, for fitting."""
    records = school.anonymous_course(info.course)
    hide = classroom_of(school, info).hide
    return Classroom(retitled(records, hide) if hide else records, everyone=True)


@memoized(KEPT, ignoring=["school", "info", "marks", "cutoff", "progress"])
def _fit(
    course: int,
    store: str,
    model: str,
    digest: str,
    school: School,
    info: ClassInfo,
    marks: Snapshot,
    cutoff: Cutoff,
    progress: Progress,
) -> Tracer:
    """The store has room for one fit of a class, so a look back does not keep its own."""
    if saved := school.fitted(info.id, f"{model} {digest}"):
        # It is only a copy of what the marks give, so one that no longer fits is made again.
        with suppress(ValueError):
            return make_tracer(model).restore(saved)
    tracer = make_tracer(model).fit(marks.answers, progress)
    if cutoff == Cutoff() and (saved := tracer.saved()):
        school.keep_fitted(info, f"{model} {digest}", saved)
    return tracer


@memoized(KEPT, ignoring=["marks"])
def _analysis(
    course: int, key: tuple, model: str, tracer: Tracer, cutoff: Cutoff, marks: Snapshot
) -> Analysis:
    return Analysis(model, tracer, marks.table, cutoff.day)


@memoized(KEPT, ignoring=["school"])
def _view(
    course: int, info: ClassInfo, cutoff: Cutoff, analysis: Analysis, school: School
) -> ClassView:
    classroom, flags = classroom_of(school, info), (info.simulated, info.projector)
    title, latest = title_of(school, info), cutoff == Cutoff()
    return ClassView(title, classroom, analysis, info.criteria, latest, *flags)


@memoized(KEPT, ignoring=["school", "info"])
def _department(
    course: int,
    state: tuple,
    class_ids: frozenset[int],
    tracer: Tracer,
    criteria: MasteryCriteria,
    school: School,
    info: ClassInfo,
) -> DepartmentView:
    records = school.course_records(info.course)
    hide = title_hider(records) if info.projector else None
    title = (hide or str)(info.course_name) or "the course"
    shown = records.of_classes(sorted(class_ids.intersection(records.opened)))
    return DepartmentView(title, shown, tracer, criteria, info.simulated, hide)


@memoized(KEPT, ignoring=["school", "info"])
def _outlook(course: int, state: tuple, school: School, info: ClassInfo) -> OutlookView:
    classroom = classroom_of(school, info)
    if len(classroom.records.classes) == 1 or classroom.table.empty:
        return OutlookView(classroom.table[:0], classroom.table)
    everyone = _course(info.course, (info.store, info.marks_version, None), school, info).table
    others = everyone[everyone["class"] != classroom.records.class_names[info.id]]
    return OutlookView(others, classroom.table)
