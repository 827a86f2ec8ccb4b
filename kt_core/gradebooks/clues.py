"""What the wording of a title suggests. It is the weakest evidence of what a column holds."""

import re
from typing import NamedTuple

from kt_core.gradebooks.labels import Role, label_words, plain, word_pattern
from kt_core.gradebooks.titles import FULL_WIDTH, QUESTION_NUMBER

# Each pattern matches a whole title, as `label_words` gives it.
SUMMARY = word_pattern(
    r"(number|questions) correct|correct answers|"
    r"((class|overall|grand|course|term|weighted|running|current|final|group|question) )?(totals?|"
    r"average|avg|mean|median|sum|subtotal)( (marks?|points|score|%|percent|"
    r"grade))*( (out of )?\d+| so far)?|overall|(final|overall|current|course|letter) (score|grade|"
    r"mark|points|%)|letter|accuracy|gpa|.+ ((sub)?total|average|avg)|summe|gesamt\w*|"
    r"\w*durchschnitt|mittelwert|totaal|test ?(ergebnis|results?) (in|als|as) \w+|"
    r"(\w+ )?gemiddelde|总分|總分|平均分?|合計|총점|평균|итого|(promedio|moyenne|media)( (general|"
    r"globale?|generale|de la clas+e|del? grupo|du groupe))?"
)
SUMMARY_ROW = word_pattern(
    r"(max|min|minimum|highest|lowest)( (mark|score))?|facility( index)?|count|mode|range|"
    r"weight(ing)?|(std?|standard) ?dev(iation)?|(%|percent|percentage|number|no of|national) .+|"
    r"national|pass(ing)? (marks?|score|rate|%)|threshold|target|difficulty|discrimination|ao|"
    r"assessment objective|dok|calculator|(question )?type|category|unit"
)
"""Rows that say something of each column which is not kept."""
ALSO_A_TOPIC = word_pattern(r"(.+ )?(mean|median|average|sum)|percent|percentage")
ADDS_UP = word_pattern(r".*\b(total|sum|mean|average|avg)\b.*")
ATTENDANCE = word_pattern(
    r"(roll call |class |lecture |\w+ \d+ )?(attendance|att|anwesenheit|asistencia)"
    r"( (%|rate|score|points|marks?|grade|\d+))*"
)
CLASSES = tuple(
    map(
        word_pattern,
        (
            r"(quiz )?class( (name|code|id))?|teaching group|klasse|"
            r"clas+e|班级|班級|組|kelas|クラス|반|класс",
            r"(maths? |english |science )?set",
            r"(class )?period",
            r"sections?( ?names?)?",
        ),
    )
)
"""Where a sheet has several of these, the first gives the class."""
ABOUT_THE_STUDENT = word_pattern(
    r"(ks ?\d|cat ?4|prior|previous|last year)( .+)?|"
    r"(\w+ )?(group|stream|tier|teacher|tutor|instructor|school)|(ability |maths? )?(set|band)|"
    r"(home |first |native )?language|(reading |spelling |student |pupil )?age( in)?( years)?|"
    r"form|reg|year( level)?|grade level|cohort|gender|sex|house|homeroom|room|campus|recitation|"
    r"(\w+ )?(target|predicted)( grade)?|target \w+|(sen|send|eal|ell|esl|iep|pp|fsm|lac)( \w+)?|"
    r"504|pupil premium|disadvantaged|funding|ethnicity|gifted|class no|性别|性別|"
    r"edad|alter|week|unit|lesson|module|chapter|term"
)
COUNTER = word_pattern(
    r"(scored )?pass|roll|place|rang|(class |overall )?position|(\w+s )?present|"
    r"(.+ )?time (in )?(s|ms|min)|"
    r"(.+ )?(attempts|tries|count|seconds|secs?|minutes|mins|hours|duration|views|clicks|logins|"
    r"hints|lates?|lateness|tardies|missed|missing|taken|spent|submitted|submissions|completed|"
    r"completion|progress|watched|answered|rank|absences|absent|days|merits|"
    r"detentions|streak|incorrect|wrong|unattempted|not attempted|skipped|durchlauf)( (%|s|ms|"
    r"min))?|(number|no|num|nr) of .+|(#|n) .+|(.+ )?attempt( (number|no|#))?|.+\d time|(correct|"
    r"incorrect|wrong|right) answers|(house|behaviou?r|merit) points|((s|sl|sr|serial|row|card|"
    r"seat|copy|exam|line) ?)?(no|nr|#)|(serial|row|card|seat|copy|exam) number|serial|row|index|"
    r"seat|序号|序號|座号|座號|番号|번호|名次|排名"
)
REMARK = word_pattern(
    r"(.+ )?(comments?|notes?|remarks?|feedback|status|date|id|code|phone|mobile|dob|weight)"
    r"( \d+)?|(.+ )?birth(day)?|(comments?|feedback|ticked) .+|备注"
)
_WORK = (
    r"quiz(zes)?|(pre|post|re)?tests?|exams?|examination|assessment|assignment|homework|hw|"
    r"classwork|coursework|task|essay|draft|project|lab|practical|paper|mock|mid ?term|final|check|"
    r"checkpoint|ticket|worksheet|drill|exercise|problem|question|item|activity|presentation|oral|"
    r"report|resit|retake|unit|chapter|lesson|module|week|aufgabe|klausur|examen|tarea|prueba|"
    r"devoir|controle|toets|problem set|pset|do now|warm up|starter"
)
WORK = word_pattern(
    rf"(.+ )?({_WORK})( ?\d+ ?[a-z]?| [a-z]| one| two| three)*"
    r"( (marks?|score|points|grade|result|%))?|"
    rf"(.+ )?({_WORK}) ?\d+ .+|.+ q\d+[a-z]?"
)
SUBJECT = word_pattern(
    r"(.+ )?(maths?|mathematics|english|science|physics|chemistry|biology|history|geography|french|"
    r"spanish|german|art|music|computing|reading|writing|spelling|grammar|vocab(ulary)?|listening|"
    r"speaking|comprehension|phonics|arithmetic|addition|subtraction|multiplication|division|"
    r"fractions?|decimals?|percentages|ratios?|proportion|algebra|equations|indices|sequences|"
    r"graphs|geometry|angles|shapes?|area|volume|measures?|measurement|trigonometry|probability|"
    r"statistics|calculus|place value|forces|energy|waves|electricity|cells)"
    r"( (part )?\d+| (to|and|of|as) .+)?|(%|percent|percentage) of an? .+|语文|"
    r"數學|数学|英语|英語|国語|物理|化学|生物|历史|地理|국어|수학|영어|과학|математика"
)
GRADE = word_pattern(
    r"[a-fu][+*−-]?|pass|fail|merit|distinction|(in)?complete|(not yet )?competent|mastered|"
    r"(exceeds|meets|approaching|below)( expectations)?|meeting|(not )?met|not yet|advanced|"
    r"proficient|secure|developing|emerging|beginning|near mastery|red|amber|green"
)
"""This one, and the next, match a cell in lower case."""
FLAG = word_pattern(r"true|false|y|n|yes|no")

