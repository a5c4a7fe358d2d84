"""Where in the code each figure of docs/limits.md comes from.

A row is known by the start of its first cell. Each of its figures, in order, is a constant's name,
several names that must agree, or a function. `NOT_FOR_USERS` has the rest that look like limits.
"""

import csv
import math
from functools import partial

from selftrust import memory, options
from selftrust.apps.mix import checks
from selftrust.blobs import files
from selftrust.clients import Limits
from selftrust.errors import BoundError
from selftrust.groups import get_group
from selftrust.protocols.integers import division, masking
from selftrust.protocols.mixnet import info
from selftrust.protocols.outsource.parameters import Parameters
from selftrust.protocols.store import inventory


class Derived:
    """A figure that follows from a constant."""

    def __init__(self, name, rule):
        self.name, self.rule = name, rule


def in_groups(width, spare=0):
    return [lambda n=n: width(get_group(n)) - 1 - spare for n in ("ristretto255", "P-256")]


def noise(bits, kind):
    """The greatest power of two that is accepted."""
    parameters = Parameters.with_bits(bits)
    for power in reversed(range(256)):
        try:
            parameters.check_noise(**{kind: 2**power})
        except BoundError:
            continue
        return 2**power
    return 0


def weak(what):
    return Derived("protocols.mixnet.info.WEAK_BELOW", lambda bits: bits[what])


