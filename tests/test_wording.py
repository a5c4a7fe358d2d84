import pytest

from selftrust.wording import counted


@pytest.mark.parametrize(
    "text", ["0 rows", "1 row", "1,000 rows", "1 party", "2 parties", "1 child", "3 children"]
)
def test_a_noun_agrees_with_its_number(text):
    count, word = text.split()
    noun = {"r": "row", "p": "party", "c": "child"}[word[0]]
    assert counted(int(count.replace(",", "")), noun) == text
