"""`masterymap report`: each class's plan, slips and workbook, and the classes side by side."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from dashboard.cli import files
from dashboard.cli.files import say
from dashboard.cli.judging import Judging, students_by_class
from dashboard.reports.department import class_html, department_html, department_workbook
from dashboard.reports.handouts import handouts_html
from dashboard.reports.plan import plan_html
from dashboard.reports.tables import mastery_workbook
from dashboard.views.analysis import Analysis
from dashboard.views.class_view import ClassView
from dashboard.views.classroom import Classroom, Cutoff
from dashboard.views.department import DepartmentView
from kt_core.data.answers import COLUMNS, COURSE_COLUMNS
from kt_core.gradebooks.errors import quoted_list
from kt_core.gradebooks.gradebook import WHERE_GIVEN
from kt_core.gradebooks.titles import numbered
from kt_core.school.combining import records_of
from kt_core.school.tables import Records
from kt_core.wording import file_stem

HTML, XLSX = (".html", ".htm"), (".xlsx",)
PAGE_BREAK = '<div style="break-after: page"></div>'


def report(options: Namespace) -> None:
    # The paths are checked before any slow work, and again once each class has its own.
    _check_paths(options, [""])
    judging = Judging.of(options)
    known = judging.known(files.combined_answers(options.files, options, say))
    classes = list(students_by_class(known, options.only))
    _check_paths(options, classes)
    judging.tracer.fit(known)
    course, cutoff = records_of(known), Cutoff(judging.as_of and pd.Timestamp(judging.as_of))

    workbooks = _paths_by_class(options.workbook, classes)
    if options.out or options.slips or workbooks:
        _write_classes(_views(course, classes, judging, cutoff, options), workbooks, options)
    reports = _paths_by_class(options.class_reports, classes)
    if options.department or options.department_workbook or reports:
        title, labelled = options.files[0].stem, _with_labels(course, known)
        view = DepartmentView(title, labelled, judging.tracer, judging.criteria, as_of=cutoff.day)
        _write_department(view, reports, options)

    if len(classes) > 1:
        if options.out:
            say(f"Wrote a plan for each of {quoted_list(classes)} in {options.out}.")
        for what, paths in (("workbook", workbooks), ("report", reports)):
            if paths:
                say(f"Wrote a {what} for each: {', '.join(map(str, paths.values()))}.")


def _check_paths(options: Namespace, classes: Sequence[str]) -> None:
    whole = [
        (options.department, HTML),
        (options.department_workbook, XLSX),
        (options.out, HTML),
        (options.slips, HTML),
    ]
    outputs = [(path, suffixes) for path, suffixes in whole if path]
    for given, suffixes in ((options.workbook, XLSX), (options.class_reports, HTML)):
        outputs += [(path, suffixes) for path in _paths_by_class(given, classes).values()]
    if not outputs:
        raise ValueError("Say what to write, such as --out plan.html.")
    files.check_outputs(outputs, [*options.files, *filter(None, [options.tags])])


def _paths_by_class(path: Path | None, classes: Sequence[str]) -> dict[str, Path]:
    """With several classes, each has a file whose name ends in its own."""
    if not path:
        return {}
    if len(classes) == 1:
        return {classes[0]: path}
    stems = numbered(pd.Series([file_stem(name) for name in classes], classes))
    return {name: path.with_stem(f"{path.stem}-{stem}") for name, stem in stems.items()}


def _views(
    course: Records, classes: Sequence[str], judging: Judging, cutoff: Cutoff, options: Namespace
) -> Iterator[tuple[str, ClassView]]:
    """Each class's name and view, made in turn so that a school's are never all in memory."""
    for name in classes:
        ids = course.classes.index[course.classes["name"] == name]
        classroom = Classroom(course.of_classes(ids))
        analysis = Analysis(options.model, judging.tracer, classroom.at(cutoff).table, cutoff.day)
        yield name, ClassView(name or options.files[0].stem, classroom, analysis, judging.criteria)


def _write_classes(
    views: Iterator[tuple[str, ClassView]], workbooks: Mapping[str, Path], options: Namespace
) -> None:
    wanted = ((options.out, plan_html), (options.slips, handouts_html))
    makers = {path: make for path, make in wanted if path}
    documents: dict[Path, list[str]] = {path: [] for path in makers}
    for name, view in views:
        for path, make in makers.items():
            documents[path].append(make(view))
        if workbooks:
            files.write(workbooks[name], mastery_workbook(view))
    for path, own in documents.items():
        files.write(path, _one_after_another(own))


def _one_after_another(documents: list[str]) -> str:
    """One HTML document, in which each of these starts a page."""
    head, _, _ = documents[0].partition("<body>")
    bodies = (text.partition("<body>")[2].rpartition("</body>")[0] for text in documents)
    return f"{head}<body>{PAGE_BREAK.join(bodies)}</body>\n</html>\n"


def _with_labels(records: Records, answers: pd.DataFrame) -> Records:
    """`records_of(answers)`, with the group labels that end the answers table."""
    names = answers.columns.difference([*COLUMNS, *COURSE_COLUMNS, *WHERE_GIVEN], sort=False)
    latest = answers.groupby("student")[names].last().reindex(records.students["student"])
    labels = latest.set_axis(records.students.index).stack().dropna()
    return records.extended(
        "labels", labels.rename_axis(["person", "name"]).reset_index(name="value")
    )


def _write_department(
    view: DepartmentView, class_reports: Mapping[str, Path], options: Namespace
) -> None:
    if options.department:
        files.write(options.department, department_html(view))
    if options.department_workbook:
        files.write(options.department_workbook, department_workbook(view))
    for name, path in class_reports.items():
        files.write(path, class_html(view, name or view.title))
