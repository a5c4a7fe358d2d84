"""The page of results: one file, with no scripts and no requests.

The verifier renders it again and compares, so any change to its bytes needs a new `GENERATOR`,
and the verifier must go on rendering the old one.
"""

from collections.abc import Iterable, Iterator
from html import escape

from selftrust.apps.election import report
from selftrust.apps.election.contest import IRV
from selftrust.apps.election.definition import MIXED, WINNER, Election
from selftrust.apps.election.outcome import Count, Result

GENERATOR = "selftrust-results/1"

# Beyond these, the ties and the middle rounds are folded away, or they would bury the rest.
_MOST_TIES, _MOST_ROUNDS, _LAST_ROUNDS = 3, 12, 5

_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:62rem;
margin:0 auto;padding:1rem;overflow-wrap:anywhere}
h2{margin-top:2rem;border-bottom:1px solid #c8ced6}
.won{font-size:1.25rem;padding:.6rem 1rem;background:#e8f3ec;border-left:4px solid #1c7548}
.rounds{display:grid;gap:1rem 2rem;grid-template-columns:repeat(auto-fit,minmax(15rem,1fr))}
.rounds>details,.rounds:has(>details)>:first-child{grid-column:1/-1}
summary{cursor:pointer}kbd{display:inline-block}caption{max-width:90vw}
figure{margin:0;break-inside:avoid}figcaption,caption{font-weight:600;text-align:left}
.bar{display:flex;justify-content:space-between;gap:.6rem;font-size:.875rem;margin-top:.3rem}
.bar>span:last-child,td,thead th{white-space:nowrap}
svg{display:block;width:100%;height:10px}rect{fill:#4a6fa5}line{stroke:#000;stroke-width:2}
.track{fill:#eceff3}.elected{fill:#1c7548}.eliminated{fill:#b4532a}
.scroll{overflow-x:auto;margin-top:1.5rem}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.25rem .6rem;border-bottom:1px solid #dde1e6;text-align:right}
tr>:first-child{text-align:left;min-width:min(16rem,45vw);position:sticky;left:0;background:#fff}
tbody th{font-weight:400}
@media print{body{font-size:10pt}.scroll{overflow:visible}table{font-size:7pt}
th,td{padding:.1rem .2rem}td,thead th{white-space:normal}tr>:first-child{min-width:9rem}}
"""


def render(election: Election, result: Result) -> bytes:
    alone = [count.contest.name for count in result.counts] == [election.name]
    replaced = " A ballot is also rejected if its voter has voted again." if result.rejected else ""
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta name="generator" content="{GENERATOR}">',
        '<meta http-equiv="Content-Security-Policy"'
        " content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        f"<title>Results: {escape(election.name)}</title>",
        f"<style>{_STYLE}</style>\n</head>\n<body>\n<main>",
        f"<h1>{_names([election.name])}</h1>",
        f"<p>Ballots: {result.ballots:,} cast, {result.rejected:,} rejected.{replaced}</p>",
        *(line for count in result.counts for line in _contest(count, alone)),
        f"<h2>What this count reveals</h2>\n<p>{_revealed(election)}</p>",
        "<h2>How to check it</h2>",
        f"<p>The election's fingerprint is <code>{election.fingerprint}</code>.</p>",
        "<p>Compare it with the one that was announced before the vote. Then, in the folder of"
        " the record, run <kbd>selftrust verify . --expect FINGERPRINT</kbd> with it in place"
        " of the last word. Add <kbd>--code</kbd> and your tracking code to see what became of"
        " your ballot.</p>",
        "</main>\n</body>\n</html>\n",
    ]
    return "\n".join(lines).encode()


def _names(names: Iterable[str]) -> str:
    """Isolated, so that one written from right to left does not reorder its neighbours."""
    return "; ".join(f"<bdi>{escape(name)}</bdi>" for name in names)


def _items(facts: Iterable[tuple[str, list[str]]]) -> list[str]:
    return [f"<li>{label}: {_names(values)}</li>" for label, values in facts]


def _contest(count: Count, alone: bool) -> Iterator[str]:
    """`alone` says that the page's title is the contest's name already."""
    winners = _names(count.contest.candidates[each] for each in count.winners)
    yield f"<section>\n<h2>{'Result' if alone else _names([count.contest.name])}</h2>"
    yield f'<p class="won">Elected: <strong>{winners}</strong></p>\n<ul>'
    yield from _items(report.facts(count))
    ties = _items(report.tie_facts(count))
    if len(ties) > _MOST_TIES:
        yield f"</ul>\n<details><summary>Ties were decided in {len(ties)} rounds</summary><ul>"
    yield from ties
    yield "</ul></details>" if len(ties) > _MOST_TIES else "</ul>"
    if ties:
        yield (
            "<p>A tie goes by the latest earlier round in which the candidates differ, if any,"
            " and otherwise to the one who is listed first.</p>"
        )
    if count.rounds:
        yield from _chart(count)
    caption, heads, rows = report.table(count)
    if rows:
        yield f'<div class="scroll" tabindex="0"><table>\n<caption>{caption}</caption>'
        cells = "".join(f'<th scope="col">{head}</th>' for head in ["Candidate", *heads])
        yield f"<thead><tr>{cells}</tr></thead>\n<tbody>"
        for label, row in rows:
            cells = "".join(f"<td>{cell}</td>" for cell in row)
            yield f'<tr><th scope="row">{_names([label])}</th>{cells}</tr>'
        yield "</tbody></table></div>"
    else:
        yield f"<p>{caption}</p>"
    yield "</section>"


def _chart(count: Count) -> Iterator[str]:
    """Bars on one scale. Their labels are outside the drawings, where long names can wrap."""
    most = max(count.quota or 1, *(n for each in count.rounds for n in each.totals.values()))
    mark = ""
    if count.quota:
        x = 100 * count.quota / float(most)
        mark = f'<line x1="{x:.2f}%" x2="{x:.2f}%" y2="10"/>'
        yield "<p>The line across each bar marks the quota.</p>"
    yield '<div class="rounds">'
    last_folded = len(count.rounds) - _LAST_ROUNDS if len(count.rounds) > _MOST_ROUNDS else 0
    for number, each in enumerate(count.rounds, 1):
        if last_folded and number == 2:
            yield f'<details><summary>Rounds 2 to {last_folded}</summary><div class="rounds">'
        title = f"Round {number}" if len(count.rounds) > 1 else "Votes"
        yield f"<figure><figcaption>{title}</figcaption>"
        for candidate, votes in sorted(each.totals.items(), key=lambda item: -item[1]):
            status = report.status(each, candidate)
            name = _names([count.contest.candidates[candidate]])
            yield (
                f'<div class="bar"><span>{name}{status and f" <em>({status})</em>"}</span>'
                f'<span>{report.figure(votes)}</span></div><svg aria-hidden="true">'
                f'<rect class="track" width="100%" height="10"/><rect class="{status}"'
                f' width="{float(100 * votes / most):.2f}%" height="10"/>{mark}</svg>'
            )
        yield "</figure></div></details>" if number == last_folded else "</figure>"
    yield "</div>"


def _revealed(election: Election) -> str:
    if election.tally == MIXED:
        return (
            "The ballots were shuffled and then decrypted. The record shows every ballot, but not"
            " whose it is, though an unusual ballot can be recognised. Anyone can check each step."
        )
    said = "No single ballot was opened."
    methods = {contest.method for contest in election.contests}
    if methods != {IRV}:
        said += " Sums over all ballots were decrypted, with proofs that anyone can check."
    if IRV in methods:
        opened = "the winner" if election.reveal == WINNER else "each round's totals"
        said += (
            f" An instant runoff opened only {opened}. Outsiders cannot count it again:"
            " its result rests on the trustees' signatures."
        )
    return said
