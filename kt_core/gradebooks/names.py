"""Telling whether two names or ids are one child's."""

import re
from difflib import SequenceMatcher

from kt_core.gradebooks.labels import plain

NO_NAME = r"#?N/?A|n/a|NULL|NaN|[-–—.?]+"
"""What programs write for a missing name. Na, Nan and Null are real ones."""
NOBODY = r"(?:unknown|anonymous)(?: student| user)?"
NO_ID = r"(?i:#?n/?a|nan|null|none|nil|unknown|missing|tb[acd]|[-–—.?]+)"
ROUNDED_ID = r"\d([.,]\d+)?[Ee]\+\d\d"
"""What a spreadsheet makes of a long number."""
STAND_IN_ID = r"(?i)0+|9{3,}|x+|new|temp|\d{12,}0{3}"
"""It may be somebody's id, but is also what is written when there is none, or is cut short."""
LIKENESS = 0.85
SAME_NAME, FAMILIAR_FORM, SAME_SURNAME = 0.9, 0.7, 0.5
"""The least `name_likeness` for each of these."""


def name_key(name: str) -> str:
    """The same for "O'Figment, Renée" as for "renee o'figment"."""
    last, _, first = name.partition(",")
    return plain(f"{first} {last}") or name


def surname(name: str) -> str:
    """What comes before a comma, or else the last word. A namesake's id is not part of it."""
    family, comma, _ = re.sub(r" \(.*\)$", "", name).partition(",")
    return plain(family if comma else family.rpartition(" ")[2])


def is_code(name: str) -> bool:
    """A lone "S0042" is an id, though the file heads it "Student"."""
    return " " not in name and any(character.isdigit() for character in name)


def may_be_serial(text: str) -> bool:
    """May an id or name, such as 7, S007 or Pupil 7, only number the students of one class?"""
    return "@" not in text and bool(re.fullmatch(r"\D*0*\d{1,3}\D*", text))


def shortens(name: str, other: str) -> bool:
    """Is each word of the shorter `name_key` a word of the longer, or the initial of one?"""
    short, long = sorted((name.split(), other.split()), key=lambda words: len("".join(words)))
    return not set(short).isdisjoint(long) and set(short) <= {*long, *(word[0] for word in long)}


def resembles(name: str, other: str) -> bool:
    """Do two `name_key`s differ by no more than a typo?"""
    if _numbers(name) != _numbers(other):
        return False
    matcher = SequenceMatcher(None, name, other)
    return matcher.quick_ratio() >= LIKENESS and matcher.ratio() >= LIKENESS


def name_likeness(name: str, other: str) -> float:
    """From 0 to 1: how likely two `name_key`s are to be one child's.

    >>> pairs = [("ann obrien", "ann o brien"), ("liz lee", "elizabeth lee"), ("al lee", "bo lee")]
    >>> [round(name_likeness(*pair), 1) for pair in pairs]
    [1.0, 0.8, 0.5]
    """
    (first, *rest), (other_first, *other_rest) = name.split(), other.split()
    if _numbers(name) != _numbers(other):
        return 0.0
    if "".join(name.split()) == "".join(other.split()) or {first, *rest} == {*other.split()}:
        return 1.0
    if shortens(name, other):
        return SAME_NAME
    spelling = SequenceMatcher(None, name, other).ratio()
    same_surname = any(
        len(word) > 1 and resembles(word, twin) for word in rest[-1:] for twin in other_rest
    ) or any(len(word) > 1 and word in rest for word in other_rest[-1:])
    if spelling >= LIKENESS or (same_surname and _is_familiar_form(first, other_first)):
        return FAMILIAR_FORM + spelling / 10
    return SAME_SURNAME + spelling / 20 if same_surname else spelling * SAME_SURNAME * 0.9


def could_be_one(name: str, other: str, shared_id: str = "") -> bool:
    """May these names, under one id, be one child's? A blank one may be anybody's."""
    if name == other or not name or not other:
        return True
    one, two = name_key(name), name_key(other)
    if re.fullmatch(STAND_IN_ID, shared_id):
        return one == two
    (first, *rest), (other_first, *other_rest) = one.split(), two.split()
    clipped = rest == other_rest and (
        first.startswith(other_first) or other_first.startswith(first)
    )
    return clipped or shortens(one, two) or (first == other_first and resembles(one, two))


def _numbers(name: str) -> list[str]:
    return [word for word in name.split() if word.isdigit()]


def _is_familiar_form(first_name: str, other: str) -> bool:
    """As Liz is of Elizabeth, Tom of Thomas, and Muhammad of Mohammed."""
    short, long = sorted((first_name, other), key=len)
    letters = iter(long)
    return (
        (len(short) > 2 and short in long)
        or (short[0] == long[0] and all(letter in letters for letter in short))
        or SequenceMatcher(None, short, long).ratio() >= 0.75
    )
