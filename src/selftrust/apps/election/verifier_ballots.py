"""The verifier weeds a record's ballots again, and demands the same two lists."""

from collections import Counter
from collections.abc import Callable, Mapping

from selftrust.apps.election.ballots import payload_size
from selftrust.apps.election.definition import Election
from selftrust.apps.election.record_ballots import Line, lines_of, parse_lines
from selftrust.apps.election.record_layout import CAST, REJECTED
from selftrust.apps.election.verifier_files import RecordFiles
from selftrust.apps.election.weeding import Box, weed
from selftrust.errors import VerificationError
from selftrust.protocols.clients.envelope import OVERHEAD
from selftrust.wording import counted

_LARGEST_REJECTED = 1 << 34


def check_box(
    files: RecordFiles, election: Election, progress: Callable[[str, float], object] | None
) -> Box:
    longest_line = 2 * (OVERHEAD + payload_size(election)) + 1024
    limits = {CAST: len(election.roll) * longest_line, REJECTED: _LARGEST_REJECTED}
    listed = {name: parse_lines(name, files.text(name, most)) for name, most in limits.items()}
    box = weed(election, [line.ballot for lines in listed.values() for line in lines], progress)
    if listed != (due := lines_of(box)):
        raise VerificationError(_first_difference(listed, due))
    if len(box.cast) < election.min_ballots:
        raise VerificationError(
            f"{CAST}: it has {counted(len(box.cast), 'ballot')}, but the election is not to be "
            f"counted with fewer than {election.min_ballots:,}"
        )
    return box


def _first_difference(listed: Mapping[str, list[Line]], due: Mapping[str, list[Line]]) -> str:
    """Both hold the same ballots. A wrong fate says more than the shift of lines that it causes."""
    unclaimed: dict[bytes, list[Line]] = {}
    for line in (*due[CAST], *due[REJECTED]):
        unclaimed.setdefault(line.ballot, []).append(line)
    taken: Counter[bytes] = Counter()
    for name, lines in listed.items():
        for number, line in enumerate(lines, 1):
            right = unclaimed[line.ballot][taken[line.ballot]]
            taken[line.ballot] += 1
            place = f"{name}: line {number:,}"
            if name == REJECTED and right.reason is None:
                return f"{place}: the ballot of {right.voter} is good, and must be cast"
            if line.reason != right.reason:
                return f"{place}: this ballot must be rejected with the reason {right.reason}"
            if line.voter != right.voter:
                return f"{place}: the voter of this ballot is {right.voter or 'not known'}"
            if line.code != right.code:
                return f"{place}: the tracking code of this ballot is {right.code}"
    name = CAST if listed[CAST] != due[CAST] else REJECTED
    pairs = enumerate(zip(listed[name], due[name], strict=True), 1)
    return f"{name}: line {next(n for n, (a, b) in pairs if a != b):,} is out of order"
