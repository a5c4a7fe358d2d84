"""PrefLib's orders (.soc, .soi, .toc, .toi), with today's header or the one before 2022."""

import re
from dataclasses import dataclass, field

from selftrust.apps.election.files import rules
from selftrust.apps.election.files.contents import FileContest, Run
from selftrust.apps.election.files.rules import Line, broken, whole_number
from selftrust.apps.tables.text import quoted
from selftrust.errors import InputError

KINDS = ("soc", "soi", "toc", "toi")
NAME_FIELD = re.compile(r"#\s*ALTERNATIVE NAME\s+([0-9]{1,9})\s*:(.*)", re.IGNORECASE)
_FIELD = re.compile(r"#([^:]*):(.*)")
_RANK = re.compile(r"\{([^{}]*)\}|([^{},]+)")
_ORDER = re.compile(r"(?:(?:\{[^{}]*\}|[^{},]+)(?:,|\Z))*")


@dataclass
class _Header:
    names: dict[str, Line] = field(default_factory=dict)
    """By the number that the orders use, which starts at 0 in a few files."""
    voters: tuple[int, int] | None = None
    """The line that says how many there are, and the number."""
    title: Line = (1, "")
    kind: str = ""

    def add_name(self, line: int, number: str, name: str) -> None:
        key = str(whole_number(line, number, "a candidate's number"))
        if key in self.names:
            raise broken(line, f"candidate {key} already has a name, on line {self.names[key][0]}")
        self.names[key] = (line, name)
        rules.check_candidate_count(line, len(self.names))

    def claim(self, line: int, text: str) -> None:
        voters = whole_number(line, text, "the number of voters")
        self.voters = (line, rules.check_ballot_count(line, voters))


def read_preflib(text: str, kind: str, notes: list[str]) -> FileContest:
    """`kind` is the suffix, which counts where the header does not give the data type."""
    lines = list(rules.filled_lines(text))
    body = [line for line in lines if not line[1].startswith("#")]
    if body and ":" not in body[0][1] and body[0][1].isdigit():
        header, body = _old_header(body)
    else:
        header = _new_header([line for line in lines if line[1].startswith("#")])
    positions = {number: position for position, number in enumerate(header.names)}
    weights = rules.Weights()
    runs: list[Run] = []
    for line, content in body:
        count, *order = re.split("[:,]" if ":" not in content else ":", content, maxsplit=1)
        if not order:
            raise broken(line, f"{quoted(content)} is not a count and an order, as in 12: 3,1,2")
        weight = weights.add(line, count.strip())
        ranking = rules.ranking_of(_ranks(line, order[0], positions))
        if weight:
            runs.append((ranking, weight))
    if header.voters and header.voters[1] != weights.total:
        raise broken(
            header.voters[0],
            f"the header says {header.voters[1]:,} voters, but the orders, which end on line "
            f"{lines[-1][0]}, add up to {weights.total:,}; get the whole file, or mend the number",
        )
    return FileContest(
        rules.clean_name(*header.title, notes),
        rules.distinct_names(header.names.values(), notes),
        runs,
        complete=(header.kind or kind) in ("soc", "toc"),
    )


def _ranks(line: int, order: str, positions: dict[str, int]) -> list[list[int]]:
    order = ",".join(part.strip() for part in order.split(",")).rstrip(",")
    if not _ORDER.fullmatch(order):
        raise broken(line, f"{quoted(order)} is not an order such as 3,{{1,4}},2")
    ranks = ((shared or single).strip() for shared, single in _RANK.findall(order))
    return [
        [rules.candidate_at(line, number, positions) for number in rank.split(",")]
        for rank in ranks
        if rank
    ]


def _new_header(lines: list[Line]) -> _Header:
    header = _Header()
    size = None
    for line, content in lines:
        if named := NAME_FIELD.fullmatch(content):
            header.add_name(line, named[1], named[2])
        elif match := _FIELD.fullmatch(content):
            key, value = match[1].strip().upper(), match[2].strip()
            if key == "TITLE":
                header.title = (line, value)
            elif key == "NUMBER VOTERS":
                header.claim(line, value)
            elif key == "NUMBER ALTERNATIVES":
                size = (line, _size(line, value))
            elif key == "DATA TYPE":
                header.kind = value.lower()
                if value and header.kind not in KINDS:
                    problem = f"the data type {quoted(value)} is none of {', '.join(KINDS)}"
                    raise broken(line, problem)
    if size and not header.names:
        header.names = {str(number): (size[0], "") for number in range(1, size[1] + 1)}
    if size and size[1] != len(header.names):
        problem = f"the header says {size[1]} candidates, but names {len(header.names)}"
        raise broken(size[0], problem)
    if not header.names:
        raise InputError("line 1: no candidate is named, as in # ALTERNATIVE NAME 1: Ann")
    header.names = dict(sorted(header.names.items(), key=lambda item: int(item[0])))
    return header


def _old_header(lines: list[Line]) -> tuple[_Header, list[Line]]:
    """The number of candidates, a line for each, and then "voters, sum of counts, orders"."""
    header = _Header()
    size = _size(*lines[0])
    if len(lines) < size + 2:
        raise broken(lines[-1][0], f"the file ends within its header of {size} candidates")
    for line, content in lines[1 : size + 1]:
        number, _, name = content.partition(",")
        header.add_name(line, number, name)
    line, content = lines[size + 1]
    if len(counts := content.split(",")) != 3:
        raise broken(line, "the numbers of voters, votes and orders belong here, as in 90,90,12")
    rules.check_ballot_count(line, whole_number(line, counts[0], "the number of voters"))
    header.claim(line, counts[1])
    return header, lines[size + 2 :]


def _size(line: int, text: str) -> int:
    return rules.check_candidate_count(line, whole_number(line, text, "the number of candidates"))
