"""Students' names in other texts: what erasure, slips and projector mode leave alone."""

from dataclasses import replace

import pytest
from builders import built_once, change_named, read
from driving import click, labelled, start, stored, words

from dashboard.reports.handouts import handouts_html
from dashboard.views import caches
from dashboard.views.classroom import Cutoff
from kt_core.school import School
from kt_core.school.erasure import mentions
from kt_core.school.importing import import_gradebook
from kt_core.school.naming import blanker, disguised
from kt_core.school.question_texts import set_question_texts
from kt_core.school.teaching import set_note

FILE = """Name,Quiz /4,May test /4,Zebulon resit /4,Ben resit /4
May Wong,1,2,,
Zebulon Quux,2,1,3,
Ben Diaz,3,4,,2
Ben Roy,4,3,,4"""
NOTES = ["Retest on 3 May", "Ben has extra time", "Sits by Zebulon Quux"]


def upload(file, name="7B"):
    gradebook, erased = read(file) if isinstance(file, str) else file, School().erased()
    return change_named(
        School(),
        name,
        "upload",
        lambda now: import_gradebook(now, gradebook, erased=erased).records,
    )


@pytest.fixture
@built_once
def class_id():
    class_id = upload(FILE)
    for concept, text in zip("ABC", NOTES, strict=True):
        School().change(class_id, "note", lambda now: set_note(now, 4, concept, text, ""))  # noqa: B023
    return class_id


def titles(class_id):
    return School().records(class_id).questions["assessment"].unique().tolist()


def test_unasked_erasure_changes_only_what_is_the_students_own(class_id):
    for student in (1, 2, 3):
        School().erase_student(class_id, student)
    assert School().records(class_id).notes["text"].tolist() == NOTES
    assert titles(class_id) == ["Quiz", "May test", "(erased) resit", "Ben resit"]


def test_the_teacher_sees_each_mention_and_decides(class_id):
    app = start("students")
    labelled(app.selectbox, "Student").select(2).run()
    labelled(app.checkbox, "I want to erase this student").check().run()
    assert labelled(app.checkbox, r"Assessment\: Zebulon resit").value
    note = labelled(app.checkbox, r"Note on Ben Roy\: Sits by Zebulon Quux")
    assert not note.value
    note.check().run()
    assert "Becomes: Sits by (erased)" in words(app)
    click(app, "Erase the student")
    assert School().records(class_id).notes["text"].tolist() == [*NOTES[:2], "Sits by (erased)"]
    assert b"zebulon" not in School().path.read_bytes().lower()


def test_no_upload_or_backup_brings_scrubbed_words_back(class_id):
    backup = School().backup(School().classes()[0].id)
    for student in (2, 3):
        found = mentions(School().records(class_id), [student])
        School().erase_student(class_id, student, [mention.text for mention in found])
    scrubbed, marks = titles(class_id), len(School().records(class_id).marks)
    assert scrubbed == ["Quiz", "May test", "(erased) resit", "(erased 2) resit"]
    for text in (FILE, FILE.replace("Zebulon resit", "ZEBULON RESIT"), FILE + "\nNew Kid,1,,,"):
        upload(text)
    assert (titles(class_id), len(School().records(class_id).marks)) == (scrubbed, marks + 1)
    assert titles(upload(FILE, "Again")) == titles(School().restore(backup)[0]) == scrubbed
    assert b"zebulon" not in School().path.read_bytes().lower()
    assert titles(upload("Name,Ben resit\nBen Fox,1", "8C")) == ["Ben resit"]


def test_a_title_that_named_two_erased_students_stays_scrubbed():
    text = "Name,Ann and Bo oral /4\nAnn Lee,1\nBo Roy,2\nCy Fox,3"
    class_id = upload(text)
    for student in (1, 2):
        School().erase_student(class_id, student, titles(class_id))
    assert titles(upload(text + "\nNew Kid,1")) == ["(erased) and (erased) oral"]