_FACETS = {
    Role.POINTS: r"max(?:imum)?(?: ?(?:marks?|points|score))?|out of|"
    r"(?:points |marks )?(?:possible|available)",
    Role.KEY: r"key|correct answer",
    Role.RESPONSE: r"options?|response|answer|choice",
    Role.MARK: r"marks?|score|points|pts|earned",
    Role.TOTAL: r"total",
}
_ANY_FACET = "|".join(f"(?P<{role.name}>{words})" for role, words in _FACETS.items())
_FACET_LAST = re.compile(rf"(?i)(?:(?P<stem>.+?)[ _:(-]+)??(?:{_ANY_FACET})\)?")
_FACET_FIRST = re.compile(rf"(?i)(?:{_ANY_FACET})(?:[ _:-]+|(?=\d))(?P<stem>.+)")


class Facet(NamedTuple):
    """What one of a question's several columns holds, and the words that name the question."""

    role: Role | None
    stem: str


def facet_of(title: str) -> Facet:
    """Q1 Max, Max1 and Q1 (Possible) all hold the marks available for a question."""
    title = title.translate(FULL_WIDTH)
    match = len(title) < 200 and (_FACET_LAST.fullmatch(title) or _FACET_FIRST.fullmatch(title))
    if not match:
        return Facet(None, title)
    return Facet(next(role for role in _FACETS if match[role.name]), match["stem"] or "")


def is_summary_row(label: str) -> bool:
    words = plain(label)
    return bool(SUMMARY.fullmatch(words) or SUMMARY_ROW.fullmatch(words))


def names_a_question(title: str) -> bool:
    """A question's number, or a standard's code such as 7.NS.A.1."""
    return bool(
        re.fullmatch(QUESTION_NUMBER, title)
        or re.fullmatch(r"\w+(\.\w+)*\.[A-Z]+(\.\w+)*\.\d\w?", title)
    )


def is_question(title: str) -> bool:
    """It names a question, or asks one."""
    return names_a_question(title) or title.endswith("?")


def names_work(title: str) -> bool:
    """Fractions quiz 2, HW: Ratio or Q1, but not Quiz time."""
    before_colon = re.split(r"[:(]| [-–] ", title)[0]
    return bool(
        names_a_question(title) or re.search(r"(?i). \((grade|score|marks?)\)$", title)
    ) or any(WORK.fullmatch(label_words(text)[:200]) for text in (title, before_colon))
