"""A short description of each system's export. One reader serves them all.

Patterns match a whole column title, in any letter case. Where titles are translated, a format is
known by its shape instead.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from kt_core.data.memo import memoized_property
from kt_core.gradebooks.labels import Role


@dataclass(frozen=True)
class Format:
    name: str
    signature: tuple[str, ...] = ()
    """The header row has a title for each of these."""
    columns: Mapping[Role, str | int | tuple[str | int, ...]] = field(default_factory=dict)
    """Titles or positions, best first, that override the usual labels. With a score among them,
    the file has a row per answer."""
    marks: str = ""
    """Otherwise, the titles of the columns of marks. Its groups may give the `title`, the `points`,
    the system's own `key` for the work, a question `number`, a `concept`, and `percent` or
    `share` where the marks are such."""
    not_marks: str = ""
    title: str = "{title}"
    beside: Mapping[Role, str | int] = field(default_factory=dict)
    """Columns that go with a column of marks, by title or by how far to its right they stand. The
    one for points has to be there."""
    around: tuple[int, int] = (0, 0)
    """`marks` is matched against this many titles to the left and right too, a line to each."""
    out_of: str = ""
    """The titles of columns whose sum is the marks available."""
    above: str = ""
    """The label, in lower case, of a row that has to be above the header."""
    newest_first: bool = False
    points_row: bool = False
    """A row with no id gives the marks available, and columns without any are not work."""
    one_quiz: bool = False
    """The file holds the questions of one assessment, with a row for each attempt."""
    drop_rows: Mapping[str, str] = field(default_factory=dict)
    """Title, and the cells in that column that mark a row as no real answer."""
    no_one: str = ""
    """What stands for a missing id, name or email."""
    item_prefix: str = ""
    """The title of a column whose text goes before the question's."""
    concept_separator: str = ";"
    concept_ids: str = ""
    """The title of a column that numbers the concepts, joined by underscores."""
    once_per: tuple[str, ...] = ()
    """Titles of columns that identify an answer, which may then be spread over several rows."""
    sort_by: str = ""
    """The title of a column that gives each answer a serial number."""
    html: bool = False
    whole_workbook: bool = False
    """The workbook's other sheets only repeat this one."""
    refusal: str = ""
    """Why this export cannot be read, and which to use instead."""

    @memoized_property
    def signature_patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(pattern, re.IGNORECASE) for pattern in self.signature]


NUMBER = r"\d[\d.,]*"
MOODLE_ACTIVITY = (
    "Quiz|Assignment|Lesson|Workshop|Forum|H5P|SCORM package|External tool|Attendance|Glossary|"
    "Interactive Content|Database|Test|Aufgabe|Lektion|Cuestionario|Tarea|Examen|Lección|Devoir|"
    "Leçon|Compito|Questionário|Tarefa|Opdracht"
)
MOODLE_DISPLAY = (
    "Real|Punkte|Brut|Brute|Valore|Echt|"
    "(?P<percent>Percentage|Prozentsatz|Porcentaje|Pourcentage|Percentuale|Porcentagem)"
)
MOODLE_FINISHED = {Role.TIME: "Completed|Beendet|Abgeschlossen|Finalizado|Completado|Terminé"}
MOODLE_GRADER = Format(
    "Moodle grader",
    (
        rf"({MOODLE_ACTIVITY}) ?:.+ \(({MOODLE_DISPLAY})\)|.+ \((Real|Brut)\)|"
        r"Course total \(\w+\)|Last downloaded from .+|Zuletzt aus diesem Kurs geladen",
    ),
    {Role.FIRST_NAME: 0, Role.LAST_NAME: 1},
    rf"(({MOODLE_ACTIVITY}) ?: ?)?(?P<title>.+) \(({MOODLE_DISPLAY})\)",
    not_marks=rf"(Attendance:.+|(?!({MOODLE_ACTIVITY}) ?:)(.+ (total|gesamt)|Summe .+)) \(\w+\)",
)
NAME_QUESTION = (
    r"(?!name (the|an?|one|two|three|this)\b|.*\bname (of|for)\b|(teacher|class|points|feedback)\b)"
    r"[^\[\]]{0,22}\b(name\d?|nombre|nom|naam)\b[^\[\]]{0,20}"
)
FORMS_SCORE = "Score|Puntuación|Punktzahl|Punkte|Note|Pontuação|Punteggio"

