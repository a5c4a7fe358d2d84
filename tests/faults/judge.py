"""What may become of the honest parties of a run."""

from selftrust import CheatingDetected, PeerLost, SetupMismatch


def complaints(run, seen, change=None):
    """All that is wrong with a performance, in which only the sender of `change` has cheated."""
    found = [f"an error reached nobody: {text}" for text in seen.noise]
    honest = [party for party in seen.yielded if change is None or party != change.sender]
    for party in honest:
        yielded, right, error = (
            seen.yielded[party],
            run.results(party, change),
            seen.ends.get(party),
        )
        finished = party in seen.ends and error is None
        if yielded != (right if finished else right[: len(yielded)]):
            found.append(f"party {party} has a wrong value: {yielded!r:.300} for {right!r:.300}")
        if party not in seen.ends:
            found.append(f"party {party} hangs")
        elif party in seen.holding:
            found.append(f"party {party} has left a port or a connection open")
        if finished and run.is_planned:
            found.append(f"party {party} ended well in a run that must fail")
        planned = error and run.is_planned and run.is_planned(party, error)
        if error and not planned and (objection := _objection(error, change)):
            found.append(f"party {party} {objection}: {error}")
    return [*found, *run.aftermath(honest)]


def _objection(error, change):
    if change is None:
        return "failed although nobody cheated"
    if change.is_harmless:
        return "failed for one beat more or less"
    if error.type not in (CheatingDetected, SetupMismatch, PeerLost):
        return "ended with an error that is not about a peer"
    # Whom a party has lost may be honest, and a quoted report is the reporter's word.
    accuses = error.type is CheatingDetected or (
        error.type is SetupMismatch and not error.secondhand
    )
    if accuses and set(error.named) - {change.sender}:
        return "accuses an honest party"
    if error.type is PeerLost and not error.secondhand and not change.may_starve:
        return "waited for a time-out although all messages came"
    return None
