"""A small school with a server's accounts."""

from typing import NamedTuple

from builders import built_once, change_named, merged

from kt_core.school import School
from kt_core.school.info import Identity

ISSUER = "https://provider.example"
SET_1 = "ID,Name,Test 1 /10\n1001,Ada Quill,8\n1002,Bram Voss,5\n1003,Hana Brown,2"
SET_2 = "ID,Name,Test 1 /10\n1004,Dev Ash,4\n1005,Esme Birch,10"
ADA, BRAM, HANA, DEV = 1, 2, 3, 4


def filling(text):
    return lambda now: merged(text, records=now).records


def give(user, **rights):
    before = School(user).account()
    School().change_account(before, before._replace(**rights))


def member(name, **rights):
    """Someone who has been invited as NAME@school.example, and has signed in."""
    (user,) = School().invite(email := f"{name}@school.example")
    assert School().admit(Identity(ISSUER, name, email)) == user
    give(user, **rights)
    return School(user)


class Department(NamedTuple):
    """One course, with Ann's 9M1 and Bob's 9M2, which have sat the same test."""

    course: int
    first: int
    second: int
    ann: School
    bob: School
    lead: School


def department():
    course, first, second, *users = _fill_department()
    return Department(course, first, second, *map(School, users))


@built_once
def _fill_department():
    first, second = (
        change_named(School(), name, "upload", filling(text))
        for name, text in (("9M1", SET_1), ("9M2", SET_2))
    )
    course, other = (info.course for info in sorted(School().classes()))
    School().join_courses(course, other, ["Test 1"])
    ann, bob = member("ann", classes={first}), member("bob", classes={second})
    return course, first, second, ann.user, bob.user, member("lead", courses={course}).user
