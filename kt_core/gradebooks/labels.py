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
    SCORE = "score"
    PERCENT = "percent"
    MARK = "mark"
    POINTS = "points"
    TIME = "time"
    ASSESSMENT = "assessment"
    IGNORE = "ignore"


IDENTITY = tuple(Role)[:8]
SCORES = (Role.SCORE, Role.MARK, Role.PERCENT)

# Each pattern matches a whole label, as `plain` gives it.
LABELS = {
    Role.ID: (
        r"((student|pupil|learner|user|candidate|admission|roll) ?)?id|id (number|nummer)|upn|sid|"
        r"(student|pupil|candidate|admission|roll) (number|no)|numero de id|"
        r"numero d identification|matrikelnummer"
    ),
    Role.EMAIL: (
        r"(student )?e ?mail( ad+res+e?)?|(direccion de )?correo( electronico)?|"
        r"(adresse )?(de )?(courriel|e ?mail)|indirizzo e ?mail|endereco de e ?mail"
    ),
    Role.USERNAME: r"user ?name|login|nombre de usuario|(be)?nutzername|nom d utilisateur",
    Role.STUDENT: (
        r"(student|pupil|learner)s?|schuler(in)?|alumno|estudiante|eleve|etudiant|leerling"
    ),
    Role.NAME: (
        r"((student|pupil|learner|full|display) ?(s )?)?names?|nombre( completo)?|nom|nome|naam"
    ),
    Role.FIRST_NAME: r"(first|given|fore) ?name|first|vorname|prenom|voornaam",
    Role.LAST_NAME: (
        r"(last|family|sur) ?name|last|nachname|apellidos?( s)?|nom de famille|cognome|sobrenome|"
        r"achternaam"
    ),
    Role.ITEM: (
        r"(item|question|problem|task)s?( (id|number|no|name|title))?|frage|aufgabe|pregunta"
    ),
    Role.CONCEPTS: (
        r"(concept|topic|skill|standard|tag|objective|outcome)s?( (name|s))?|co|th?em[ae]"
    ),
    Role.SCORE: r"score|correct|result|grade|nota|calificacion|puntuacion|bewertung|punktzahl",
    Role.PERCENT: r"percent|percentage|%|(score|mark|result|grade) %",
    Role.MARK: r"marks?|(marks?|points) (gained|earned|awarded|scored)|raw (score|mark)",
    Role.POINTS: (
        r"points|pts|out of|(max|maximum|possible|available|full)( (marks?|points|score|punkte))?|"
        r"(marks?|points) (available|possible)|punkte|puntos|pontos|punti|punten|bareme|maximo"
    ),
    Role.TIME: (
        r"time|timestamp|dates?|date (sat|taken|set)|due date|date ?time|datum|fecha|data|"
        r"zeitstempel|marca temporal|horodateur"
    ),
    Role.ASSESSMENT: r"(assessment|quiz|test|assignment)( (name|title))?",
}

_SUMMARY = (
    r"((class|overall|grand|course|term|weighted|running|current|final|group|question) )?"
    r"(totals?|average|avg|mean|median|sum|subtotal)( (marks?|points|score|%|percent|grade))*"
    r"( (out of )?\d+| so far)?|overall|"
    r"(final|overall|current|course|letter) (score|grade|mark|points|%)|"
    r".+ ((sub)?total|average|avg)|summe|gesamt|\w*durchschnitt|mittelwert|totaal|"
    r"(\w+ )?gemiddelde|"
    r"(promedio|moyenne|media)( (general|globale?|generale|de la clas+e|del? grupo|du groupe))?"
)
_SUMMARY_ROW = (
    r"(max|min|minimum|highest|lowest)( (mark|score))?|facility( index)?|count|mode|range|"
    r"weight(ing)?|(std?|standard) ?dev(iation)?|(%|percent|percentage|number) .+"
)
_NOT_WORK = (
    r"class|set|(\w+ )?group|section|form|reg|year|period|gender|sex|(\w+ )?age|dob|date of birth|"
    r"teacher|tutor|comments?|notes?|remarks?|feedback|rank|position|attendance( %)?|"
    r"absences|days absent|no|#|sr? no|(target|predicted)( grade)?|sen|send|eal|pp|fsm|phone|"
    r"house|seat|klasse|clas+e"
)


def plain(label: str) -> str:
    """Lower case and without accents, with punctuation as single spaces."""
    letters = unicodedata.normalize("NFKD", label.casefold())
    return " ".join(re.findall(r"[^\W_]+|[%#]", re.sub("[\u0300-\u036f]", "", letters)))


def role_of(label: str) -> Role | None:
    words = plain(label)
    return next((role for role, pattern in LABELS.items() if re.fullmatch(pattern, words)), None)


def is_summary(title: str) -> bool:
    """A total or an average. "Final exam" and "Average speed" are real work."""
    return bool(re.fullmatch(_SUMMARY, plain(title)))


def is_summary_row(label: str) -> bool:
    return is_summary(label) or bool(re.fullmatch(_SUMMARY_ROW, plain(label)))


def is_not_work(title: str) -> bool:
    """Something else that markbooks record about a student."""
    return bool(re.fullmatch(_NOT_WORK, plain(title)))
