"""Steps of random programs that work element by element, with what each should give."""

import math
import operator
from fractions import Fraction

import numpy as np

from selftrust import SecureFixed, SecureInt, if_else
from tests.properties.programs import SHAPES, Value, each, finest, nearest


def aligned(*values):
    """The numbers as they are added and compared: constants are rounded as inputs are."""
    return [nearest(value.exact, finest(*values)) for value in values]


def either_way(p, x, y):
    return (x, y) if p.chance(0.6) else (y, x)


def record(p, function, operands, exact, point=None):
    line = f"{function.__name__}({', '.join(value.name for value in operands)})"
    return p.result(line, function(*(value.given for value in operands)), exact, point)


def add_or_subtract(p):
    x, y = either_way(p, x := p.secret(), p.partner(x))
    function = p.pick(operator.add, operator.sub)
    record(p, function, [x, y], function(*aligned(x, y)), finest(x, y))


def multiply(p):
    x, y = either_way(p, x := p.secret(), p.partner(x))
    record(p, operator.mul, [x, y], nearest(x.exact * y.exact, finest(x, y)), finest(x, y))


def negate_or_abs(p):
    x, function = p.secret(), p.pick(operator.neg, operator.pos, abs, abs)
    record(p, function, [x], function(x.exact), x.point)


