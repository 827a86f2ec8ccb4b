"""Topics, concepts and prerequisites."""

import pytest
from builders import merged

from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.export import to_csv
from kt_core.gradebooks.sheets import File
from kt_core.school import edits, joining
from kt_core.school.curriculum import Concept, curriculum_of, prerequisites, set_curriculum
from kt_core.school.curriculum_files import curriculum_table, import_curriculum, read_curriculum
from kt_core.school.store.rows import Draft
from kt_core.school.tables import SCHEMA, Records


def chain(*names, records=None):
    """Each concept needs the one before it."""
    rows = [Concept(name, "", names[:at][-1:]) for at, name in enumerate(names)]
    return set_curriculum(records or Records(), rows)


def apart(records):
    return joining.renumbered(records, dict.fromkeys(SCHEMA, 100))


def test_the_curriculum_keeps_its_order_and_the_questions_spelling():
    records = merged("Name,1,2\nTopic,Ratio,Angles\nAnn,1,0").records
    rows = [Concept("Scale", "Number", (" RATIO ", "ratio")), Concept("ratio", "number")]
    records = set_curriculum(records, rows)
    assert curriculum_of(records) == [
        Concept("Scale", "Number", ("Ratio",)),
        Concept("Ratio", "Number"),
        Concept("Angles"),
    ]
    assert not Draft(records, set_curriculum(records, rows)).changes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([Concept("A", "", ("A",))], "“A” needs “A”"),
        (
            [Concept("A", "", ("B",)), Concept("B", "", ("C",)), Concept("C", "", ("A",))],
            "“A” needs “B”, which needs “C”, which needs “A”",
        ),
        ([Concept("A", "", ("Bee",))], "“Bee”, which is not a concept"),
        ([Concept("A"), Concept("a")], "listed twice"),
        ([Concept("A;B")], "semicolon"),
        ([Concept("", "Number")], "no concept"),
    ],
)
def test_a_curriculum_that_makes_no_sense_is_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        set_curriculum(Records(), rows)


def test_a_merger_is_refused_only_if_it_makes_a_cycle():
    records = chain("A", "B", "C")
    assert prerequisites(edits.rename_concepts(records, ["A", "B"], "AB")) == {"C": ("AB",)}
    with pytest.raises(ValueError, match="“AC” needs “B”, which needs “AC”"):
        edits.rename_concepts(records, ["A", "C"], "AC")


def test_joined_courses_have_the_prerequisites_of_both_unless_they_make_a_cycle():
    both = joining.joined(apart(chain("A", "B")), chain("Z", "a"), [])
    assert curriculum_of(both) == [Concept("A", "", ("Z",)), Concept("B", "", ("A",)), Concept("Z")]
    with pytest.raises(ValueError, match="“A” needs “B”, which needs “A”"):
        joining.joined(chain("A", "B"), apart(chain("B", "A")), [])


COURSE = [
    Concept("Equivalence", "Fractions"),
    Concept("Adding, subtracting", "Fractions", ("Equivalence",)),
    Concept("Sharing", "Ratio", ("Adding, subtracting", "Equivalence")),
]
FILES = {
    "clean": """Topic,Concept,Prerequisites
Fractions,Equivalence,
Fractions,"Adding, subtracting",Equivalence
Ratio,Sharing,"Equivalence; Adding, subtracting"
""",
    "semicolons, a title and other headings": """Skills;;
;;
PRE-REQUISITE;Unit;Skill
none;Fractions;Equivalence
equivalence ;fractions;Adding, subtracting
;;
"Equivalence;Adding, subtracting";Ratio;Sharing
""",
    "topics written once, and a row for each prerequisite": """Topic\tConcept\tNeeds
Fractions\t\t
\tEquivalence\t-
\tAdding, subtracting\tEquivalence
Ratio\tSharing\tEquivalence
\tSharing\tAdding, subtracting
""",
}


def imported(text, records=None, encoding="utf-8"):
    table = read_curriculum(File("", text.encode(encoding)))
    return curriculum_of(import_curriculum(records or Records(), table))


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_curriculum_is_read_as_people_save_it(text):
    assert imported(text) == imported(text, encoding="utf-16") == COURSE


def test_an_exported_curriculum_comes_back_the_same():
    course = [*COURSE[:1], Concept("=Loose end"), Concept("Scale", "Ratio", ("=Loose end",))]
    assert imported(to_csv(curriculum_table(set_curriculum(Records(), course)))) == course


def test_an_import_keeps_what_the_file_does_not_speak_of():
    records = set_curriculum(Records(), COURSE)
    assert imported("Concept,Topic\nsharing,Number\nScale,Number", records) == [
        COURSE[2]._replace(topic="Number"),
        Concept("Scale", "Number"),
        *COURSE[:2],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Concept,Prerequisites\nA,B\nB,A", "“A” needs “B”, which needs “A”"),
        ("Topic,Concept\nX,A\nY,A", "under several topics"),
        ("Name,Quiz\nAnn,1", "a column headed “Concept”"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(text, message):
    with pytest.raises((ValueError, GradebookError), match=message):
        imported(text)
