"""What each source would spend on a program's material, at one party."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from selftrust.commit import fischlin, slack
from selftrust.groups import get_group
from selftrust.launch.estimate.rates import Rates
from selftrust.launch.estimate.rehearsal import Request
from selftrust.options import Options
from selftrust.paillier._parameters import FLOODING_MARGIN
from selftrust.protocols.triples import distilled, generate, packed, packing, range_proof
from selftrust.protocols.triples.batching import Batching, even_parts
from selftrust.protocols.triples.draws import SEED_BITS
from selftrust.protocols.triples.plan import plan_batch
from selftrust.runtime.material import Needs
from selftrust.runtime.names import Name


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    """Of CPU, over all threads."""
    rounds: int = 0
    bytes_sent: int = 0
    """To all peers together."""
    triples: int = 0
    """Those that are made, with any surplus."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.seconds + other.seconds,
            self.rounds + other.rounds,
            self.bytes_sent + other.bytes_sent,
            self.triples + other.triples,
        )

    def __mul__(self, times: int) -> "Cost":
        return Cost(
            self.seconds * times, self.rounds * times, self.bytes_sent * times, self.triples * times
        )


class Steps:
    """The cost of one of each step. Rounds are counted apart, since steps share them."""

    def __init__(self, options: Options, peers: int, rates: Rates) -> None:
        group = get_group(options.group)
        self.options, self.peers, self.rates = options, peers, rates
        self.ciphertext_size = options.paillier_bits // 4
        self.ciphertext = self.sent(self.ciphertext_size)
        self.scalar = self.sent(group.scalar_size)
        self.round = self.sent(70) + Cost(rounds=1)
        self.keys = Cost(rates.key + peers * rates.table) + self.sent(
            options.paillier_bits * 3 // 8
        )
        self.commitment = Cost(rates.commit + peers * rates.check) + self.sent(group.element_size)
        self.opening = self.scalar + Cost(rates.check)
        self.product = (
            Cost(rates.encrypt + peers * (rates.multiply + rates.flood) + rates.decrypt)
            + self.ciphertext * 2
        )

    def sent(self, size: int) -> Cost:
        """So many bytes, to each peer."""
        return Cost(bytes_sent=size * self.peers)


def _distilled_batch(steps: Steps, count: int) -> Cost:
    plan, rates = plan_batch(count, steps.options.security), steps.rates
    test = (steps.product + steps.commitment * 3) * 2 + steps.opening * 3
    audit = Cost(steps.peers * (rates.flood + rates.encrypt)) + steps.sent(SEED_BITS // 8)
    triple = steps.commitment * (3 + 2 * plan.degree) + steps.opening + Cost(rates.power)
    if steps.options.random_share == "fpp":
        triple += (steps.commitment + steps.scalar * 4) * (3 * fischlin.REPETITIONS)
    call_slices, test_slices = (-(-n * plan.tests // generate.SLICE) for n in (2, 1))
    return (
        steps.keys
        + steps.round * (15 + 2 * call_slices + 4 * test_slices)
        + test * plan.tests
        + audit * (2 * plan.opened)
        + steps.opening * (2 * plan.kept)
        + triple * count
    )


def _packed_batch(steps: Steps, count: int) -> Cost:
    rates = steps.rates
    # Flooding takes time in proportion to its bits, and was timed at those of a distilled reply.
    a_bit = rates.flood / (packing.HONEST_BITS[-1] + packing.SHARE_BITS + FLOODING_MARGIN)
    wider_flood = Cost(steps.peers * (a_bit * packing.MASK_BITS[-1] - rates.flood))
    # A product in a fixed-base power stands for 6 bits, and one in the proof's check for 8 rows.
    subsets = Cost(steps.peers * a_bit * 6 * range_proof.ROWS / 8)
    row = Cost(rates.encrypt + steps.peers * a_bit * packing.PROVED_BITS[-1])
    proof = row * range_proof.ROWS + steps.sent(range_proof.proof_size(steps.ciphertext_size))
    triple = (
        steps.product
        + wider_flood
        + subsets
        + steps.commitment * packed.COMMITMENTS
        + steps.scalar
        + Cost(rates.check * 2)
    )
    # Two coins, the proof of the commitments and two checks take 14 scalars' worth in all.
    return steps.keys + steps.round * 13 + steps.scalar * 14 + proof + triple * count


def _other_material(steps: Steps, needs: Needs) -> Cost:
    """Random bits beyond their triples, and masks."""
    cost = Cost()
    for count in even_parts(needs.bits):
        cost += steps.round * 3 + (steps.opening * 2 + Cost(steps.rates.power)) * count
    for count in even_parts(needs.randoms):
        cost += steps.round + steps.commitment * count
    for count in (count for total in needs.masks.values() for count in even_parts(total)):
        proofs = (steps.commitment + steps.scalar * 3) * (slack.ROWS * -(-count // slack.BLOCK))
        cost += steps.round + steps.commitment * count + proofs
    return cost


@dataclass(frozen=True)
class Model:
    batching: Callable[[int], Batching]
    batch: Callable[[Steps, int], Cost]


MODELS = {
    "distilled": Model(distilled.batching, _distilled_batch),
    "packed": Model(packed.batching, _packed_batch),
}
"""By the name of the source."""


def possible_models(options: Options) -> dict[str, Model]:
    """Of the sources that work under the other options."""
    barred = "packed" if options.obstacle_to_packing() else None
    return {name: model for name, model in MODELS.items() if name != barred}


def forecast(model: Model, steps: Steps, requests: Sequence[Request]) -> Cost:
    """Replay the requests as the source would serve them, each runtime with its own surplus."""
    cost = Cost()
    stocks: dict[Name, tuple[Batching, int]] = {}
    for request in requests:
        batching, surplus = stocks.get(request.runtime) or (model.batching(steps.peers), 0)
        surplus -= request.triples
        if surplus < 0:
            sizes = batching.split(-surplus, request.foreseen, request.triples)
            for count, batches in Counter(sizes).items():
                cost += (model.batch(steps, count) + Cost(triples=count)) * batches
            if len(sizes) > 1:
                cost += steps.round  # Before the batches go their own ways.
            surplus += sum(sizes)
        stocks[request.runtime] = batching, surplus
        cost += _other_material(steps, request.short)
    return cost
