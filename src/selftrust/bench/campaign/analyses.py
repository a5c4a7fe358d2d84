"""[benchmark.fit] and [benchmark.ratio]."""

import dataclasses
from collections.abc import Mapping, Sequence

from selftrust.bench.campaign.node import Node, quote, refuse_unknown
from selftrust.bench.campaign.published import (
    axis_names,
    read_metric,
    require,
    select,
    time_scale,
    value_keys,
)
from selftrust.bench.model import Case, Comparison, Fit, PublishedFit, can_be_fitted, spelling

_FIT_KEYS = ("against", "metric", "model", "per", "source", "published")
_RATIO_KEYS = ("axis", "of", "to", "metric")
_FIGURES = {"line": ("a", "b"), "amdahl": ("share",)}
"""What a published fit consists of, in each model."""


def with_fits(cases: Sequence[Case], node: Node) -> list[Case]:
    """The cases of one benchmark, each with its fits and the published ones that select it."""
    asked: dict[Case, list[Fit]] = {case: [] for case in cases}
    for item in node.items():
        table = _table(item, _FIT_KEYS, cases)
        require(item, table, "against")
        model = table["model"].text() if "model" in table else "line"
        if model not in _FIGURES:
            raise table["model"].must_be("line or amdahl", _FIGURES)
        against = _numeric_axis(table["against"], cases, positive=model == "amdahl")
        per = _numeric_axis(table["per"], cases, positive=True) if "per" in table else ""
        fits = [Fit(metric, against, model, per) for metric in _metrics(table)]
        published: dict[tuple[Case, str], list[PublishedFit]] = {}
        for entry in table["published"].items() if "published" in table else ():
            metric, figure, selected = _published(entry, table, fits, cases)
            for case in selected:
                earlier = published.setdefault((case, metric), [])
                if any(figure.source == other.source for other in earlier):
                    raise entry.mistake(
                        f"this is a second fit for {case}; add the key that differs"
                    )
                earlier.append(figure)
        for case, own in asked.items():
            if {fit.bare for fit in own} & set(fits):
                raise item.mistake("an earlier fit has this metric and axis already; keep one")
            own += [
                dataclasses.replace(fit, published=tuple(published.get((case, fit.metric), ())))
                for fit in fits
            ]
    return [dataclasses.replace(case, fits=tuple(asked[case])) for case in cases]


def with_comparisons(cases: Sequence[Case], node: Node) -> list[Case]:
    asked: list[Comparison] = []
    for item in node.items():
        table = _table(item, _RATIO_KEYS, cases)
        require(item, table, "axis", "of", "to")
        axis = _axis(table["axis"], cases)
        of, to = (table[key].value for key in ("of", "to"))
        for key in ("of", "to"):
            if not isinstance(table[key].value, str | int | float):
                raise table[key].must_be("a number, a text, true or false")
            select(cases, table[key], {axis: table[key]})
        if of == to:
            raise table["to"].mistake(f"of and to are both {quote(of)}; name two values of {axis}")
        asked += [Comparison(metric, axis, of, to) for metric in _metrics(table)]
    return [dataclasses.replace(case, comparisons=tuple(asked)) for case in cases]


def _table(node: Node, keys: Sequence[str], cases: Sequence[Case]) -> dict[str, Node]:
    table = node.table(spelling)
    misplaced = f"belongs to the benchmark; move it above [benchmark.{node.key}]"
    advice = dict.fromkeys([*axis_names(cases), "repeats"], misplaced)
    refuse_unknown(table, keys, f"in {node.key}", advice)
    return table


def _metrics(table: Mapping[str, Node]) -> list[str]:
    return table["metric"].axis(read_metric) if "metric" in table else ["wall_seconds"]


def _axis(node: Node, cases: Sequence[Case]) -> str:
    names = [name for name in axis_names(cases) if name != "revision"]
    for name in (node.text(), spelling(node.text())):
        if name in names:
            return name
    raise node.must_be("parties, a parameter or a shared option", names)


def _numeric_axis(node: Node, cases: Sequence[Case], *, positive: bool) -> str:
    name = _axis(node, cases)
    for case in cases:
        value = case.setting(name)
        if not can_be_fitted(value, positive=positive):
            found = "is not set" if value is None else f"is {quote(value)}"
            kind = "positive numbers" if positive else "numbers"
            raise node.mistake(f"{node.key} must name an axis of {kind}, but {name} {found}")
    return name


def _published(
    node: Node, table: Mapping[str, Node], fits: Sequence[Fit], cases: Sequence[Case]
) -> tuple[str, PublishedFit, list[Case]]:
    """The metric, the published fit, and the cases that it belongs to."""
    figures, axes = _FIGURES[fits[0].model], axis_names(cases)
    own = [*figures, "metric", "source", *(["unit", "divisor"] if "a" in figures else [])]
    keys = value_keys(node, axes)
    refuse_unknown(keys, [*own, *axes], "in a published fit")
    if "source" in table:
        keys.setdefault("source", table["source"])
    require(node, keys, *figures, "source", *(["metric"] if len(fits) > 1 else []))
    metrics = [fit.metric for fit in fits]
    metric = keys["metric"].text() if "metric" in keys else metrics[0]
    if metric not in metrics:
        raise keys["metric"].must_be("one of this fit's metrics", metrics)
    scale = time_scale(keys["unit"], metric) if "unit" in keys else 1
    scale *= keys["divisor"].whole(1, 2**63) if "divisor" in keys else 1
    numbers = {name: keys[name].number() / scale for name in figures}
    if not 0 <= numbers.get("share", 0) <= 1:
        raise keys["share"].must_be("a number from 0 to 1")
    selected = select(cases, node, {name: key for name, key in keys.items() if name not in own})
    return metric, PublishedFit(keys["source"].text(), **numbers), selected
