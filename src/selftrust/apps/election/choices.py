"""A voter's choices in words: reading them, and saying back what was understood."""

import re
import unicodedata
from collections.abc import Sequence

from selftrust.apps.election.contest import APPROVAL, CUT, IRV, PLURALITY, STV, Contest, Ranking
from selftrust.errors import InputError
from selftrust.wording import counted

NEXT_CONTEST = "/"
_MOST_LISTED = 12


def parse_choices(contests: Sequence[Contest], words: Sequence[str]) -> tuple[Ranking, ...]:
    """Each word is a rank, best first, or the mark between two contests.

    Nothing is guessed or dropped: what the method would not read as it was meant is refused.
    """
    groups: list[list[str]] = [[]]
    for word in map(str.strip, words):
        if word == NEXT_CONTEST:
            groups.append([])
        else:
            groups[-1].append(word)
    if len(groups) != len(contests):
        raise InputError(
            f"the ballot has {counted(len(contests), 'contest')}, and the choices are for "
            f"{len(groups)}; put a {NEXT_CONTEST} between two contests, also if one is left blank"
        )
    return tuple(map(_ranking, contests, groups))


def describe_choices(contests: Sequence[Contest], marks: Sequence[Ranking]) -> str:
    lines = []
    for contest, ranking in zip(contests, marks, strict=True):
        ranks = [[contest.candidates[each] for each in rank] for rank in ranking]
        if not ranks:
            text = "(blank)"
        elif contest.method in (PLURALITY, APPROVAL):
            text = "; ".join(ranks[0])
        else:
            text = "  ".join(f"{n}. {' = '.join(rank)}" for n, rank in enumerate(ranks, 1))
        lines.append(f"{contest.name}: {text}")
    return "\n".join(lines)


def cautions(contests: Sequence[Contest], marks: Sequence[Ranking]) -> list[str]:
    """A shared rank can cost a voter the rest of the ballot."""
    return [
        f"in {contest.name}, your ballot stops counting at a shared rank"
        + ("" if contest.shared_ranks == CUT else " if two of its candidates are still standing")
        for contest, ranking in zip(contests, marks, strict=True)
        if contest.method in (IRV, STV) and any(len(rank) > 1 for rank in ranking)
    ]


def _ranking(contest: Contest, words: Sequence[str]) -> Ranking:
    ranks = [_rank(contest, word) for word in words]
    if contest.method == PLURALITY and sum(map(len, ranks)) > 1:
        raise InputError(f"{contest.name} is decided by plurality; choose one candidate")
    return contest.normal_form(ranks)


def _rank(contest: Contest, word: str) -> list[int]:
    """A name may itself have the sign of a shared rank in it."""
    parts = [word] if _named(contest, word) else word.split("=")
    return [_candidate(contest, part.strip()) for part in parts]


def _named(contest: Contest, word: str) -> list[int]:
    names, word = contest.candidates, unicodedata.normalize("NFC", word)
    if word in names:
        return [names.index(word)]
    return [each for each, name in enumerate(names) if _loose(name) == _loose(word)]


def _loose(name: str) -> list[str]:
    return name.casefold().split()


def _candidate(contest: Contest, word: str) -> int:
    """A name comes before a number, so "#2" is there for candidates whose names are numbers."""
    names, found = contest.candidates, _named(contest, word)
    if len(found) == 1:
        return found[0]
    if (number := re.fullmatch("#?([0-9]{1,4})", word)) and 1 <= int(number[1]) <= len(names):
        return int(number[1]) - 1
    listed = "; ".join(f"{n} {name}" for n, name in enumerate(names, 1))
    raise InputError(
        f"{word!r:.110} is {'more than one' if found else 'no'} candidate in {contest.name}; give "
        "a whole name, in quotes if it has spaces, or a number\n"
        + (f"The candidates: {listed}" if len(names) <= _MOST_LISTED else "See election show.")
    )
