"""The same expression gives the same shapes and values on secrets as on NumPy's arrays."""

import operator

import numpy as np
import pytest

from tests.arrays.rig import on_numpy, on_secrets

AXES = [None, 0, -1, 1, (0, 2), (2, 1, 0), ()]
P = np.array([[2, -1], [0, 5], [-3, 4]])
BATCH = np.arange(-12, 12).reshape(4, 1, 2, 3)


def reductions(x, names, axes):
    return [
        getattr(x, name)(axis, keepdims=k % 2 == 1) for name in names for k, axis in enumerate(axes)
    ]


EXPRESSIONS = {
    "reshape": lambda t, s, e: [
        *(t.reshape(shape) for shape in (12, -1, (3, -1), [1, 12, 1], np.array([6, 2]))),
        *(t.reshape(4, 3), t.reshape(3, 4, order="F"), t.ravel(), t.flatten("F"), t.copy()),
        *(s.reshape(1, 1), s.reshape(1).reshape(()), s.ravel(), e.reshape(3, 0), e.reshape(-1, 6)),
    ],
    "axes": lambda t, v, s, e: [
        *(t.T, v.T, s.T, e.T, t.transpose(1, 0, 2), t.transpose((-1, 0, 1)), v.transpose(0)),
        *(t.transpose(None), s.transpose(()), t.swapaxes(0, -1), t[:1, :, 1:].squeeze()),
        *(t[:1].squeeze(0), s.squeeze(), t.diagonal(), t.diagonal(1, 2, 1), t.trace(), e.trace()),
        *(t.repeat(2), t.repeat([1, 0, 2], axis=1), s.repeat(3), e.repeat(2, 1)),
    ],
    "public keys": lambda t, s, e: [
        *(t[..., 1], t[1, ::-1, None], t[[0, 1], :, [1, 0]], t[:, [True, False, True]], t[()]),
        *(t[[]], t[5:], t[1:0], s[()], s[None], s[...], e[:, 1], e[::2], t[np.uint64(1)]),
    ],
    "sums": lambda t, s, e: [
        *reductions(t, ["sum"], AXES),
        *reductions(e, ["sum", "prod"], [None, 0, 1]),
        *reductions(s, ["sum", "prod"], [None, ()]),
        *(t.cumsum(axis) for axis in (None, 0, 1, -1)),
        *(s.cumsum(), e.cumsum(), e.cumsum(0), e.cumsum(1), t.cumsum(1) * t.cumsum(0)),
    ],
    "products": lambda t, v: [*reductions(t, ["prod"], AXES), v[:3].prod(), (v + 9).prod()],
    "extremes": lambda t: reductions(t, ["max", "min"], AXES[1:]),
    "positions": lambda m, v, s: [
        *reductions(m, ["argmax", "argmin"], [None, None, 0, 1, -1]),
        *(v.argmax(), v.argmin(), v[::4].argmax(), v[::4].argmin(), s.argmax(), s.max()),
    ],
    "extremes of nothing": lambda e: reductions(e, ["max", "min", "argmax", "argmin"], [1, 1]),
    "any and all": lambda m, t, e, s: [
        *reductions(m, ["any", "all"], [None, 0, 1]),
        *reductions(t > 0, ["any", "all"], AXES),
        *reductions(e, ["any", "all"], [None, 0, 1]),
        *((t < 8).all(), (t > 7).any(), (m * m).any(0), (m[1, 1] * m).any(), s.any(), s.all()),
    ],
    "a public matrix": lambda m, t, v, e: [
        *(m @ P, P @ m, P.T @ t, t @ P.T, m @ P[:, 0], P[:, 0] @ t, P[0] @ m, v[:3] @ P),
        *(P @ v[:2], v @ list(range(5)), BATCH @ t, t @ BATCH, v[:2] @ BATCH, BATCH @ v[:3]),
        *(e @ P, e.T @ P[:0], P[:0] @ m, BATCH[:0] @ t, m @ (P > 0), m @ P @ m * m),
    ],
    "two secret matrices": lambda m, t, v, e: [
        *(m @ t, t @ m, v[:3] @ t, t @ v[:2], v @ v, e.T @ e, e @ m.T, m @ [v[0], v[1], 4]),
    ],
    "dot": lambda m, t, s, v, e: [
        *(m.dot(P), t.dot(m), m.dot(t), v[:3].dot(t), s.dot(m), m.dot(2), t.dot(BATCH), e.dot(t)),
        *(np.dot(P, m), np.dot(BATCH, t), np.inner(m, P.T), np.inner(s, v), np.outer(m, [1, 2])),
        *(np.vdot(m, P), np.tensordot(t, P), np.tensordot(P, t, ([0, 1], [1, 0]))),
        *(np.tensordot(v, P, 0), np.matmul(P, m), np.trace(m, 1)),
    ],
    "sort": lambda v, m, t, e: [
        *(np.sort(v), np.sort(m, axis=0), np.sort(m, axis=None), np.sort(t, 1), np.sort(v[:1])),
        *(np.sort(e), np.sort(e, axis=0), np.median(v), np.median(m, axis=1, keepdims=True)),
    ],
    "argsort": lambda v, m, e: (
        [np.argsort(x, axis, kind="stable") for x in (v, m, e) for axis in (-1, 0)]
        + [np.argsort(m, None, kind="stable")]
    ),
    "a secret index": lambda v, m, i, j, k: [v[i], v[j], v[k], m[i], m[k], v[[i, 0]], v[j[:0]]],
    "secrets among the keys": lambda t, i, j, k: [
        *(t[:, i], t[..., k], t[i, i], t[k, 1:, j], t[0, None, :, j[:2]], t[[1, 0], i]),
        *(t[i, [True, False, True]], t[np.eye(2, 3, dtype=bool), i], t[:0, i], t[i * 0 + 1]),
        *(np.take(t, k, axis=1), np.take(t, i), np.take(t, [2, 0], 1), np.take(t, [])),
        np.take_along_axis(t[:, :, 0], k, axis=1),
        np.take_along_axis(t, j, None),
    ],
    "arrays on the left": lambda m: [
        *(P.T + m, P.T - m, P.T * m),
        *(getattr(operator, name)(P.T, m) for name in ("lt", "le", "gt", "ge", "eq", "ne")),
        *(np.int8(100) * m[0, 0], np.int64(1) < m, np.True_ + m, m - (P.T > 0), np.array(2) - m),
    ],
    "universal functions": lambda m, s: [
        *(np.negative(m), np.positive(m), np.abs(m), np.square(m), np.sign(m), np.power(m, 3)),
        *(np.maximum(m, s), np.maximum(0, m), np.minimum(P.T, m), np.minimum(s, [-9, 9])),
        *(np.logical_and(m, P.T), np.logical_or(0, m), np.logical_xor(m, s), np.logical_not(m)),
        *(np.add.reduce(m), np.maximum.reduce(m, 1), np.add.accumulate(m, axis=1)),
        *(
            np.subtract.outer(P, m),
            np.right_shift(m, 1),
            np.add(m, 1, out=None),
            np.floor(m),
            np.round(m, 2),
        ),
    ],
    "functions that reduce": lambda m: [
        *(np.sum(m), np.sum(a=m, axis=0, keepdims=True), np.prod(m, 0), np.cumsum(m, axis=1)),
        *(np.max(m), np.amin(m, 1), np.argmax(m, axis=0), np.any(m), np.all(m, axis=1)),
        *(np.ptp(m, 1), np.count_nonzero(m, axis=0), np.size(m), np.size(m, 1), np.ndim(m)),
    ],
    "functions that compare": lambda m, v, s: [
        *(np.where(m > 0, m, s), np.where(m, 1, P.T), np.where(P.T, m, 9), np.clip(m, -1, 2)),
        *(np.clip(m, s, None), np.clip(P.T, None, m), np.isin(v, [3, 0]), np.isin([7, 6], m)),
        *(np.isin(s, v, invert=True), np.array_equal(m, m * 1), np.array_equal(m, P.T)),
        *(np.array_equal(m, P), np.diff(v, 2), np.diff(m, axis=0), np.diff(v, 7)),
    ],
    "histograms": lambda v, m, e: [
        *(np.histogram(v, [-8, 0, 3, 7])[0], np.histogram(v, np.array([0.5, 2.5, 6.5]))[0]),
        *(np.histogram(m, 3, (-2, 2))[0], np.histogram(e, range(3))[0]),
        np.histogram(v, [-np.inf, 0, 100, np.inf])[0],
    ],
    "functions that move": lambda t, v, q, s: [
        *(np.flip(t, 1), np.roll(t, 2), np.tile(v, (2, 2)), np.repeat(v, 2), np.rot90(q)),
        *(np.moveaxis(t, 0, -1), np.expand_dims(v, (0, 2)), np.broadcast_to(v, (2, 5))),
        *(np.transpose(t, axes=(1, 2, 0)), np.reshape(t, (4, 3)), np.ravel(t, "F"), np.copy(t)),
        *(np.delete(t, 1, axis=1), np.diag(v), np.diag(q, 1), np.tril(q), np.triu(q + 20, 1)),
        *(np.atleast_2d(s), np.zeros_like(t), np.ones_like(s), np.take_along_axis(q, P % 3, 1)),
        *np.split(v, [1, 1, 4]),
        *np.array_split(t, 2, axis=1),
    ],
    "functions that join": lambda m, v, s, e: [
        *(np.concatenate([m, e, P.T]), np.concatenate((m, v), axis=None), np.stack([m, P.T], -1)),
        *(np.hstack([s, v, 4]), np.vstack([m, [1, 2, 3]]), np.column_stack([m.T, P, v[:3]])),
        *(np.dstack([m, m]), np.append(v, 9), np.append(P.T, m, axis=0), np.stack(m, axis=1)),
    ],
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expressions(name):
    assert on_secrets(EXPRESSIONS[name]) == on_numpy(EXPRESSIONS[name])
