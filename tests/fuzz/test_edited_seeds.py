"""More of what fuzzing has found, as edits of the targets' seeds.

Each is of a kind that once ended in an untyped error, or was taken in.
"""

import re

import pytest

from selftrust.errors import CheatingDetected, InputError, PeerLost, UsageError
from tests.fuzz.catalogue import TARGETS

UNREADABLE = PeerLost, "cannot be read"
GARBLED = PeerLost, "something else on it writes"
ABRUPT = PeerLost, "party 1 ended abruptly"
DAMAGED = InputError, r"a row of selftrust_bench_\w+ is damaged"
PASSED_OVER = type(None), ""
DEEP = b"[" * 5000

# The case, a pattern, what takes the place of its first match, and the outcome.
EDITS = {
    "mix_task_results": [
        (0, rb"(?s).$", b"", UNREADABLE),
        (0, rb"(?s)^.", b"\7", UNREADABLE),
        (1, rb"}$", b"", UNREADABLE),
        (1, rb'"product": "\w+"', b'"product": ""', UNREADABLE),
        (1, rb'\[\["[^"]+"', b'[["absent"', UNREADABLE),
        (1, rb"\d+\]", b"1.5]", UNREADABLE),
    ],
    "ballot_task_results": [
        (0, rb"^", DEEP, UNREADABLE),
        (0, rb"\[null, ", b"[", UNREADABLE),
        (0, rb"\[null(.*?)\[\[", rb'["proof", null\1[null, [', UNREADABLE),
        (0, rb'\[\["[^]]+\]', b"[null", UNREADABLE),
        (0, rb'\w\w", "(\w+)"\]$', rb'", "\1"]', UNREADABLE),
        (0, rb'"\]$', b'x"]', UNREADABLE),
    ],
    "worker_answers": [
        (0, rb'"worker"', b'"w"', UNREADABLE),
        (0, rb'"done"', b"1", UNREADABLE),
    ],
    "party_reports": [
        (0, rb"^", DEEP + b"\n", PASSED_OVER),
        (0, rb'\["party 2"\]', b"[2]", PASSED_OVER),
        (0, rb"0\.5", b"NaN", PASSED_OVER),
        (0, rb'{"result": 1}', b'{"fault": {"status": 0, "text": "", "rank": []}}', ABRUPT),
        (0, rb'{"result": 1}', b'{"fault": {"status": 3, "text": 1, "rank": 1}}', ABRUPT),
    ],
    "party_results": [
        (0, rb'"price"', b'"cost"', UNREADABLE),
        (1, rb"\[{.*}\]", b"[]", UNREADABLE),
        (1, rb'"certificate": "', '"certificate": "é'.encode(), UNREADABLE),
        (1, rb'\["buy"\]', b"[]", UNREADABLE),
        (1, rb"bidder-1", b"nobody", (CheatingDetected, "a winner has not bid")),
        (2, rb': "', b': "x', UNREADABLE),
        (3, rb'"ballots"', b'"b"', (CheatingDetected, "left out a ballot")),
        (4, rb"\[1, 2\]", b"[]", UNREADABLE),
        (4, rb"mixing", b"mix", UNREADABLE),
    ],
    "helper_output": [
        (0, rb"^", b"A start-up file prints this.\n", PASSED_OVER),
        (0, rb"1\]}\n$", b"", PASSED_OVER),
        (2, rb"^", b"A start-up file prints this.\n", PASSED_OVER),
    ],
    "agent_messages": [
        (0, rb'"libc"', b'"c"', GARBLED),
        (0, rb"2\.36", b"2", UNREADABLE),
        (0, rb"2\.36", b"2.4000000000", UNREADABLE),
        (0, rb'"hello"', b'"done", "problem": null', GARBLED),
        (1, rb"library", b"other", PASSED_OVER),
        (3, rb'"output"', b'"o"', GARBLED),
        (3, rb'"ended", "party": 2', b'"ended", "party": 1', GARBLED),
    ],
    "worker_reports": [
        (0, rb', "c"', b"", UNREADABLE),
        (0, rb"1\.5}", b'"large"}', UNREADABLE),
        (0, rb'"operations": 1', b'"operations": 0', UNREADABLE),
        (0, rb'"rounds": 4', b'"rounds": 1' + b"0" * 400, UNREADABLE),
        (1, rb'"Traceback"', b"[]", UNREADABLE),
        (1, rb"^", DEEP, UNREADABLE),
    ],
    "agent_archives": [
        (0, rb"(?s).{40}$", b"", (PeerLost, "ended before")),
        (1, rb"(?<=1)a/b", b"a/x", (PeerLost, "a link to no file")),
    ],
    "recoded_tables": [
        (0, rb"cp", b"cp\0", (UsageError, "there is no encoding")),
        (0, rb"cp1251", b"utf\x1b8", (UsageError, "there is no encoding")),
    ],
    "result_databases": [
        (0, rb'{"checks"', b'{ checks"', DAMAGED),
        (1, rb"2026-12", b"2026-13", DAMAGED),
        (2, rb'"campaign_id": 1', b'"campaign_id": 7', DAMAGED),
        (2, rb'"against": "count"', b'"against": "checks"', DAMAGED),
        (2, rb'"source"', b'"origin"', DAMAGED),
        (3, rb'\["n1", "n2"\]', b"2", DAMAGED),
        (4, rb'"operations": 1', b'"operations": 0', DAMAGED),
        (4, rb'"timed_rounds": 4', b'"timed_rounds": "four"', DAMAGED),
        (4, rb"2\.5}", b"[]}", DAMAGED),
    ],
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.services] * (not TARGETS[n].is_quick)) for n in EDITS],
)
def test_edits(name, tmp_path):
    prepared = TARGETS[name].prepare(tmp_path)
    for case, pattern, replacement, (kind, words) in EDITS[name]:
        data, edits = re.subn(pattern, replacement, prepared.seeds[case], count=1)
        assert edits, pattern
        error = prepared.judge(bytes([case]) + data)
        assert type(error) is kind, (pattern, error)
        assert re.search(words, str(error)), (pattern, error)
