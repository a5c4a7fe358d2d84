"""What `selftrust verify` says of an election."""

import json
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any

import click

from selftrust.apps.election import report
from selftrust.apps.election.ballots import read_code
from selftrust.apps.election.definition import MIXED
from selftrust.apps.election.verifier import verify_election
from selftrust.apps.election.verifier.verified import Verified
from selftrust.apps.election.weeding import REASONS
from selftrust.cli.display import Display
from selftrust.cli.election.deployment import explain_rejected
from selftrust.errors import VerificationError
from selftrust.tasks import Workers


def show_election(
    folder: Path,
    expect: str | None,
    code: str | None,
    allow_weak: bool,
    as_json: bool,
    cluster: AbstractContextManager[Workers | None],
) -> None:
    if code is not None:
        read_code(code)  # A slip of the hand should not wait for all the proofs.
    with cluster as workers, closing(Display(0)) as display:
        found = verify_election(
            folder,
            expect=expect,
            allow_weak=allow_weak,
            progress=display.progress,
            in_memory=False,
            workers=workers,
        )
    for warning in found.warnings:
        click.echo(f"Warning: {warning}.", err=True)
    facts = _facts(found)
    if code is not None:
        line = found.find(code)
        # The code leaves out the signature, so trustees could spoil that to drop a ballot.
        if line is None or line.reason == "signature":
            holder = "no ballot in it" if line is None else "only a copy with a false signature"
            raise VerificationError(
                f"the record is valid, but {holder} has this tracking code\n"
                "Check the code. If it is right, your receipts show who left the ballot out."
            )
        facts["ballot"] = {
            "code": line.code,
            "voter": line.voter,
            "cast": line.reason is None,
            "reason": line.reason,
        }
    click.echo(json.dumps(facts, indent=2) if as_json else _text(found, facts.get("ballot")))
    if not as_json:
        explain_rejected(found.result.rejected)


def _facts(found: Verified) -> dict[str, Any]:
    election = found.election
    return {
        "format": "selftrust-verification",
        "version": 1,
        "type": "election",
        "name": election.name,
        "fingerprint": election.fingerprint,
        "tally": election.tally,
        "group": election.key.group.name,
        "voters": len(election.roll),
        "trustees": [card.name for card in election.roster.cards],
        "threshold": election.threshold,
        "counted_by": list(found.signers),
        "box": found.box.digest.hex(),
        "signed_only": list(found.signed_only),
        "warnings": list(found.warnings),
        "result": report.to_json(found.result),
    }


def _text(found: Verified, ballot: dict[str, Any] | None) -> str:
    election, box = found.election, found.box
    signers = (f"{number} ({election.roster.card(number).name})" for number in found.signers)
    proved = "mixed, decrypted and counted again"
    if election.tally != MIXED:
        proved = "secret; the sums are proved, and were counted again"
    if found.signed_only:
        proved = "secret; an instant runoff rests on the trustees' signatures"
    lines = {
        "election": election.name,
        "fingerprint": election.fingerprint,
        "voters": f"{len(election.roll):,}",
        "ballots": f"{len(box.cast):,} cast, {len(box.rejected):,} rejected",
        "trustees": f"{len(election.roster)}, with the threshold {election.threshold}",
        "counted by": ", ".join(signers),
        "tally": proved,
    }
    parts = [
        "\n".join(["The record is valid.", *(f"  {k:<14}{v}" for k, v in lines.items())]),
        report.to_text(found.result).rstrip("\n"),
    ]
    if ballot is not None:
        whose = f" of {ballot['voter']}" if ballot["voter"] else ""
        fate = "was cast and counted"
        if reason := ballot["reason"]:
            fate = f"was not counted ({reason}): {REASONS[reason]}"
        parts.append(f"The ballot {ballot['code']}{whose} {fate}.")
    return "\n\n".join(parts)