FORMATS = (
    Format(
        "Canvas outcome results",
        ("learning outcome name", "outcome score"),
        {
            Role.OTHER_ID: "student sis id",
            Role.ITEM: ("assessment question", "assessment title"),
            Role.VARIANT: "learning outcome name",
            Role.CONCEPTS: "learning outcome name",
            Role.MARK: "outcome score",
            Role.POINTS: "learning outcome points possible",
            Role.TIME: "submission date",
        },
        concept_separator="",
        html=True,
    ),
    Format(
        "Canvas Learning Mastery",
        (".+ (mastery points|puntos de dominio|points de maîtrise)",),
        {Role.NAME: 0, Role.ID: 1, Role.OTHER_ID: ".*SIS.*"},
        r"(?P<title>(.+ > )?(?P<concept>.+)) (result|resultado|résultat)",
    ),
    Format(
        "Canvas New Quizzes",
        ("Item ?ID", "Earned ?Points"),
        {Role.OTHER_ID: "SISID", Role.TIME: "Submitted"},
        r"Item ?ID\nItem ?Type\n(?P<title>.*)\nEarned ?Points",
        beside={Role.VARIANT: -3, Role.KIND: -2, Role.RESPONSE: -1, Role.STATUS: "Status"},
        around=(3, 0),
        one_quiz=True,
        html=True,
    ),
    Format(
        "Canvas quiz",
        (r"\d+: .*", r"\d+([.,]\d+)?", "id|section|n correct"),
        {Role.OTHER_ID: "sis.id", Role.TIME: "submitted"},
        rf"(?P<key>\d+): (?P<title>.*)\n(?P<points>{NUMBER})",
        beside={Role.RESPONSE: -1},
        around=(1, 0),
        one_quiz=True,
    ),
    Format(
        "Canvas gradebook",
        (r".+ \(\d+\)", r".*\bSIS\b.*|Integration ID|(.+ )?(Current|Final) Score", "ID"),
        {Role.STUDENT: "Student", Role.OTHER_ID: "SIS User ID", Role.USERNAME: "SIS Login ID"},
        r"(?P<title>.+) \((?P<key>\d+)\)",
        points_row=True,
        drop_rows={"SIS Login ID": "[0-9a-f]{40}"},
    ),
    Format(
        "Moodle quiz",
        (rf"\w+ ?/{NUMBER}", r"[^\W\d]\.? \d+ ?/\d+[.,]\d+"),
        MOODLE_FINISHED,
        rf"(?P<title>[^\W\d]\.? \d+) ?/(?P<points>{NUMBER})",
        one_quiz=True,
    ),
    Format(
        "Moodle responses",
        (rf"\w+ ?/{NUMBER}", "(Response|Antwort|Respuesta|Réponse) 1"),
        MOODLE_FINISHED,
        rf"(?P<title>\w+) ?/(?P<points>{NUMBER})",
        one_quiz=True,
    ),
    # Only in Romance languages does the title of a category's total start with the word.
    replace(
        MOODLE_GRADER,
        signature=(*MOODLE_GRADER.signature, "Nombre|Prénom|Nome"),
        not_marks=r"Totale? .+ \(\w+\)",
    ),
    MOODLE_GRADER,
    Format(
        "Google Forms",
        (rf".+ \[({FORMS_SCORE})\]",),
        {Role.TIME: 0, Role.NAME: NAME_QUESTION},
        rf"(?P<title>.+) \[({FORMS_SCORE})\]",
        beside={Role.RESPONSE: -1},
        one_quiz=True,
    ),
    Format(
        "Microsoft Forms",
        ("Points - .+", "Feedback - .+"),
        {Role.ID: (), Role.TIME: 2, Role.EMAIL: 3, Role.NAME: (4, NAME_QUESTION)},
        "Points - (?P<title>.+)",
        beside={Role.RESPONSE: -1},
        one_quiz=True,
        no_one="anonym(ous|e|o)?|anónimo",
    ),
    Format(
        "Microsoft Teams",
        ("First Name", "Last Name", "Email( Address)?", "Points", "Feedback"),
        marks=r"(?P<title>.+)\nPoints\nFeedback",
        beside={Role.POINTS: 1},
        around=(0, 2),
        newest_first=True,
    ),
    Format(
        "Blackboard",
        (r".+ \[[^\[\]]+: [^\[\]]+\] ?\|\d+",),
        {Role.LAST_NAME: 0, Role.FIRST_NAME: 1, Role.ID: (), Role.OTHER_ID: "Student ID"},
        rf"(?P<title>.+) \[[^\[\]:]+: (?P<points>{NUMBER})( (?P<percent>Percentage)| [^\]]*)?\] ?"
        r"\|(?P<key>\d+)",
        drop_rows={"Username": ".+_previewuser"},
    ),
    Format(
        "Blackboard test",
        ("Question ID", "Possible Points", "Auto Score"),
        {
            Role.ITEM: ("Question", "Question ID"),
            Role.VARIANT: "Question ID",
            Role.MARK: ("Manual Score", "Auto Score"),
            Role.POINTS: "Possible Points",
        },
        one_quiz=True,
        html=True,
    ),
    Format(
        "Brightspace",
        ("End-of-Line Indicator|.+ Points Grade <.+>",),
        {Role.ID: "OrgDefinedId"},
        rf"(?P<title>.+?) Points( Grade)?( <\w+ MaxPoints:(?P<points>{NUMBER}).*>)?",
    ),
    Format(
        "Brightspace quiz",
        ("Org Defined ID", "Q #", "Out Of"),
        {
            Role.ID: "Org Defined ID",
            Role.ITEM: ("Q Title", "Q Text", "Q #"),
            Role.VARIANT: "Q Text",
            Role.MARK: "Score",
            Role.TIME: "Attempt End",
        },
        one_quiz=True,
        once_per=("Org Defined ID", "Username", "Attempt #", "Q #"),
    ),
    Format(
        "Gradescope assignment",
        (rf"[\d.]+(: .*)? \({NUMBER} pts?\)", "Total Score|Submission ID"),
        {Role.TIME: "Submission Time"},
        rf"(?P<number>[\d.]+)(: (?P<title>.*))? \((?P<points>{NUMBER}) pts?\)",
        one_quiz=True,
    ),
    Format(
        "Gradescope question",
        ("Question Submission ID", "Score"),
        {Role.TIME: "Submission Time"},
        "(?P<title>Score)",
        one_quiz=True,
        drop_rows={"Assignment Submission ID": r"\D+"},
    ),
    Format(
        "Gradescope course",
        (".+ - Max Points",),
        marks="(?P<title>.+)",
        beside={Role.POINTS: "{title} - Max Points", Role.TIME: "{title} - Submission Time"},
    ),
    Format(
        "Schoology",
        ("Unique User ID", "Assignment Title"),
        {
            Role.ID: "Unique User ID",
            Role.ITEM: "Assignment Title",
            Role.MARK: "Grade",
            Role.TIME: "Assignment Due Date",
        },
        drop_rows={"Assignment Title": r"LT ?[\d.]+"},
    ),
    Format(
        "ZipGrade",
        ("QuizName", "PriKey1"),
        {
            Role.OTHER_ID: "CustomID",
            Role.VARIANT: "Key Version",
            Role.TIME: "QuizCreated",
            Role.ASSESSMENT: "QuizName",
        },
        r"Points(?P<number>\d+)",
        title="Q{number}",
        beside={Role.RESPONSE: "Stu{number}"},
        one_quiz=True,
        no_one="0",
    ),
    Format(
        "ZipGrade phone app",
        ("EarnedPt1", "PossPt1"),
        {
            Role.ID: "ZipGradeID",
            Role.OTHER_ID: "ExternalID",
            Role.VARIANT: "KeyVersion",
            Role.TIME: "QuizCreated",
            Role.ASSESSMENT: "QuizName",
        },
        r"EarnedPt(?P<number>\d+)",
        title="Q{number}",
        beside={Role.POINTS: "PossPt{number}", Role.RESPONSE: "Stu{number}"},
        one_quiz=True,
        no_one="0",
    ),
    Format(
        "Kahoot",
        ("Question Number", "Player", "Correct / Incorrect"),
        {
            Role.NAME: "Player",
            Role.ITEM: ("Question", "Question Number"),
            Role.VARIANT: "Question Number",
            Role.SCORE: "Correct / Incorrect",
            Role.RESPONSE: "Answer",
            Role.KIND: "Question Number",
        },
        one_quiz=True,
        drop_rows={"Question Number": r"\d+ (poll|survey|word ?cloud|open.ended|brainstorm).*"},
        html=True,
        whole_workbook=True,
    ),
    Format(
        "Kahoot",
        ("Rank", "Players?", r"Total Score \(points\)"),
        whole_workbook=True,
        refusal="This Kahoot file has only the final scores, which reward speed. Download the full "
        "Kahoot report, which has a sheet of raw data with every answer.",
    ),
    Format(
        "Quizizz",
        ("Rank", "Correct", "Incorrect", "Unattempted"),
        {Role.NAME: "Player( Name)?|Participant( Name)?|Name", Role.TIME: "Started At"},
        "Correct",
        title="Score",
        out_of="Correct|Partially correct|Incorrect|Unattempted",
        one_quiz=True,
        whole_workbook=True,
    ),
    Format(
        "Edpuzzle",
        (r"Video watched \(%\)", r"Grade( \(.+\))?"),
        marks=rf"(?P<title>Grade)( \((out of (?P<points>{NUMBER})|(?P<percent>%))\))?",
        one_quiz=True,
        drop_rows={"Role": "Teacher"},
    ),
    Format(
        "Edpuzzle",
        ("Edpuzzle: .+",),
        marks="(?P<percent>Edpuzzle): (?P<title>.+)",
    ),
    Format(
        "Khan Academy",
        ("Assignment Name", "Score Best Ever"),
        {Role.ITEM: "Assignment Name", Role.MARK: "Score Best Ever"},
        drop_rows={"Assignment Type": "Video|Article"},
    ),
    Format(
        "OneRoster",
        ("lineItemSourcedId", "studentSourcedId", "score"),
        {
            Role.ID: "studentSourcedId",
            Role.ITEM: "lineItemSourcedId",
            Role.MARK: "score",
            Role.STATUS: "scoreStatus",
            Role.TIME: "scoreDate",
        },
        drop_rows={"status": "tobedeleted"},
    ),
    Format("WeBWorK", ("STATUS",), marks="(?P<share>STATUS)", above="prob value"),
    Format("WeBWorK", ("total",), marks="total", above="prob value"),
    Format(
        "ASSISTments",
        ("order_id", "user_id", "problem_id", "correct"),
        {Role.ITEM: "problem_id", Role.SCORE: "correct", Role.CONCEPTS: "skill_name"},
        drop_rows={"original": "0"},
        concept_separator="",
        concept_ids="skill_id",
        once_per=("user_id", "order_id"),
        sort_by="order_id",
    ),
    Format(
        "DataShop",
        ("Anon Student Id", "Step Name", "(Correct )?First Attempt"),
        {
            Role.ID: "Anon Student Id",
            Role.ITEM: "Step Name",
            Role.SCORE: "(Correct )?First Attempt",
            Role.CONCEPTS: r"KC ?\((?!Single-KC|Unique-step).+\)",
            Role.TIME: ("First Transaction Time", "Step Start Time"),
        },
        item_prefix="Problem Name",
        concept_separator="~~",
    ),
)

FORMS_SHEET = Format("Google Forms responses", marks=f"(?P<title>{FORMS_SCORE})", one_quiz=True)
"""The linked sheet has a total and the answers typed, which may look like marks but are not."""
CLASSROOM = Format("Google Classroom", marks="(?P<title>.+)", points_row=True)
ROW_PER_ANSWER = Format("Row per answer", sort_by="order.?id")
ROW_PER_STUDENT = Format("Row per student")
MATRIX = Format("Matrix of 0 and 1", one_quiz=True)
"""A row per student, though none is named."""
HAND_KEPT = (ROW_PER_ANSWER, ROW_PER_STUDENT, MATRIX)
