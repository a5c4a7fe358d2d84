import pytest

from selftrust.apps.election.choices import describe_choices, parse_choices
from selftrust.errors import InputError
from tests.apps.election.rig import contest

ODD = ("Zoë Lee", "1", "E=mc2", "bo", "Bo")


@pytest.mark.parametrize(
    ("words", "ranking"),
    [
        (["zoe\u0308  LEE", "3"], ((0,), (2,))),
        (["1", "#1"], ((1,), (0,))),
        (["E=mc2", "Bo = bo"], ((2,), (3, 4))),
    ],
)
def test_a_choice_is_a_name_or_else_a_number(words, ranking):
    assert parse_choices([contest(candidates=ODD)], words) == (ranking,)


@pytest.mark.parametrize(
    ("settings", "words", "message"),
    [
        ({}, ["An"], "no candidate"),
        ({}, ["0"], "no candidate"),
        ({}, ["4"], "no candidate"),
        ({}, ["Ann="], "no candidate"),
        ({}, ["Ann", "1"], "twice"),
        ({}, ["Ann", "/"], "1 contest,"),
        ({"candidates": ODD}, ["BO"], "more than one"),
        ({"method": "plurality"}, ["Ann", "Bo"], "choose one"),
        ({"method": "plurality"}, ["Ann=Bo"], "choose one"),
        ({"max_marks": 1}, ["Ann", "Bo"], "at most 1"),
    ],
)
def test_nothing_is_guessed_or_dropped(settings, words, message):
    with pytest.raises(InputError, match=message):
        parse_choices([contest(**settings)], words)


def test_several_contests_are_read_back():
    contests = [contest(), contest("plurality", name="Clerk"), contest("approval", name="Board")]
    marks = parse_choices(contests, ["Cy", "Bo=Ann", "/", "/", "3", "1"])
    assert marks == (((2,), (0, 1)), (), ((0, 2),))
    text = "Chair: 1. Cy  2. Ann = Bo\nClerk: (blank)\nBoard: Ann; Cy"
    assert describe_choices(contests, marks) == text
