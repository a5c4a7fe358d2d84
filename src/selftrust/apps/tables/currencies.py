"""The signs and codes that may stand beside an amount, and which of them can mean the same."""

import re
import unicodedata

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"
_CROWNS = "DKK NOK SEK ISK"
_SIGNS = {
    "$": _DOLLARS,
    "US$": "USD",
    "$US": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "$CA": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "S$": "SGD",
    "HK$": "HKD",
    "NT$": "TWD",
    "MX$": "MXN",
    "R$": "BRL",
    "€": "EUR",
    "EURO": "EUR",
    "EUROS": "EUR",
    "£": "GBP EGP",
    "¥": "JPY CNY",
    "円": "JPY",
    "元": "CNY TWD",
    "₹": "INR",
    "RS": "INR PKR LKR NPR",
    "FR": "CHF",
    "SFR": "CHF",
    "KR": _CROWNS,
    "ZŁ": "PLN",
    "KČ": "CZK",
    "FT": "HUF",
    "LEI": "RON",
    "₽": "RUB",
    "₴": "UAH",
    "₺": "TRY",
    "₩": "KRW",
    "₪": "ILS",
    "₦": "NGN",
    "₱": "PHP",
    "₫": "VND",
    "฿": "THB",
    "RP": "IDR",
    "RM": "MYR",
}
# Any three capitals would not do: "5 MIO" is not five.
_CODES = " ".join([*_SIGNS.values(), "ZAR AED SAR QAR KWD BHD BGN BDT KES MAD TND PEN"]).split()
_MEANINGS = {code: frozenset([code]) for code in _CODES} | {
    sign: frozenset(codes.split()) for sign, codes in _SIGNS.items()
}


def currencies(sign: str) -> frozenset[str]:
    """The currencies that `sign` can stand for. Empty if it is no currency's."""
    if len(sign) == 1 and unicodedata.category(sign) == "Sc":
        return _MEANINGS.get(sign, frozenset(sign))
    return _MEANINGS.get(sign.upper().removesuffix("."), frozenset())


def split_unit(title: str) -> tuple[str, str]:
    """A column's name and its unit, as in "Bid (EUR)", "Weight [kg]" and "Price in €"."""
    if match := re.fullmatch(r"(.+?) ?[(\[](?:in )?([^()\[\]]*)[)\]]", title):
        return match[1], match[2]
    if (match := re.fullmatch(r"(.+?)[ _](?:in |en )?([^ _]+)", title)) and currencies(match[2]):
        return match[1], match[2]
    return title, ""
