"""BLT files, and the same with commas, as the Scottish councils' results are republished."""

import re

from selftrust.apps.election.files import rules
from selftrust.apps.election.files.blt_names import LABEL, read_names
from selftrust.apps.election.files.contents import FileContest, Run
from selftrust.apps.election.files.rules import Line, broken, whole_number
from selftrust.apps.tables.text import quoted

_BALLOT_ID = re.compile(r"\A\([^()]*\)")


def read_blt(text: str, notes: list[str]) -> FileContest:
    lines = list(rules.filled_lines(text))
    start = next((n for n, (_, content) in enumerate(lines) if _words(content)), 0)
    first, header = lines[start]
    size, seats = _sizes(first, header)
    # With commas, the labelled names end the ballots, and no zeros are needed.
    labelled = next((n for n, (_, content) in enumerate(lines) if LABEL.match(content)), None)
    if "," not in header or any(_words(content) == ["0"] for _, content in lines[:labelled]):
        labelled = None
    end = labelled or _end_of_ballots(lines, start)
    positions = {str(n + 1): n for n in range(size)}

    weights = rules.Weights()
    withdrawn: set[int] = set()
    runs: list[Run] = []
    for line, content in lines[start + 1 : end]:
        if not (words := _words(content)):
            continue
        if all(word.startswith("-") for word in words) and not runs:
            withdrawn.update(rules.candidate_at(line, word[1:], positions) for word in words)
            continue
        weight = weights.add(line, words.pop(0))
        if words[-1:] == ["0"]:
            words.pop()
        elif not labelled:
            raise broken(line, "a ballot must end with 0, as in 12 3 1 0")
        ranking = rules.ranking_of(
            [rules.candidate_at(line, number, positions) for number in word.split("=")]
            for word in words
            if word != "-"
        )
        if weight:
            runs.append((ranking, weight))

    rest = lines[end:] if labelled else lines[end + 1 :]
    names, title = read_names(rest, size, lines[-1][0], "," in header, notes)
    if withdrawn:
        gone = ", ".join(quoted(names[n][1]) for n in sorted(withdrawn))
        notes.append(f"withdrawn, and taken off every ballot: {gone}")
        names, runs = _without(withdrawn, names, runs)
        if len(names) < seats:
            raise broken(first, f"{len(names)} candidates have not withdrawn, for {seats} seats")
    candidates = rules.distinct_names(names, notes)
    return FileContest(rules.clean_name(*title, notes), candidates, runs, seats)


def _words(content: str) -> list[str]:
    content = _BALLOT_ID.sub("", content).partition("#")[0]
    if "=" in content:
        content = "=".join(part.strip() for part in content.split("="))
    # In a line with spaces, "0,5" is a weight with a decimal comma and must stay one word.
    words = content.strip(", \t").split()
    if len(words) > 1 and not any(word.endswith(",") for word in words):
        return words
    return content.replace(",", " ").split()


def _sizes(line: int, header: str) -> tuple[int, int]:
    if len(words := _words(header)) != 2:
        raise broken(line, "a BLT file starts with the numbers of candidates and seats, as in 4 1")
    size = whole_number(line, words[0], "the number of candidates")
    rules.check_candidate_count(line, size)
    seats = whole_number(line, words[1], "the number of seats")
    if not 1 <= seats <= size:
        raise broken(line, f"{size} candidates cannot fill {seats} seats")
    return size, seats


def _end_of_ballots(lines: list[Line], start: int) -> int:
    for index in range(start + 1, len(lines)):
        if lines[index][1].startswith("0") and _words(lines[index][1]) == ["0"]:
            return index
    for line, content in lines[start + 1 :]:
        if content[0] == '"' or content[0].isalpha():
            raise broken(line, "a line with a lone 0 must come between the ballots and the names")
    raise broken(lines[-1][0], "the file ends before the lone 0 and the names; is it cut short?")


def _without(
    withdrawn: set[int], names: list[Line], runs: list[Run]
) -> tuple[list[Line], list[Run]]:
    kept = {old: new for new, old in enumerate(sorted(set(range(len(names))) - withdrawn))}
    return [names[old] for old in kept], [
        (rules.ranking_of([kept[n] for n in rank if n in kept] for rank in ranking), weight)
        for ranking, weight in runs
    ]
