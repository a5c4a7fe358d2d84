from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

import pytest

from selftrust.forms import fits


@dataclass
class Point:
    x: int
    tags: list[str] = field(default_factory=list)
    y: float | None = None


class Named(TypedDict):
    name: str
    at: NotRequired[Point]


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        (int, [0, 2**99], [True, 1.0, "1", None]),
        (float, [1, -0.5], [True, float("inf"), float("nan"), 10**400]),
        (str | None, ["", None], [0, []]),
        (Literal["a", 1], ["a", 1], ["b", True, 1.0, []]),
        (list[int], [[], [1, 2]], [[1, "2"], {}, ""]),
        (tuple[int, ...], [[], [1]], [[None], 1]),
        (tuple[int, str], [[1, "a"]], [[1], [1, "a", 2], ["a", 1], "ab"]),
        (Mapping[str, Any], [{}, {"a": []}], [[], None]),
        (dict[str, int], [{"a": 1}], [{"a": "1"}]),
        (Point, [{"x": 1}, {"x": 1, "y": 2, "tags": []}], [{}, {"x": 1, "z": 0}, {"x": ""}, [1]]),
        (Named, [{"name": ""}, {"name": "", "at": {"x": 1}}], [{}, {"name": "", "at": {}}]),
    ],
)
def test_what_fits_a_form(form, good, bad):
    assert [value for value in good + bad if fits(value, form)] == good
