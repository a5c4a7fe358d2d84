import inspect

import pytest

from tests.limits.capped import capped
from tests.limits.rows import NO_REFUSAL, count_refusals


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    rows = {row for mark in pyfuncitem.iter_markers("past") for row in mark.args}
    caps = pyfuncitem.get_closest_marker("capped")
    if not rows and caps is None:
        return None
    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    refusals = capped(count_refusals, test, arguments, **(caps.kwargs if caps else {}))
    assert refusals >= len(rows - NO_REFUSAL.keys()), "it has not demanded a refusal for each row"
    return True