def power(p):
    x, exponent = p.secret(widest=64), p.pick(0, 1, 2, 3, 4, 5)

    def raised(n):
        if n < 2:
            return x.exact**n
        square = nearest(raised(n // 2) ** 2, x.point)
        return nearest(square * x.exact, x.point) if n % 2 else square

    p.result(f"{x.name} ** {exponent}", x.given**exponent, raised(exponent), x.point)


def compare(p):
    x, y = either_way(p, x := p.secret(), p.partner(x))
    function = getattr(operator, p.pick("lt", "le", "gt", "ge", "eq", "ne"))
    return record(p, function, [x, y], each(lambda a, b: int(function(a, b)), *aligned(x, y)))


def choose(p):
    x, y = either_way(p, x := p.secret(), p.partner(x))
    condition = p.within(0, 1, p.pick((), x.shape, y.shape))
    exact = each(lambda c, a, b: a if c else b, condition.exact, *aligned(x, y))
    record(p, if_else, [condition, x, y], exact, finest(x, y))


def clip(p):
    x = p.secret()
    unit = Fraction(1, 2**x.point) if x.point else 1
    least, most = (int(end / unit) for end in x.given.bounds)
    low, high = sorted(p.edge(least - 2, most + 2) * unit for _ in range(2))
    low, high = p.pick((low, high), (low, high), (None, high), (low, None))
    exact = x.exact if low is None else each(max, x.exact, np.array(low, object))
    exact = exact if high is None else each(min, exact, np.array(high, object))
    p.result(f"{x.name}.clip({low}, {high})", x.given.clip(low, high), exact, x.point)


def _floor_division(p, x, y):
    a, b = aligned(x, y)
    if not y.is_secret and not all(np.ravel(b)):
        return
    function = p.pick(operator.floordiv, operator.mod)
    exact = each(lambda u, v: function(u, v) if v else 0, a, b)
    record(p, function, [x, y], exact, finest(x, y) if function is operator.mod else None)


def floor_divide_by_public(p):
    x = p.secret()
    _floor_division(p, x, p.public(p.pick((), x.shape), real=x.point is not None, nonzero=True))


def floor_divide_by_secret(p):
    y = p.secret(shapes=[(), (2,)])
    _floor_division(p, p.partner(y, shapes=[(), (2,)]), y)


def divide_by_public(p):
    x = p.secret(fixed=True)
    y = p.public(p.pick((), x.shape), real=True, nonzero=True)
    record(p, operator.truediv, [x, y], nearest(x.exact / y.exact, x.point), x.point)


def divide_by_secret(p):
    y = p.secret(shapes=[(), (2,)])
    if y.point is None:
        x = p.secret(fixed=True, shapes=[(), (2,)])
    else:
        x = p.partner(y, shapes=[(), (2,)])
    dividend = x.exact if x.is_secret else nearest(x.exact, 2 * y.point)
    exact = each(lambda a, b: Fraction(a) / b if b else 0, dividend, y.exact)
    record(p, operator.truediv, [x, y], nearest(exact, finest(x, y)), finest(x, y))


def nearest_root(value, point):
    target = max(value, 0) * 4**point
    below = math.isqrt(math.floor(target))
    return Fraction(below + (target >= (below + Fraction(1, 2)) ** 2), 2**point)


def root(p):
    x = p.secret(shapes=[(), (2,)])
    if x.point is None:
        exact = each(lambda v: math.isqrt(max(v, 0)), x.exact)
        p.result(f"{x.name}.clip(0).isqrt()", x.given.clip(0).isqrt(), exact)
    else:
        record(p, SecureFixed.sqrt, [x], each(lambda v: nearest_root(v, x.point), x.exact), x.point)


def to_integer(p):
    x, function = p.secret(fixed=True), p.pick(math.floor, math.ceil, math.trunc, round)
    record(p, function, [x], each(function, x.exact))


def to_decimals(p):
    x, digits = p.secret(fixed=True), p.pick(-1, 0, 1, 2)
    exact = nearest(each(lambda v: round(Fraction(v), digits), x.exact), x.point)
    p.result(f"round({x.name}, {digits})", round(x.given, digits), exact, x.point)


def convert(p):
    x, point = p.secret(), p.pick(0, 1, 2, 5, 16, 32)
    secret = SecureFixed(x.given, fraction_bits=point)
    p.result(f"SecureFixed({x.name}, {point})", secret, nearest(x.exact, point), point)


def shift(p):
    x, function = p.secret(), p.pick(operator.rshift, operator.rshift, operator.lshift)
    if x.point is None and p.chance(0.4):
        amount = p.within(0, p.pick(1, 5, 12), p.pick((), x.shape))
    else:
        amount = Value(str(places := p.edge(0, x.width + 3)), places, places)
    if x.point is None:
        exact = each(function, x.exact, amount.exact)
    else:
        exact = x.exact * Fraction(2) ** (places if function is operator.lshift else -places)
    record(p, function, [x, amount], nearest(exact, x.point), x.point)


def negate_a_condition(p):
    x = p.within(0, 1)
    record(p, operator.invert, [x], 1 - x.exact)


def constant(p):
    point = p.pick(None, 0, 3, 16)
    value = p.public(p.pick(*SHAPES), real=point is not None)
    if point is None:
        secret = SecureInt.constant(p.rt, value.given)
    else:
        secret = SecureFixed.constant(p.rt, value.given, fraction_bits=point)
    p.result(f"constant({value.name}, {point})", secret, nearest(value.exact, point), point)


def logic(p):
    x = p.secret(fixed=False, widest=70)
    x, y = either_way(p, x, p.partner(x, fixed=False, widest=70))
    function = p.pick(operator.and_, operator.or_, operator.xor)
    record(p, function, [x, y], each(function, x.exact, y.exact))


def bits(p):
    x = p.secret(fixed=False, shapes=[(), (2,), (2, 1, 2)])
    secret, signed = x.given.to_bits(), x.given.bounds.low < 0
    places = np.array(range(secret.shape[-1]), object)
    p.result(
        f"{x.name}.to_bits()", secret, each(lambda v, k: v >> k & 1, x.exact[..., None], places)
    )
    p.result("from_bits of that", SecureInt.from_bits(secret, signed=signed), x.exact)


STEPS = [
    add_or_subtract,
    multiply,
    negate_or_abs,
    power,
    compare,
    choose,
    clip,
    floor_divide_by_public,
    floor_divide_by_secret,
    divide_by_public,
    divide_by_secret,
    root,
    to_integer,
    to_decimals,
    convert,
    shift,
    negate_a_condition,
    constant,
    logic,
    bits,
]
