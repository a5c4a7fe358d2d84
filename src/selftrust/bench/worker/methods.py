"""The methods of the benchmark `exponentiation`, and the parameters that suit each."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Method(NamedTuple):
    knobs: tuple[str, ...] = ()
    """The keywords of its `vartime_` function. The kernel and gmpy2 have none."""
    product: bool = False
    """Whether it takes several bases."""
    table: bool = True


METHODS = {
    "kernel": Method(table=False),
    "kernel_table": Method(),
    "gmpy2": Method(table=False),
    "k_ary": Method(("k",), product=True),
    "k_ary_matrix": Method(("k",), product=True),
    "sliding_window": Method(("k",), product=True),
    "fractional_window": Method(("entries",), product=True),
    "haenni_product": Method(("m",), product=True),
    "comb": Method(("h", "v")),
    "haenni_fixed_base": Method(("k", "m")),
}
_KNOBS = sorted({knob for method in METHODS.values() for knob in method.knobs})


def unsuitable(params: Mapping[str, Any]) -> str | None:
    """Why the method cannot run with these parameters, or None if it can."""
    name = params["method"]
    method = METHODS[name]
    takes = (*method.knobs, "uses") if method.knobs else ()
    for knob in (*_KNOBS, "uses"):
        if params[knob] is not None and knob not in takes:
            return f"the method {name} has no {knob}; give it a [[benchmark]] of its own"
    if params["bases"] > 1 and not method.product:
        return f"the method {name} takes one base, so bases must be 1"
    if params["stage"] == "table" and not method.table:
        return f"the method {name} builds no table, so stage cannot be table"
    if name == "haenni_fixed_base" and (params["k"] is None) != (params["m"] is None):
        return f"the method {name} takes both k and m, or neither"
    if params["arithmetic"] == "group":
        if name == "gmpy2":
            return "the method gmpy2 cannot work in the group"
        if params["modulus_bits"] is not None:
            return "the group has no modulus_bits"
    return None