ROWS = {
    "A table, a file of bids": [lambda: memory.usable_memory() // memory.most_held()],
    "A server's journal": ["memory._COPIES"],
    "An array of secrets": ["runtime.shapes._ELEMENT_SIZE"],
    "A shuffle in": [lambda: checks._INDEX_SIZE + get_group("P-256").scalar_size],
    "`election run`": [],
    "Verifying rejected": ["apps.election.verifier.ballots._REJECTED_COST"],
    "Verifying a line": ["apps.election.verifier.files.EXPANSION"],
    "Zero bytes": [lambda: len(files.HOLE)],
    "A line of a table": ["protocols.mixnet.formats.text.LONGEST_LINE"],
    "A key, card": ["net.documents._LARGEST_FILE"],
    "A roll, a definition": [
        "protocols.clients.roll._LARGEST_FILE apps.deployment.settings.LARGEST_DEFINITION"
        " apps.outsource.client_state._LARGEST_FILE"
    ],
    "A file of contests": ["apps.election.definition_text._LARGEST_CONTESTS"],
    "A program": ["launch.source._LARGEST"],
    "TOML": ["net.documents._DEEPEST", "net.documents._MOST_BITS"],
    "The name of a party": ["net.card._LONGEST_NAME apps.election.files.rules.LONGEST_NAME"],
    "A host's name": ["net.address._LONGEST_NAME"],
    "The scrypt cost": [Derived("net.sealing._HIGHEST_COST", lambda cost: 2**cost)],
    "The header's place": ["apps.tables.header._SAMPLE_ROWS", "apps.tables.header._SAMPLE_SIZE"],
    "A cell": [csv.field_size_limit],
    "Cells that short": ["apps.tables.body.MOST_MISSING_CELLS"],
    "A number": ["apps.tables.numbers._LONGEST"],
    "A price": ["apps.auction.terms.MAX_PRICE_BITS", "apps.auction.terms.MAX_QUANTITY_BITS"],
    "An auction's decimals": ["apps.auction.definition.MAX_DECIMALS"],
    "A bid on standard": ["cli.auction.bid._LONGEST_INPUT"],
    "Ballots in a file": ["protocols.clients.roll.MAX_CLIENTS"],
    "Lines in a ballot": ["apps.election.files.rules.MOST_LINES"],
    "A weight, count": ["apps.election.files.rules._MOST_DIGITS"],
    "Candidates": ["apps.election.contest.MAX_CANDIDATES"],
    "Contests": ["apps.election.definition.MAX_CONTESTS"],
    "Bits in a ballot": [
        "apps.election.secret.layout.MAX_WIDTH",
        Derived(
            "apps.election.secret.layout.MAX_WIDTH", lambda w: (1 + math.isqrt(4 * w + 1)) // 2
        ),
    ],
    "A voter's counter": ["apps.election.ballots.MAX_COUNTER"],
    "Ballots that a trustee": ["apps.election.closing.MOST_EACH"],
    "Choices on standard": ["cli.election.vote._LONGEST_INPUT"],
    "A record's signatures": [
        "apps.election.verifier.steps._SMALL_FILE",
        "apps.election.verifier.ballots._LARGEST_REJECTED",
    ],
    "Parties": ["options.MIN_PARTIES", "options.MAX_PARTIES"],
    "`--threads`": [lambda: options._RANGES["threads"][1]],
    "`--security`": [lambda: options._RANGES["security"][1]],
    "`--paillier-bits`": ["paillier._parameters.MIN_BITS", "paillier._parameters.MAX_BITS"],
    "Each amount": ["cli.preprocess._MOST"],
    "An array's axes": ["runtime.shapes.MAX_AXES"],
    "A `SecureInt`": ["protocols.integers.bounds.MAX_BITS"],
    "A compared difference": in_groups(masking.widest),
    "A divisor": in_groups(masking.widest, division._ROOM),
    "A value that is compared": in_groups(masking.widest_with_slack),
    "`fraction_bits`": ["protocols.fixed.limits.MAX_FRACTION_BITS"],
    "A public `Decimal`": ["protocols.fixed.constants._FARTHEST_EXPONENT"],
    "A broadcast of bytes": ["broadcast.crusader.MAX_BROADCAST"],
    "A JSON-like": ["broadcast.values.MAX_JSON", "broadcast.values.MAX_NESTING"],
    "A store's batches": [
        Derived("protocols.store.inventory.MAX_OFFER", lambda size: size // inventory.SPAN_SIZE),
        "protocols.store.inventory.MAX_OFFER",
    ],
    "A message": ["net.frames.MAX_MESSAGE"],
    "Messages held": ["net.frames.WINDOW", "net.frames.OVERHEAD"],
    "Receives outstanding": ["net.frames.MAX_RECEIVES"],
    "A notice's text": ["net.frames.MAX_NOTICE_TEXT"],
    "Incoming connections": ["net.switchboard.MAX_CALLERS", "net.connection.SETUP_TIME"],
    "The `--timeout`": ["net.hello._LONGEST_TIMEOUT"],
    "A roll, or an event": ["protocols.clients.roll.MAX_CLIENTS"],
    "The default `capacity`": [
        "protocols.clients.event.OPEN_CLIENTS",
        "protocols.clients.event.OPEN_BITS",
    ],
    "A client's input": ["protocols.clients.event.MAX_BITS", "protocols.clients.event.MAX_WIDTH"],
    "A submission": [],
    "A request's headers": ["clients.https.exchange._LONGEST_HEAD"],
    "`rate`": [lambda: Limits().rate, lambda: Limits().burst],
    "`connections_each`": [lambda: Limits().connections_each],
    "`connections`": [lambda: Limits().connections],
    "`seconds`": [lambda: Limits().seconds, "clients.https.limits._SLOWEST_LINE"],
    "Addresses whose": ["clients.https.limits._REMEMBERED"],
    "A server's answer": ["clients.https.request.LARGEST_ANSWER"],
    "Rows, or a record": ["protocols.mixnet.info.LARGEST_COUNT cli.mix.estimate._MOST_ROWS"],
    "`--width`": [Derived("cli.mix.options.WIDTHS", lambda widths: widths.max)],
    "Parties in a record": [lambda: info._RANGES["parties"][1]],
    "Challenges and": [lambda: min(info._RANGES[k][1] for k in ("challenge_bits", "batch_bits"))],
    "Statistical padding": [lambda: info._RANGES["padding_bits"][1]],
    "A modular group's": ["groups.modular_checks.MAX_BITS"],
    "Weak parameters": [weak("exponent"), weak("order"), weak("modulus")],
    "The info file": ["protocols.mixnet.info.LARGEST_INFO"],
    "A public key's file": ["protocols.mixnet.formats.keys._LARGEST_FILE"],
    "A byte tree in JSON": ["protocols.mixnet.formats.trees.DEEPEST"],
    "A file of a stored": [Derived("protocols.mixnet.bytetree.LONGEST_LEAF", lambda n: n + 1)],
    "The range of": ["protocols.mixnet.exponential.LARGEST_RANGE"],
    "Columns": [
        "apps.outsource.layouts.statistics.MOST_COLUMNS",
        "apps.outsource.layouts.layout.SLOTS",
    ],
    "Rows for": ["apps.outsource.layouts.weighted.MOST_ROWS"],
    "Ciphertexts for": ["protocols.outsource.univariate.MAX_COEFFICIENTS"],
    "A result": ["apps.outsource.layouts.statistics.LARGEST_RESULT"],
    "A column's decimals": ["apps.outsource.parts.MOST_DECIMALS"],
    "The weights' common": ["apps.outsource.queries.weights._MOST_DENOMINATOR_BITS"],
    "The header of an upload": ["apps.outsource.container._LONGEST_HEAD"],
    "[Noise]": [partial(noise, 64, "products"), partial(noise, 64, "terms")],
    "Noise, with 104": [partial(noise, 104, "products"), partial(noise, 104, "terms")],
    "Noise, with 128": [partial(noise, 128, "terms")],
    "A campaign": ["bench.campaign.reader._MOST_CASES", "bench.campaign.reader._MOST_RUNS"],
    "`time_limit`": ["bench.campaign.reader._LONGEST_TIME_LIMIT"],
    "A host's `slots`": ["bench.campaign.pool._MOST_SLOTS"],
    "A snapshot": [
        "bench.environments.snapshot.MOST_BYTES",
        "bench.environments.snapshot.MOST_FILES",
    ],
    "What is kept": ["bench.hosts.agent.party.OUTPUT_BYTES bench.hosts.run._LONGEST_TEXT"],
    "Plots in a report": [
        "bench.report.page.MAX_PLOTS",
        "bench.report.page._MAX_HISTORY_PLOTS",
        "bench.report.charts.MAX_PANELS",
    ],
    "The kernel's modulus": ["kernel.bignum.ring.MAX_MODULUS_BITS"],
    "The width of": ["kernel.bignum.naturals.MAX_BITS"],
    "The kernel's table": ["kernel.bignum.fixed_base.MAX_TABLE_BYTES"],
    "The tables of an": [Derived("groups.exponentiation._arguments.TABLE_GIB", lambda n: n << 30)],
}

NOT_FOR_USERS = {
    "work past it is done in pieces, or by another method": """
        MAX_SLICE MAX_DEPTH MAX_WHOLE MAX_DECODED MAX_CLAIMS MAX_CLAIMED_VALUES MAX_TERMS
        LARGEST_GUESS LARGEST_BLOCK MOST_CIPHERTEXTS _MAX_TABLE_BITS _MAX_WORKERS _MOST_OPENED
        _MOST_IN_A_PIPE _MOST_IN_A_BYTE _LONGEST_HISTORY _MOST_COFACTOR_BITS _LARGEST_COPY
        _MOST_OPERANDS _MOST_COUNTED _LARGEST_CENTS _MOST_DISCARDED
        MAX_ELEMENTS MAX_TILE MAX_ROUNDS_PER_WORD MAX_BUCKET_BYTES MAX_LANES MAX_WORDS LONGEST_RUN
        MOST_FOR_BUCKETS
    """,
    "no honest peer and no file that selftrust wrote comes near it": """
        _MAX_HELLO _MOST_EARLY_BYTES _MAX_KEY_SIZE _MAX_REQUEST _LONGEST_SETTING _LARGEST_SIZE
        apps.outsource.parts._MOST_ROWS kernel.curve.field.prime.MAX_BITS MAX_LENGTH
        apps.election.announcement._DEEPEST
    """,
    "it shortens what is shown, or guides a guess or a hint": """
        _LONGEST_QUOTATION _LONGEST_QUOTE _LONGEST_MESSAGE _LONGEST_SUMMARY _MOST_LISTED _MOST_TIES
        _MOST_ROUNDS _MAX_MARKERS _MAX_TICKS MAX_SERIES _LARGEST_LOGARITHM _MOST_MEANT_DECIMALS
        _MOST_TITLE_ROWS
    """,
    "it paces a wait": "_LONGEST_BEAT _LONGEST_PAUSE _LONGEST_SLEEP _LONGEST_PROBE",
    "it follows from one that has a row, or is a default": """
        MAX_SEND protocols.clients.wire.LONGEST_NAME apps.demo._LIMIT _DEFAULT_TIME_LIMIT
    """,
    "it is no number": "protocols.mixnet.layout.MAX_ROWS",
}
