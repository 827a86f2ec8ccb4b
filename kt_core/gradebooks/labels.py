"""The words that head a column or start a row, in English and the commonest translations."""

import re
import unicodedata
from enum import StrEnum


class Role(StrEnum):
    """What a column holds, or what a row says about the columns."""

    ID = "id"
    OTHER_ID = "other id"
    EMAIL = "email"
    USERNAME = "username"
    STUDENT = "student"
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    ITEM = "item"
    VARIANT = "variant"
    """Tells apart questions that share a title, such as two outcomes of one assignment."""
    CONCEPTS = "concepts"
    TOPICS = "topics"
    SCORE = "score"
    PERCENT = "percent"
    MARK = "mark"
    POINTS = "points"
    TIME = "time"
    ASSESSMENT = "assessment"
    CLASS = "class"
    LABEL = "label"
    """A group that the student is in, such as a funding flag."""
    RESPONSE = "response"
    """The option that the student chose."""
    KEY = "key"
    """The right option."""
    KIND = "kind"
    """The type of question, such as multiple choice."""
    STATUS = "status"
    """Whether the question was attempted."""
    TOTAL = "total"
    COUNTER = "counter"
    """Row numbers, ranks, attempts and other numbers that are not marks."""
    IGNORE = "ignore"


IDENTITY = tuple(Role)[:8]
NAMES = (Role.STUDENT, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME)
SCORES = (Role.SCORE, Role.MARK, Role.PERCENT)
LONGEST_LABEL = 60
_ACCENT, _WORD = re.compile("[\u0300-\u036f]"), re.compile(r"[^\W_]+|[%#]")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z].)")
_WHOSE = "student|pupil|learner|candidate|child"

# Each pattern matches a whole label, as `label_words` gives it.
LABELS = {
    Role.ID: (
        r"((anon )?(student|pupil|learner|user|candidate|admission|roll) ?)?id|id (number|nummer|"
        r"no)|(student|pupil|cand(idate)?|adm(ission)?|roll|reg(istration)?|enroll?ment) (number|"
        r"num|no|#)|upn|sid|uin|numero de id|numero d identification|matrikelnummer|学号|學號|학번"
    ),
    Role.EMAIL: (
        r"(student )?e ?mail( ad+res+e?)?|(direccion de )?correo( electronico)?|"
        r"(adresse )?(de )?(courriel|e ?mail)|indirizzo e ?mail|endereco de e ?mail"
    ),
    Role.USERNAME: r"user ?name|login( id)?|nombre de usuario|(be)?nutzername|nom d utilisateur",
    Role.STUDENT: (
        r"(student|pupil|learner|participant)s?|child|user|examinee|schuler(in)?|alumno|estudiante|"
        r"eleve|etudiant|leerling|ученик"
    ),
    Role.NAME: (
        rf"(({_WHOSE}|full|display) ?(s )?)?names?|name of (the )?({_WHOSE})|last first|"
        r"(sur|last )name (first |fore)name|nombre( completo)?|nom|nome|naam|nama|姓名|氏名|名前|"
        r"이름|성명|фио"
    ),
    Role.FIRST_NAME: (
        rf"(({_WHOSE}|legal|preferred) )?(first|given|fore) ?name|first|vorname|prenom|voornaam|имя"
    ),
    Role.LAST_NAME: (
        rf"(({_WHOSE}|legal|preferred) )?(last|family|sur) ?name|last|nachname|apellidos?( s)?|"
        r"nom de famille|cognome|sobrenome|achternaam|фамилия"
    ),
    Role.ITEM: (
        r"(item|question|prob(lem)?|task|exercise)s?( ?(id|number|no|name|title))?|frage|aufgabe|"
        r"pregunta"
    ),
    Role.CONCEPTS: (
        r"(concept|(sub ?)?skill|sub ?topic|standard|tag|(learning )?(objective|outcome))s?"
        r"( ?(name|s|id|tested|assessed))?|co|kc( .+)?|knowledge component"
    ),
    Role.TOPICS: r"(topic|strand)s?( ?(name|s|id|area))?|th?em[ae]",
    Role.SCORE: (
        r"score|(is ?)?correct|correct first attempt|result|grade|nota|calificacion|puntuacion|"
        r"bewertung|punktzahl"
    ),
    Role.PERCENT: r"percent|percentage|%|(score|mark|result|grade) %",
    Role.MARK: (
        r"marks?|(marks?|points) (gained|earned|awarded|scored)|earned points|raw( score| mark)?|"
        r"(question|item) (points|score|marks?)"
    ),
    Role.POINTS: (
        r"points|pts|out of|(max|maximum|possible|available|full)( ?(marks?|points|score|punkte))?|"
        r"(marks?|points) (available|possible)|maximum available points|prob value|punkte|"
        r"maximal erreichbare \w+|puntos|pontos|punti|punten|bareme|maximo|满分"
    ),
    Role.TIME: (
        r"time|(unix |epoch )?time ?stamp( ms)?|unix time|dates?|date (sat|taken|set)|"
        r"(answer|submission) date|date (answered|submitted)|(answered|submitted) at|"
        r"(due|close) date|date ?time|datum|fecha|data|zeitstempel|marca temporal|horodateur"
    ),
    Role.ASSESSMENT: r"(assessment|quiz|test|assignment|exam)( (name|title))?|set name",
    Role.VARIANT: r"(exam|paper|key|test) (set|version)",
    Role.RESPONSE: r"(student |chosen |selected )?(response|answer|option|choice)",
    Role.KEY: (
        r"(answer |marking )?key( [a-d1-4])?|answers|(correct|right) (answer|option)s?|solutions?|"
        r"mark scheme"
    ),
}


def plain(label: str) -> str:
    """Lower case and without accents, with punctuation as single spaces."""
    letters = label.casefold()
    if not letters.isascii():
        letters = _ACCENT.sub("", unicodedata.normalize("NFKD", letters))
    return " ".join(_WORD.findall(letters))


def label_words(label: str) -> str:
    """`plain`, with words that were run together set apart: IsCorrect is "is correct"."""
    return plain(_INNER_CAPITAL.sub(lambda capital: " " + capital[0], label))


def word_pattern(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern for the text that `plain` gives, in any script."""
    return re.compile(unicodedata.normalize("NFKD", pattern))


_ANY_LABEL = word_pattern("|".join(f"(?P<{role.name}>{words})" for role, words in LABELS.items()))


def role_of(label: str) -> Role | None:
    match = len(label) <= LONGEST_LABEL and _ANY_LABEL.fullmatch(label_words(label))
    return Role[str(match.lastgroup)] if match else None
