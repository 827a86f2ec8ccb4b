"""Uploads through `School`, taking every suggestion unless told otherwise."""

from functools import cache

from builders import read
from spreadsheets import workbook

from kt_core import read_gradebook
from kt_core.gradebooks.sheets import File
from kt_core.school import School
from kt_core.school.importing import Choices
from kt_core.school.uploading import Destination, Saved, Upload


def put(file, name="marks.csv", to=None, course=None, **choices):
    """Saves text, or a workbook's sheets by name. Returns the import into its first course."""
    gradebook = _gradebook(tuple(file.items()) if isinstance(file, dict) else file, name)
    upload = Upload(Saved(School()))
    placement = upload.place(gradebook, name, Destination({"": to} if to else {}, course))
    upload, results = upload.add(
        placement, dict.fromkeys(upload.homes(placement), Choices(**choices))
    )
    upload.save(School())
    return next(iter(results.values()))


@cache
def _gradebook(file, name):
    """Many tests put the same file, and nothing changes a gradebook."""
    data = file.encode() if isinstance(file, str) else workbook(dict(file))
    return read_gradebook(File(name, data)) if name else read(file)


def info(name):
    return next(one for one in School().classes() if one.name == name)


def rolls():
    """Each current class's students, with how many marks each has."""
    found = {}
    for one in (one for one in School().classes() if not one.archived):
        records = School().records(one.id)
        marks = records.marks["person"].value_counts()
        found[one.name] = {records.names[p]: marks.get(p, 0) for p in records.on_roll}
    return found


def titles(name):
    """Of the work that a class has sat, in order."""
    return School().records(info(name).id).own_sittings["title"].tolist()


def sheet(title, day, students, header="ID,Name"):
    """One test of two questions. `students` gives each row, without its marks."""
    gap = "," * header.count(",")
    rows = [f"{row},{at % 3},{(at + len(title)) % 5}" for at, row in enumerate(students)]
    top = [f"{header},{title} Q1 /2,{title} Q2 /4", f"Skill{gap},Sharing,Rounding"]
    return "\n".join([*top, *[f"Date{gap},{day},{day}"] * bool(day), *rows])
