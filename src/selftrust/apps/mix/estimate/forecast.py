"""Puts a calibration's figures together, as values that JSON can hold.

Each of three short lists is mixed and verified three times, and the medians give this model:

- CPU time is a line aN + b through the three sizes. A term is cheaper in a longer product of
  powers, so the verifiers' products are timed apart, at the calibration's lengths and at the
  planned one, and the line is corrected by the difference.
- On one machine, the time is the CPU time over the cores, or the longest path if that is longer.
- On separate hosts, it is a party's own CPU time and what it waits for, over its threads, plus
  the transfers. Among k parties it waits for k − 1 permutations, k − 2 proofs and one
  verification. The shufflers send one after another, and all send their factors at once.
- One thread does a fixed share of the verifier's work, and the rest is spread over all.
- Traffic and the record are exact, for messages that fill their rows, but for TLS and about 10 kB
  of short messages a party. The disk holds a workspace for each party, and the record.
"""

from collections.abc import Callable, Sequence
from typing import Any

from selftrust.apps.mix.estimate.calibration import Sample
from selftrust.apps.mix.estimate.line import Line
from selftrust.apps.mix.estimate.memory import party_memory, verifier_memory
from selftrust.apps.mix.estimate.plan import Plan
from selftrust.apps.mix.estimate.probes import Phases
from selftrust.apps.mix.estimate.times import Products, fit_cpu, verifier_wall, waiting
from selftrust.protocols.mixnet.bytetree import Codec


def forecast(
    plan: Plan,
    samples: Sequence[Sample],
    phases: Phases,
    term_cost: Callable[[int], float],
    *,
    cores: int,
    bandwidth: float | None,
) -> dict[str, Any]:
    """`bandwidth` is what each host can send, in bits a second. None stands for no limit."""
    rows, parties, threads = plan.rows, plan.parties, min(plan.threads or cores, cores)

    def size(name: str) -> int:
        return round(Line.fit((s.rows, getattr(s, name)) for s in samples).at(rows))

    def cpu(name: str, products: Products) -> Line:
        measured = [(s.rows, getattr(s, name).cpu_seconds) for s in samples]
        return fit_cpu(plan, measured, products, term_cost)

    mixing = cpu("mix", Products.of_parties(plan))
    verifying = cpu("verify", Products.of_verifier(plan))
    # In a real mix the senders encrypt, and the parties find the list made.
    encrypting = min(rows * phases.encrypt, mixing.at(rows))
    party_cpu = (mixing.at(rows) - encrypting) / parties
    longest_path = (party_cpu + rows * waiting(plan, phases)) / threads

    record, memory = size("record"), round(party_memory(plan, samples))
    workspace = record + rows * Codec(plan.group).element_size  # It also holds the generators.
    sent, sent_input = (parties - 1) * size("published"), (parties - 1) * size("input")
    # The shufflers send one after another, and the decryption factors all at once.
    factors = (parties - 1) * size("input") / 2
    transfer = 8 * (parties * (sent - factors) + factors) / bandwidth if bandwidth else 0.0
    return {
        "record_bytes": record,
        "hosts": {
            "wall_seconds": longest_path + transfer,
            "transfer_seconds": transfer,
            "cpu_seconds": parties * party_cpu,
            "party_memory_bytes": memory,
            "party_disk_bytes": workspace + record,
            "party_sent_bytes": sent,
            "sent_bytes": parties * sent,
        },
        "local": {
            "wall_seconds": max(mixing.at(rows) / cores, encrypting / threads + longest_path),
            "cpu_seconds": mixing.at(rows),
            "party_memory_bytes": memory,
            "disk_bytes": parties * workspace + record,
            "sent_bytes": parties * sent + sent_input,
        },
        "verifier": {
            "wall_seconds": verifier_wall(verifying.at(rows), threads),
            "cpu_seconds": verifying.at(rows),
            "memory_bytes": round(verifier_memory(plan, samples)),
        },
        "calibration": {
            "rows": [sample.rows for sample in samples],
            "cores": cores,
            "threads": threads,
            "mix_cpu_seconds": mixing._asdict(),
            "verify_cpu_seconds": verifying._asdict(),
        },
    }
