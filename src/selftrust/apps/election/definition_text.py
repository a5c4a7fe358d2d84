"""A definition in people's words: the file of its contests, its summary, and its weak points."""

from pathlib import Path

from selftrust.apps.deployment.words import aligned, server_rows, time_text
from selftrust.apps.election.contest import IRV, STV, Contest
from selftrust.apps.election.definition import MIXED, WINNER, Election, read_contests
from selftrust.errors import InputError
from selftrust.net.documents import located, parse_toml, read_text, refuse_other_keys
from selftrust.protocols.mixnet import info
from selftrust.wording import counted

_LARGEST_CONTESTS = 1 << 25


def load_contests(path: Path) -> list[Contest]:
    """From a TOML file with a table [[contest]] for each, as in a definition."""
    text = read_text(path, _LARGEST_CONTESTS)
    with located(path):
        try:
            table = parse_toml(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"this is not TOML: {error}") from None
        refuse_other_keys(table, ["contest"])
        return read_contests(table.get("contest"))


def weaknesses(election: Election) -> list[str]:
    """The ways in which the definition gives up security that a voter would take for granted."""
    parameters = info.make_parameters(election.key.group, sid="draft", parties=1, threshold=1)
    found = [f"the group is weak: {each}" for each in info.weaknesses(parameters)]
    return [*found, *(election.options.weaknesses() if election.on_shares else ())]


def threshold_warnings(election: Election) -> list[str]:
    if election.threshold == 1:
        return ["the threshold is 1, so each trustee alone can read every ballot"]
    if 2 * election.threshold <= len(election.roster):
        return [
            "the threshold is no majority, so two groups of trustees could each count a list of "
            "their own, and the difference could expose a vote"
        ]
    return []


def summary(election: Election) -> str:
    rows = {"Election": election.name}
    for number, contest in enumerate(election.contests, 1):
        names = [f"{n:>3}  {name}" for n, name in enumerate(contest.candidates, 1)]
        rows[f"Contest {number}"] = "\n".join([f"{contest.name} ({_rules(contest)})", *names])
    rows["Tally"] = _tally(election)
    if election.on_shares:
        rows["Triples"] = election.options.preprocessing
    for label, moment in (("Opens", election.opens), ("Closes", election.closes)):
        if moment is not None:
            rows[label] = time_text(moment)
    rows["Voters"] = f"{len(election.roll):,}; no count with fewer than {election.min_ballots:,}"
    rows["Key"] = (
        f"{election.threshold} of {len(election.roster)} trustees, purpose {election.purpose}, "
        f"{election.key.group.name}, SHA-256 {election.key.sha256}"
    )
    rows |= server_rows("Trustee", election.roster, election.addresses)
    return aligned(rows | {"Fingerprint": election.fingerprint})


def _rules(contest: Contest) -> str:
    rules = [contest.method, counted(contest.seats, "seat")]
    if contest.method in (IRV, STV):
        rules.append(f"shared ranks: {contest.shared_ranks}")
    if contest.max_marks is not None:
        rules.append(f"at most {counted(contest.max_marks, 'mark')}")
    return ", ".join(rules)


def _tally(election: Election) -> str:
    if election.tally == MIXED:
        return "mixed; every ballot is published, without its voter"
    opened = "a runoff's winner, and other totals," if election.reveal == WINNER else "totals"
    return f"secret; only {opened} are opened"
