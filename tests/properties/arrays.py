"""Steps of random programs that work on whole arrays. NumPy says what each should give."""

import operator
from fractions import Fraction

import numpy as np

import selftrust
from tests.properties.elementwise import aligned, either_way, nearest_root, record
from tests.properties.programs import SHAPES, each, finest, nearest

ARRAYS = [shape for shape in SHAPES if shape]


def call(p, name, x, point, exact=None, **options):
    """The method of that name, or NumPy's function."""
    function = getattr(np, name)
    as_method = name not in ("sort", "argsort") and hasattr(x.given, name) and p.chance(0.5)
    secret = getattr(x.given, name)(**options) if as_method else function(x.given, **options)
    exact = function(x.exact, **options) if exact is None else exact
    p.result(f"{name}({x.name}, {options})", secret, exact, point)


def rearrange(p):
    x = p.secret(shapes=ARRAYS)
    k, last = p.random.randrange(-x.shape[0], x.shape[0]), x.shape[-1] - 1
    options = {
        "[k]": lambda a: a[k],
        "[k:]": lambda a: a[k:],
        "[::-1]": lambda a: a[::-1],
        "[..., [last, 0]]": lambda a: a[..., [last, 0]],
        "[None, ..., ::2]": lambda a: a[None, ..., ::2],
        ".T": lambda a: a.T,
        ".ravel()": lambda a: a.ravel(),
        ".reshape(-1, 1)": lambda a: a.reshape(-1, 1),
        ".swapaxes(0, -1)": lambda a: a.swapaxes(0, -1),
        ".squeeze()": lambda a: a.squeeze(),
        ".repeat(2, 0)": lambda a: a.repeat(2, 0),
        " rolled by k": lambda a: np.roll(a, k),
    }
    text, function = p.pick(*options.items())
    p.result(f"{x.name}{text}, k = {k}", function(x.given), function(x.exact), x.point)


def join(p):
    x = p.secret(shapes=ARRAYS)
    items = [x, p.partner(x, shapes=[x.shape]), p.partner(x, shapes=[x.shape])]
    p.random.shuffle(items)
    name, axis = p.pick("stack", "concatenate"), p.pick(0, -1)
    secret = getattr(p.pick(selftrust, np), name)([item.given for item in items], axis)
    exact = getattr(np, name)(aligned(*items), axis)
    p.result(f"{name}({[item.name for item in items]}, {axis})", secret, exact, finest(*items))


def add_up(p):
    x = p.secret(shapes=ARRAYS)
    if p.chance(0.3):
        call(p, "cumsum", x, x.point, axis=p.axis(x))
    else:
        call(p, "sum", x, x.point, axis=p.axis(x, several=True), keepdims=p.chance(0.3))


def multiply_out(p):
    x = p.secret(fixed=False, shapes=ARRAYS, widest=64)
    call(p, "prod", x, None, axis=p.axis(x, several=True), keepdims=p.chance(0.3))


def matrix_product(p):
    x = p.secret(shapes=ARRAYS)
    if p.chance(0.5):
        n = x.shape[-1]
        y = p.partner(x, shapes=[(n,), (n, 1), (n, 2), (2, n, 1)])
    else:
        n = x.shape[-min(2, len(x.shape))]
        x, y = p.partner(x, shapes=[(n,), (1, n), (2, n), (2, 1, n)]), x
    function, point = p.pick(operator.matmul, operator.matmul, np.dot), finest(x, y)
    exact = np.array(function(x.exact, y.exact), object)
    record(p, function, [x, y], nearest(exact, point), point)


def extreme(p):
    x, name = p.secret(shapes=ARRAYS), p.pick("max", "min", "argmax", "argmin")
    options = {"axis": p.axis(x, several=len(name) == 3), "keepdims": p.chance(0.3)}
    call(p, name, x, x.point if len(name) == 3 else None, **options)


def greater_of_two(p):
    x, y = either_way(p, x := p.secret(), p.partner(x))
    name, plain = p.pick(("maximum", max), ("minimum", min))
    function = getattr(p.pick(selftrust, np), name)
    record(p, function, [x, y], each(plain, *aligned(x, y)), finest(x, y))


def any_or_all(p):
    x, name = p.secret(shapes=ARRAYS), p.pick("any", "all")
    axis = p.axis(x, several=True)
    call(p, name, x, None, getattr(x.exact != 0, name)(axis).astype(int), axis=axis)


def sort(p):
    x = p.secret(shapes=ARRAYS, widest=70)
    axis = p.axis(x)
    if p.chance(0.5):
        call(p, "argsort", x, None, axis=axis, kind="stable")
    else:
        exact = np.sort(x.exact, axis)
        p.result(f"sort({x.name}, {axis})", selftrust.sort(x.given, axis), exact, x.point)


def look_up(p):
    table = p.secret(shapes=ARRAYS) if p.chance(0.7) else p.public(p.pick(*ARRAYS))
    index = p.within(0, table.shape[0] - 1, p.pick((), (2,)))
    could_be_mask = index.shape and index.given.bounds.high <= 1
    by_brackets = table.is_secret and not could_be_mask and p.chance(0.5)
    function = operator.getitem if by_brackets else selftrust.lookup
    record(p, function, [table, index], table.exact[index.exact.astype(int)], table.point)


def moment(p):
    name = p.pick("mean", "var", "std")
    x = p.secret(fixed=True, shapes=ARRAYS)
    options = {"axis": p.axis(x, several=True), "keepdims": p.chance(0.3)}
    fractions = each(Fraction, x.exact)
    n = fractions.size // np.size(np.sum(fractions, **options))
    if name == "mean":
        exact = np.sum(fractions, **options) / n
    else:
        deviations = fractions - np.sum(fractions, options["axis"], keepdims=True) / n
        squares = np.sum(deviations**2, **options)
        options["ddof"] = p.pick(0, int(n > 1))
        exact = squares / (n - options["ddof"])
    if name == "std":
        exact = each(lambda variance: nearest_root(variance, x.point), exact)
    call(p, name, x, x.point, nearest(exact, x.point), **options)


STEPS = [
    rearrange,
    join,
    add_up,
    multiply_out,
    matrix_product,
    extreme,
    greater_of_two,
    any_or_all,
    sort,
    look_up,
    moment,
]