VOTE = """student,name,item,score,Buddy of Zebulon,Buddy
4101,Zebulon Quux,Captain,0,N,Ann Lee
4102,Ann Lee,Captain,1,Y,Zebulon Q
4102,Ann Lee,Essay,1,Y,Zebulon Q"""
LINK = "https://example.org/essay%20by%20zebulon%20quux"


def vote(text):
    gradebook = read(text, columns=dict.fromkeys(["Buddy of Zebulon", "Buddy"], "label"))
    chosen = gradebook.marks["score"].map({0: "Ann", 1: "Zebulon"})
    marks = gradebook.marks.assign(response=chosen.where(gradebook.marks["question"] == 0, ""))
    return upload(replace(gradebook, marks=marks))


@pytest.fixture
@built_once
def voted():
    class_id = vote(VOTE)
    texts = {(2, "answer"): "As Zebulon Quux", (2, "link"): LINK}
    School().change(class_id, "texts", lambda now: set_question_texts(now, texts))
    return class_id


def test_answers_links_labels_and_options_are_listed_and_only_the_courses_start_ticked(voted):
    assert {one.text: (one.places, one.personal) for one in School().mentions(voted, 1)} == {
        LINK: (["Link"], True),
        "As Zebulon Quux": (["Answer"], True),
        "Zebulon": (["Answer", "Option chosen by a classmate"], False),
        "Buddy of Zebulon": (["Group label"], False),
        "Zebulon Q": (["Group label"], False),
    }


def test_no_upload_or_backup_brings_a_name_back_to_an_answer_a_link_or_a_label(voted):
    backup = School().backup(voted)
    School().erase_student(voted, 1, [one.text for one in School().mentions(voted, 1)])
    vote(VOTE + "\n4103,New Kid,Captain,1,N,Ann Lee")
    for class_id in (voted, School().restore(backup)[0]):
        records = School().records(class_id)
        assert records.questions[["answer", "link"]].to_numpy().tolist() == [
            ["(erased)", ""],
            ["As (erased)", ""],
        ]
        assert set(records.marks["response"]) == {"(erased)", ""}
        assert records.labels["name"].unique().tolist() == ["Buddy of (erased)", "Buddy"]
    assert b"zebulon" not in School().path.read_bytes().lower()


def test_a_link_that_holds_a_name_is_not_projected(voted):
    records = set_question_texts(School().records(voted), {(1, "link"): "https://example.org/1"})
    assert disguised(records, "secret").questions["link"].tolist() == ["https://example.org/1", ""]


DIVISION = """Name,Long division 1 /9,Test /9,Olivia resit /9,Oral /9
Topic,Long division,Orbit,Olivia,Max Power's project
Olivia Long,0,0,1,1
Max Power,1,1,,2"""


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Long division and long division 2", "Long division and long division 2"),
        ("Olivia Long division", "… division"),
        ("Resit for Long", "Resit for …"),
        ("Olivia", "…"),
        ("Max Power's project", "…'s project"),
    ],
)
def test_concepts_stay_and_children_go(text, shown):
    assert blanker(School().records(stored(DIVISION)))(text) == shown


@pytest.mark.parametrize("projector", [False, True])
def test_slips_and_the_department_keep_the_curriculums_names(projector):
    stored(DIVISION.replace("Olivia Long", "Ann Lee"), "7B")
    stored(DIVISION, "7A")
    School().set_projector(projector)
    assert "Long division" in start("department").dataframe[0].value[" "].tolist()
    slips = handouts_html(
        caches.view_of(School(), School().classes()[0], Cutoff(), lambda share: None)
    )
    assert "<bdi>Long division</bdi>" in slips
    assert "<bdi>Orbit</bdi>" in slips
    assert slips.count("Olivia") == (not projector)


def test_a_students_name_is_not_suggested_as_a_concept():
    class_id = stored("Name,Zebulon resit,Fractions quiz\nZebulon Quux,1,1\nAnn Lee,0,1")
    click(start("tags"), "Save tags")
    assert School().records(class_id).questions["concepts"].tolist() == ["", "Fractions"]
