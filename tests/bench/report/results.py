"""Made-up campaigns in the shapes that a report has to show."""

import itertools
from datetime import UTC, datetime, timedelta

from selftrust.bench.model import Case, Outcome, Published, Revision
from selftrust.bench.records import CampaignRecord, CaseRecord, RunRecord
from tests.bench.samples import failure, noisy, success

START = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
HOSTILE = [
    "<script>document.title='ran'</script>",
    "\"'><img src=x onerror=document.title='ran'></svg></style>",
    r"$\frac{ or $5 url(#a) id=\"b\"",
    "_hidden &amp; {{ 7 * 7 }}",
    "乘法 умножение ضرب",
    "long" * 100,
]


def campaign(results, *, number=1, name="made-up", note="", finished=True):
    """The records of `results`, which maps each Case to its runs: Outcomes, or their seconds."""
    outcomes = {
        case: [run if isinstance(run, Outcome) else success(case.parties, run) for run in runs]
        for case, runs in results.items()
    }
    errors = [run.error for runs in outcomes.values() for run in runs]
    started = START + timedelta(days=number)
    ended = started + timedelta(minutes=20) if finished else None
    planned, succeeded = len(errors) + (0 if finished else 10), errors.count(None)
    record = CampaignRecord(
        number, name, note, "desk", started, ended, planned, succeeded, len(errors) - succeeded
    )
    return [
        CaseRecord(record, case, [RunRecord(n, n, run) for n, run in enumerate(runs, 1)])
        for case, runs in outcomes.items()
    ]


def revision(label, day):
    return Revision(
        label, f"{day * 7919 % 4096:03x}{day:04x}".ljust(40, "e"), START + timedelta(day)
    )


def security_grid():
    """Three axes of which two follow a third, as in the Orlandi paper's table 6."""
    results = {}
    levels = [(1, 2, 0.25), (8, 3, 0.25), (21, 5, 0.5)]
    for parties, count, (security, d, lam) in itertools.product(range(2, 10), (5, 10, 30), levels):
        seconds = parties * d * (1 + 10 / count) / 100
        case = Case(
            "random_triple",
            parties,
            options={"security": security, "paillier_bits": 1024},
            params={"count": count, "d": d, "lam": lam},
            title="Random triples",
            published=[Published("Somebody, table 6", seconds * 90, seconds * 9)],
        )
        results[case] = [
            success(parties, time * count, preprocessing=time * count * 0.9, operations=count)
            for time in noisy(seconds, seed=len(results))
        ]
    return results


def hostile():
    """Every text that a user chooses, in lines, bars, revisions and failures."""
    results = {}
    for day, text in enumerate(HOSTILE):
        runs = [success(2, day + 1, host=text, processor=text, figures={text: 3.0})]
        published = [Published(text, 2.0, metric=HOSTILE[2])]
        for size in (1, 2):
            params = {HOSTILE[2]: size, "kind": text}
            results[Case("f.py:f", 2, params=params, title="lines", published=published)] = runs
        results[Case("f.py:f", 2, params={"kind": text}, title="bars")] = runs
        results[Case("f.py:f", 2, revision(text, day), title="revisions")] = runs
        results[Case(text, 2, title=text, note=text)] = [failure(text, f"</pre>{text}")]
    return campaign(results, name=HOSTILE[0], note=HOSTILE[1])
