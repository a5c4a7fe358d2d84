"""A definition in people's words."""

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.report import amount
from selftrust.apps.deployment.words import aligned, server_rows
from selftrust.wording import counted


def summary(definition: Definition) -> str:
    terms, decimals = definition.terms, definition.decimals
    units = f", {counted(terms.units, 'unit')}" if terms.rule == "uniform-price" else ""
    rows = {
        "Auction": definition.name,
        "Rule": f"{terms.rule}{units}, reserve {amount(terms.reserve, decimals)}",
        "Prices": f"{amount(0, decimals)} to {amount((1 << terms.bits) - 1, decimals)}",
    }
    if terms.quantity_bits:
        rows["Quantities"] = f"up to {(1 << terms.quantity_bits) - 1:,}"
    rows |= {
        "Deadline": definition.closing_time,
        "Bidders": f"{len(definition.bidders):,}",
        "Triples": definition.options.preprocessing,
    }
    rows |= server_rows("Server", definition.roster, definition.addresses)
    return aligned(rows | {"Fingerprint": definition.fingerprint})
