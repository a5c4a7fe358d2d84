"""A result as JSON, as text and as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from selftrust.apps.election.contest import APPROVAL, IRV, SCHULZE, STV
from selftrust.apps.election.outcome import Count, Result, Round, Votes
from selftrust.wording import cell_text

CSV_VERSION = 1
METHOD_NAMES = {IRV: "instant runoff", STV: "single transferable vote", SCHULZE: "Schulze"}


def to_json(result: Result) -> dict[str, Any]:
    head = {"ballots": result.ballots, "rejected": result.rejected}
    contests = [_contest_json(count) for count in result.counts]
    return head | (contests[0] if len(contests) == 1 else {"contests": contests})


def _contest_json(count: Count) -> dict[str, Any]:
    contest, rounds = count.contest, count.rounds
    names = contest.candidates

    def named(candidates: Iterable[int]) -> list[str]:
        return [names[each] for each in candidates]

    found: dict[str, Any] = {
        "contest": contest.name,
        "method": contest.method,
        "seats": contest.seats,
        "candidates": list(names),
        "ballots": count.ballots,
        "invalid": count.invalid,
        "winners": named(count.winners),
        "rounds": [{names[c]: _number(n) for c, n in each.totals.items()} for each in rounds],
    }
    if contest.method != APPROVAL and rounds:
        found["exhausted"] = [_number(each.exhausted or 0) for each in rounds]
    if contest.method in (IRV, STV):
        found["shared_ranks"] = contest.shared_ranks
        found["elected"] = [named(each.elected) for each in rounds]
        found["eliminated"] = [named(each.eliminated) for each in rounds]
    if count.quota is not None:
        found["quota"] = count.quota
    if count.pairwise is not None:
        found["pairwise"] = [list(row) for row in count.pairwise]
        best = count.condorcet_winner
        found["condorcet_winner"] = None if best is None else names[best]
    if rounds or count.pairwise is not None:
        found["ties"] = [{"round": n, "candidates": named(tied)} for n, tied in _ties(count)]
    return found


def _number(votes: Votes) -> int | float:
    """A float prints as the decimal that it came from, if that has at most 15 digits."""
    return int(votes) if votes.denominator == 1 else float(votes)


def _decimal(votes: Votes) -> Decimal:
    return Decimal(str(_number(votes)))


def figure(votes: Votes) -> str:
    return f"{_decimal(votes):,f}"


def _ties(count: Count) -> list[tuple[int | None, tuple[int, ...]]]:
    if count.tied:
        return [(None, count.tied)]
    return [(number, each.tied) for number, each in enumerate(count.rounds, 1) if each.tied]


def facts(count: Count) -> Iterator[tuple[str, list[str]]]:
    """What there is to say beside the table: each a label and its values."""
    contest = count.contest
    names = contest.candidates
    yield "Method", [METHOD_NAMES.get(contest.method, contest.method)]
    yield "Seats", [figure(contest.seats)]
    yield "Invalid ballots", [figure(count.invalid)]
    if count.quota is not None:
        yield "Quota", [figure(count.quota)]
    if count.pairwise is not None:
        best = count.condorcet_winner
        yield "Condorcet winner", ["none" if best is None else names[best]]
    figures = [each.totals.values() for each in count.rounds] or count.pairwise
    if figures and len(names) > contest.seats and not any(map(any, figures)):
        yield "Caution", ["no ballot counts for anyone, so the order of the candidates decided"]


def tie_facts(count: Count) -> Iterator[tuple[str, list[str]]]:
    names = count.contest.candidates
    for number, tied in _ties(count):
        yield f"Tie decided{f' in round {number}' if number else ''}", [names[c] for c in tied]


def table(count: Count) -> tuple[str, list[str], list[tuple[str, list[str]]]]:
    """A caption, the heads of the columns, and rows with their labels. There may be no rows."""
    names, rounds = count.contest.candidates, count.rounds
    if count.pairwise is not None:
        rows = [
            (f"{a + 1}. {names[a]}", ["" if a == b else figure(n) for b, n in enumerate(row)])
            for a, row in enumerate(count.pairwise)
        ]
        heads = [f"over {b + 1}" for b in range(len(names))]
        return "Ballots that rank one candidate over another", heads, rows
    if not rounds:
        return "Only the winner was opened.", [], []
    rows = [
        (name, [figure(each.totals[c]) if c in each.totals else "" for each in rounds])
        for c, name in enumerate(names)
    ]
    if any(each.exhausted for each in rounds):
        rows.append(("(for no candidate)", [figure(each.exhausted or 0) for each in rounds]))
    if len(rounds) == 1:
        return "Votes for each candidate", ["Votes"], rows
    return "Votes in each round", [f"Round {n + 1}" for n in range(len(rounds))], rows


def to_text(result: Result) -> str:
    lines = [f"Ballots: {result.ballots:,} cast, {result.rejected:,} rejected"]
    for count in result.counts:
        winners = [count.contest.candidates[each] for each in count.winners]
        lines += ["", count.contest.name]
        said = [("Elected", winners), *facts(count), *tie_facts(count)]
        lines += [f"{label}: {'; '.join(values)}" for label, values in said]
        caption, heads, rows = table(count)
        lines += ["", caption]
        # Names come last, where wide or right-to-left letters cannot move the figures.
        widths = [max(map(len, c)) for c in zip(heads, *(row for _, row in rows), strict=True)]
        for label, row in [("", heads), *rows] if rows else []:
            lines.append("  ".join([*map(str.rjust, row, widths), label]).rstrip())
    return "\n".join(lines)


def to_csv(result: Result) -> bytes:
    """A row for each figure. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    # All text is quoted, since a spreadsheet may also split at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    heads = "contest method round candidate over votes status winner format_version"
    writer.writerow(heads.split())
    for count in result.counts:
        for row in _csv_rows(count):
            cells = [count.contest.name, count.contest.method, *row, CSV_VERSION]
            writer.writerow([cell_text(c) if isinstance(c, str) else c for c in cells])
    return text.getvalue().encode("utf-8-sig")


def _csv_rows(count: Count) -> Iterator[Sequence[object]]:
    names = count.contest.candidates
    won = ["yes" if each in count.winners else "no" for each in range(len(names))]
    for number, each in enumerate(count.rounds, 1):
        for c, votes in each.totals.items():
            yield [number, names[c], "", _decimal(votes), status(each, c), won[c]]
        if each.exhausted is not None:
            yield [number, "", "", _decimal(each.exhausted), "exhausted", ""]
    if count.pairwise is not None and len(names) > 1:
        for a, row in enumerate(count.pairwise):
            yield from (
                ["", names[a], names[b], n, "", won[a]] for b, n in enumerate(row) if a != b
            )
    elif not count.rounds:
        yield from (["", name, "", "", "", won[c]] for c, name in enumerate(names))


def status(at: Round, candidate: int) -> str:
    if candidate in at.elected:
        return "elected"
    return "eliminated" if candidate in at.eliminated else ""
