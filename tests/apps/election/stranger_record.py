"""A verifier of whole records on P-256 that follows docs/election-record.md.

It imports nothing from selftrust, though the plain verifier of a mix gets the curve's constants
there. It counts plurality, approval and irv, and of schulze only the pairwise table of the sums.
"""

import json
import tomllib
from base64 import b64decode
from datetime import UTC

from Crypto.Hash import SHA256
from Crypto.PublicKey import ECC
from Crypto.Signature import DSS

from tests.apps.election.stranger import G, code, embed, h, point, sha256, text, weed
from tests.apps.election.stranger_validity import Validity, pairs, product
from tests.protocols.mixnet.plain_verifier import Verifier, require

RESULTS = ["result.json", "result.csv", "results.html"]


def plain(path):
    return path.read_text("utf-8-sig").rstrip("\n") + "\n"


def compressed(element):
    x, y = map(int, element.xy)
    return bytes(33) if element.is_point_at_infinity() else bytes([2 + y % 2]) + x.to_bytes(32)


def fingerprint(definition, cards, roll):
    terms = {
        k: v for k, v in definition.items() if k not in ("format", "version", "trustee", "voters")
    }
    for name in {"opens", "closes"} & set(terms):
        terms[name] = terms[name].astimezone(UTC).isoformat()[:19] + "Z"
    terms = json.dumps(terms, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
    trustees = b"".join(text(name) + compressed(key.pointQ) for name, key in cards)
    voters = b"".join(text(name) + key for name, key in roll.items())
    return h(b"election/1", terms, trustees, h(b"roll", voters))


def signed(key, message, signature):
    try:
        DSS.new(key, "fips-186-3").verify(SHA256.new(message), b64decode(signature))
    except ValueError:
        return False
    return True


def most_marks(contest):
    limit = contest.get("max_marks", len(contest["candidates"]))
    return 1 if contest["method"] == "plurality" else limit


def decode(contest, elements):
    """A list of ranks, or None. A mark is one byte here, as for up to 127 candidates."""
    pieces = [e[1:30][-n:] if (n := int.from_bytes(e[30:32])) else b"" for e in elements]
    message, ranks = b"".join(pieces), []
    if elements != [embed(message[28 * i :][:28]) for i in range(len(elements))]:
        return None
    for mark in message:
        if not (mark & 128 and ranks):
            ranks.append([])
        ranks[-1].append(mark % 128 - 1)
    named = {c for rank in ranks for c in rank if 0 <= c < len(contest["candidates"])}
    again = bytes(c + 1 + 128 * (i > 0) for rank in ranks for i, c in enumerate(sorted(rank)))
    if again != message or not len(named) == len(message) <= most_marks(contest):
        return None
    return None if contest["method"] == "approval" and len(ranks) > 1 else ranks


def vote(contest, ranks, standing):
    for rank in ranks:
        left = [c for c in rank if c in standing]
        if len(left) > 1 or (len(rank) > 1 and contest["shared_ranks"] == "cut"):
            return None
        if left:
            return left[0]
    return None


def runoff(contest, ballots):
    standing, rounds = list(range(len(contest["candidates"]))), []
    while True:
        votes = [vote(contest, ranks, standing) for ranks in ballots]
        rounds.append({c: votes.count(c) for c in standing})
        ballots = [ranks for ranks, c in zip(ballots, votes, strict=True) if c is not None]
        order = sorted(standing, key=lambda c: [-totals[c] for totals in reversed(rounds)])
        if len(standing) <= 2:
            return outcome(contest, rounds, order[:1])
        standing.remove(order[-1])


def outcome(contest, rounds, winners=None):
    names = contest["candidates"]
    winners = winners or sorted(rounds[0], key=lambda c: -rounds[0][c])[: contest["seats"]]
    rounds = [{names[c]: votes for c, votes in totals.items()} for totals in rounds]
    return {"rounds": rounds, "winners": [names[c] for c in winners]}


def count_mixed(contests, columns):
    for contest in contests:
        own = [next(columns) for _ in range(-(-most_marks(contest) // 28))]
        decoded = [decode(contest, list(row)) for row in zip(*own, strict=True)]
        valid = [ranks for ranks in decoded if ranks is not None]
        firsts = [c for ranks in valid if ranks for c in ranks[0]]
        totals = {c: firsts.count(c) for c in range(len(contest["candidates"]))}
        counted = (
            runoff(contest, valid) if contest["method"] == "irv" else outcome(contest, [totals])
        )
        yield {"invalid": decoded.count(None), **counted}


def count_sums(contests, columns, cast):
    logarithms = {compressed(G * n): n for n in range(cast + 1)}
    sums = (logarithms[element] for [element] in columns)
    for contest in contests:
        everyone = range(len(contest["candidates"]))
        if contest["method"] == "irv":
            yield {}  # It rests on the signers.
        elif contest["method"] == "schulze":
            yield {"pairwise": [[0 if a == b else next(sums) for b in everyone] for a in everyone]}
        else:
            yield outcome(contest, [{c: next(sums) for c in everyone}])


def open_mix(folder, definition, signers, rows):
    """The plaintexts' columns, if the mix is the one for these rows of ciphertexts."""
    mix, mixed = Verifier(folder), definition["tally"] == "mixed"
    mix.run()

    def encoded(element):
        x, y = (0, 0) if element == mix.G.one else map(int, mix.G.split(element))
        return compressed(ECC.EccPoint(x, y))

    def columns(name, *shape):
        return [[*map(encoded, column)] for column in mix.columns(mix.tree(name), mix.N, *shape)]

    everyone = range(1, mix.k + 1)
    require(mix.text("type") == ("mixing" if mixed else "decryption"), "the mix's type")
    require([*map(encoded, mix.y)] == [b64decode(definition["key"]["element"])], "the mix's key")
    require(mix.t == definition["threshold"] and mix.k <= len(definition["trustee"]), "the parties")
    require(min(mix.n_v, mix.n_e) >= 128, "the challenges")
    correct = mix.tree("proofs/CorrectIndices")
    require([n for n in everyone if correct[n]] == signers, "who decrypted")
    shuffled = [n for n in everyone if mix.has(f"proofs/PermutationCommitment{n:02}.bt")]
    require(shuffled == (signers if mixed else []), "who shuffled")
    halves = [[compressed(c[half]) for half in (0, 1) for c in row] for row in rows]
    require([*map(list, zip(*columns("Ciphertexts", 2), strict=True))] == halves, "the mix's input")
    return iter(columns("Plaintexts"))


def verify(folder):
    """The fingerprint, and what was counted of each contest. A wrong record raises `Rejected`."""
    definition = tomllib.loads(plain(folder / "election.toml"))
    contests = [{"seats": 1, "shared_ranks": "skip"} | each for each in definition["contest"]]
    cards = [(t["name"], ECC.import_key(b64decode(t["public_key"]))) for t in definition["trustee"]]
    roll = {name: b64decode(key) for name, key in definition["voters"].items()}
    digest = fingerprint(definition | {"contest": contests}, cards, roll)
    seal = json.loads(plain(folder / "signatures.json"))
    require((seal["version"], seal["election"]) == (1, digest.hex()), "the fingerprint")

    key = b64decode(definition["key"]["element"])
    require(not point(key).is_point_at_infinity(), "the key")
    validity = Validity(key, contests) if definition["tally"] == "secret" else None
    w = validity.width if validity else sum(-(-most_marks(each) // 28) for each in contests)
    listed, rejected = (
        [json.loads(line) for line in plain(folder / name).split("\n") if line]
        for name in ("cast.jsonl", "rejected.jsonl")
    )
    ballots = [b64decode(line["ballot"]) for line in listed + rejected]
    require([*map(code, ballots)] == [line["code"] for line in listed + rejected], "the codes")
    cast, box = weed(digest, key, w, roll, ballots, validity)
    require(cast == ballots[: len(listed)], "the cast ballots")
    require(len(cast) >= definition["min_ballots"] and seal["box"] == box.hex(), "the box")

    signers = [entry["trustee"] for entry in seal["signatures"]]
    require(signers == [n for n in range(1, len(cards) + 1) if n in signers], "the signers")
    require(len(signers) >= definition["threshold"], "the number of signers")
    rows = [pairs(data[57 + int.from_bytes(data[55:57]) + 34 :][: 66 * w]) for data in cast]
    if validity:
        layout = zip(contests, validity.columns, strict=True)
        summed = [j for contest, own in layout if contest["method"] != "irv" for j in own]
        sums = [product(row[j] for row in rows) for j in summed]
        columns = open_mix(folder / "mix", definition, signers, [sums]) if sums else []
        counts = list(count_sums(contests, columns, len(cast)))
    else:
        counts = list(count_mixed(contests, open_mix(folder / "mix", definition, signers, rows)))
    result = json.loads(plain(folder / "result.json"))
    require((result["ballots"], result["rejected"]) == (len(cast), len(rejected)), "the turnout")
    for stated, counted in zip(result.get("contests", [result]), counts, strict=True):
        require(stated | counted == stated, "the count")

    paths = [
        path.relative_to(folder).as_posix() for path in folder.glob("mix/**/*") if path.is_file()
    ]
    files = {name: sha256((folder / name).read_bytes()) for name in paths}
    for name in {*RESULTS, "mix/protInfo.xml"} & {*RESULTS, *paths}:
        files[name] = sha256(plain(folder / name).encode())
    require({name: each.hex() for name, each in files.items()} == seal["files"], "the files")
    subject = digest + bytes([len(signers), *signers]) + box
    listing = b"".join(text(name) + files[name] for name in sorted(files))
    for entry in seal["signatures"]:
        _, card = cards[entry["trustee"] - 1]
        for kind, tail in (("box", b""), ("result", listing)):
            message = f"selftrust-election-{kind}/1\n".encode() + subject + tail
            require(signed(card, message, entry[kind]), f"a signature on the {kind}")
    return digest.hex(), counts
