import dataclasses

import pytest

from selftrust.apps.auction.terms import MAX_PRICE_BITS, RULES
from selftrust.bench.worker.builtin import auction
from selftrust.bench.worker.catalogue import BUILTINS
from tests.bench.worker.test_builtin import together, wrong


def test_the_catalogue_offers_what_the_terms_allow():
    parameters = BUILTINS["auction"].parameters
    assert (set(parameters["rule"].choices), parameters["bits"].most) == ({*RULES}, MAX_PRICE_BITS)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("bidders", [1, 6])
def test_each_rule_is_timed_with_its_material(rule, bidders):
    result = together("auction", bidders=bidders, rule=rule, bits=3)
    assert result.operations == bidders
    assert 0 < result.online["triples"] <= result.preprocessing["triples"]


def test_a_wrong_price_fails(monkeypatch):
    async def decide(*args, right=auction.decide):
        return dataclasses.replace(await right(*args), price=8)

    monkeypatch.setattr(auction, "decide", decide)
    with wrong("outcomes"):
        together("auction", bidders=2, bits=3)
