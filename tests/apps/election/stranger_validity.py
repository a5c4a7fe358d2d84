"""Validity proofs on P-256 as docs/election-ballots.md states them, with nothing from selftrust."""

from functools import reduce
from itertools import combinations, permutations
from operator import add

from tests.apps.election.stranger import G, Q, h, point


def product(ciphertexts):
    return tuple(reduce(add, half) for half in zip(*ciphertexts, strict=True))


def power(ciphertext, exponent):
    return tuple(half * (exponent % Q) for half in ciphertext)


def pairs(data):
    """Ciphertexts from all their first halves and then all their second."""
    points = [point(data[at : at + 33]) for at in range(0, len(data), 33)]
    return list(zip(points[: len(points) // 2], points[len(points) // 2 :], strict=True))


class Validity:
    def __init__(self, key, contests):
        self.key, self.width, self.columns = point(key), 0, []
        # A claim is ("sum", columns, L) or (rule, the column of each pair, m).
        rules, claims = [], []
        for contest in contests:
            m, start = len(contest["candidates"]), self.width
            ranked = contest["method"] in ("schulze", "irv")
            self.width += m * (m - 1) if ranked else m
            self.columns.append(columns := range(start, self.width))
            most = 1 if contest["method"] == "plurality" else contest.get("max_marks", m)
            if ranked:
                cut = (contest["method"], contest["shared_ranks"]) == ("irv", "cut")
                rule = "strict-order" if cut else "order"
                x = dict(zip(permutations(range(m), 2), columns, strict=True))
                rules.append(f"{rule} {start} {self.width} {m}")
                claims += [("sum", [x[a, b], x[b, a]], 1) for a, b in combinations(range(m), 2)]
                claims.append((rule, x, m))
            elif most < m:
                rules.append(f"at-most {start} {self.width} {most}")
                claims.append(("sum", columns, most))
        self.claims = [("sum", [j], 1) for j in range(self.width)] + claims
        terms = "\n".join(["P-256", str(self.width), *rules]).encode()
        self.statement = h(b"validity-rules/1", terms, key)
        firsts = [n + 1 if kind == "sum" else 2 * n + 1 for kind, _, n in self.claims]
        self.split = 66 * sum(firsts)
        self.size = self.split + 32 * sum(2 * count - 1 for count in firsts)

    def enc(self, x, r):
        return G * (r % Q), G * (x % Q) + self.key * (r % Q)

    def holds(self, context, row, proof):
        starts = range(self.split, self.size, 32)
        replies = [int.from_bytes(proof[at : at + 32], "little") for at in starts]
        try:
            firsts = pairs(proof[: self.split])
        except ValueError:
            return False
        digest = h(b"validity/1", self.statement, context, row, proof[: self.split])
        expected = self.firsts(pairs(row), int.from_bytes(digest, "little") % Q, iter(replies))
        return max(replies) < Q and firsts == list(expected)

    def firsts(self, row, e, replies):
        def take(count):
            return [next(replies) for _ in range(count)]

        for kind, x, n in self.claims:
            if kind == "sum":
                total, parts = product(row[j] for j in x), take(n)
                for v, (part, z) in enumerate(
                    zip([*parts, e - sum(parts)], take(n + 1), strict=True)
                ):
                    yield product([self.enc(v * part, z), power(total, -part)])
                continue
            z, w, [s] = take(2 * n), take(2 * n), take(1)
            sums = [
                product(row[j] for pair, j in x.items() if pair[side] == a)
                for side in (0, 1)
                for a in range(n)
            ]
            for j, total in enumerate(sums):
                yield product([self.enc(z[j], w[j]), power(total, -e)])
            if kind == "order":
                f = [d - n * e for d in z[:n]] + [z[n + a] - z[a] for a in range(n)]
            else:
                f = [2 * d - (2 * n - 1) * e for d in z[:n]] + z[n:]
            yield product([self.enc(0, -s), *map(power, sums, f)])
