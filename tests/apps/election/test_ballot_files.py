"""Ballot files as councils and spreadsheets save them."""

from collections import Counter

import pytest

from selftrust.apps import read_ballots
from selftrust.errors import InputError, UsageError
from tests.shared import shared_json, shared_path

ABC = ("Ann", "Bob", "Cy")
NAMES = "".join(f"# ALTERNATIVE NAME {n}: {name}\n" for n, name in enumerate(ABC, 1))
END = '0\n"Ann"\n"Bob"\n"Cy"\n"Mayor"\n'
RANKS = "Rank 1,Rank 2,Rank 3\n"
# The same four voters in every dialect.
VOTERS = [((0,), (1,))] * 2 + [((2,), (0, 1)), ((1,),)]
DIALECTS = [
    ("a.toi", f"# NUMBER VOTERS: 4\n{NAMES}2: 1,2\n1: 3, {{2, 1}}\n1: 2\n"),
    ("a.txt", f"{NAMES}2: 1,2,1\n1: 3,{{}},{{1,2}}\n0: 3\n1: 2"),
    ("a.toi", "3\n1,Ann \n2,Bob \n3,Cy \n4,4,3\n2,1,2\n1,3,{1,2}\n1,2\n"),
    ("a", "3\n0,Ann\n1,Bob\n2,Cy\n4,4,3\n2,0,1\n1,2,{0,1}\n1,1\n"),
    ("a.blt", f"3 1\n2 1 2 0\n1 3 1=2 0\n1 2 0\n{END}"),
    ("a.txt", f"# Ours\n3 1 # sizes\n(a 1) 2 1 - 2 0\n\n(b) 1.0 3 2 = 1 0 # tie\n1\t2 2 0\n{END}"),
    ("a.blt", '3 1\n2 1 2 0\n1 3 1=2 0\n1 2 0\n0\n"Ann" "Bob" "Cy" "Mayor"\n'),
    ("a.blt", f"3 1\n2 1 2 0\n1 3 1=2 0\n1 2 0\n0\n{NAMES}Mayor"),
    ("a.blt", "4 1\n-2\n2 1 2 3 0\n1 2=4 1=3 0\n1 2 3 0\n0\nAnn\nGone\nBob\nCy\nMayor"),
    ("a.blt", "3 1,\n2 1 2 0,\n1 3 1=2 0,\n1 2 0,\n0,\nAnn,\nBob,\nCy,\nMayor,"),
    (
        "a.csv",
        '3,1,\n2,1,2,\n1,3,1=2,\n1,2,\n"Candidate 1","Ann",""\n"Candidate 2","Bob"\n'
        '"Candidate 3","Cy"\n""Mayor, North"",',
    ),
    ("a.csv", f"{RANKS}Ann,Bob,\nAnn,skipped,Bob\nCy,Ann|Bob\nBob,overvote,Cy\n"),
    ("a.csv", "Ballot ID;2nd choice;First choice\n1;Bob;Ann\n2;Bob;ann\n3;Ann=Bob;Cy\n4;Bob;Bob\n"),
    ("a.tsv", "Count\tChoice_1\tChoice_2\n2\tAnn\tBob\n1\tCy\tBob | Ann\n1\tundervote\tBob\n"),
    ("a.csv", "Our vote,2024,\n\nid,1,2\n1,Ann,Bob\n2,Ann,Bob\n3,Cy,Ann|Bob\n4,Bob,\nMade by us\n"),
    ("a.csv", "Erste Wahl,Zweite Wahl\nAnn,Bob\nAnn,Bob\nCy,Ann|Bob\nBob,\n"),
    ("a.csv", "Ann,Bob\nAnn,Bob\nCy,Ann|Bob\nBob\n"),
    ("a.csv", "Ann,Bob,Cy\n1,2,\n  \n1.0,3.0,0\nAnn,Bob,Cy\n2nd,2nd,1st\n,1,\n,,\n"),
    ("a.csv", "sep=;\nPrecinct;Ann;Bob;Cy;Weight\n7;1;2;;2\n7;2;2;1;1\n8;;1;;1\nTotal;;;;4\n"),
    (
        "a.csv",
        "Timestamp,Mayor [Ann],Mayor [Bob],Mayor [Cy],I am a member\n"
        + "2024/01/02 10:00,1st choice,2nd choice,,Yes\n" * 2
        + "2024/01/02 10:01,2nd choice,2nd choice,1st choice,Yes\n"
        + "2024/01/02 10:02,,1st choice,,Yes\n",
    ),
]


@pytest.fixture
def read(tmp_path):
    def read(name, text, saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return read_ballots(tmp_path / name, **options)

    return read


def voters(runs):
    return [ranking for ranking, weight in runs for _ in range(weight)]


@pytest.mark.parametrize(
    "name",
    [
        "takoma-park-2007-ward5.toi",
        "falkirk-south-2021.blt",
        "burlington-2009-mayor.toi",
        "dublin-west-2002.soi",
    ],
)
def test_real_elections_have_the_expected_ballots(name):
    expected = shared_json("data/expected.json")[name]
    file = read_ballots(shared_path(f"data/{name}"))
    [contest] = file.contests
    firsts = Counter()
    for ranking, weight in contest.ballots:
        if len(ranking[0]) == 1:
            firsts[str(ranking[0][0] + 1)] += weight
    assert (len(file), file.notes) == (expected["ballots"], ())
    assert list(contest.candidates) == list(expected["candidates"].values())
    assert len(dict(contest.ballots)) == expected["distinct_rankings"]
    assert firsts == expected["first_preferences"]


@pytest.mark.parametrize(("name", "text"), DIALECTS, ids=range(len(DIALECTS)))
def test_every_dialect_gives_the_same_ballots(read, name, text):
    for encoding, end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")):
        [contest] = read(name, text.replace("\n", end), encoding).contests
        assert (contest.candidates, voters(contest.ballots)) == (ABC, VOTERS)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Lee, Ann (Lab)", "Lee, Ann (Lab)"),
        ('"Ann LEE" "Labour, Co-op"', "Ann LEE (Labour, Co-op)"),
        ('"Ann LEE ""Labour Party"""', "Ann LEE (Labour Party)"),
        ('"Lab ""Ann LEE"" "', "Ann LEE (Lab)"),
        ('"""Ann LEE"" ""Labour"" "', "Ann LEE (Labour)"),
        ('"Ann ""Red"" Lee" # sitting', 'Ann "Red" Lee'),
        ('"Ann "Red" Lee"', 'Ann "Red" Lee'),
        ("List #2", "List #2"),
        ("<b>=1+1</b>", "<b>=1+1</b>"),
        ("Bob", "Bob (2)"),
        ("A\x1b[2J\x89", "A\ufffd[2J\ufffd"),
        ("a" * 200, "a" * 99 + "…"),
    ],
)
def test_names_in_blt(read, written, name):
    [contest] = read("a.blt", f"2 2\n1 2 0\n0\nBob\n{written}\nWard 1\n").contests
    assert (contest.candidates, contest.name, contest.seats) == (("Bob", name), "Ward 1", 2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.soi", "\n", "the file is empty"),
        ("a.soi", NAMES, "no ballots"),
        ("a.soi", f"# NUMBER VOTERS: 1000000000\n{NAMES}1: 1", "line 1: .* at most 1,000,000"),
        ("a.soi", "# NUMBER ALTERNATIVES: 1000000000\n1: 1", "line 1: .* 1 to 1,000"),
        ("a.soi", f"{NAMES}600000: 1\n600000: 2", "line 5: .*1,200,000 ballots"),
        ("a.soi", f"{NAMES}{'9' * 5000}: 1", "line 4: .* too large"),
        ("a.soi", f"# NUMBER VOTERS: 5\n{NAMES}4: 1", "line 1: .*5 voters.* add up to 4"),
        ("a.soi", f"# NUMBER ALTERNATIVES: 4\n{NAMES}4: 1", "line 1: .*but names 3"),
        ("a.soi", f"{NAMES}1: 1,4", "line 4: there is no candidate 4"),
        ("a.soi", f"{NAMES}-1: 1", "line 4: .*whole number"),
        ("a.soi", f"{NAMES}1: 1\n7", "line 5: .*not a count and an order"),
        ("a.toi", f"{NAMES}1: 1,{{2,3", "line 4: .*not an order"),
        ("a.txt", f"# DATA TYPE: wmd\n{NAMES}1,2,3", "line 1: the data type"),
        ("a.blt", "1000000000 1\n", "line 1: .* 1 to 1,000"),
        ("a.blt", f"3 4\n1 1 0\n{END}", "line 1: 3 candidates cannot fill 4"),
        ("a.blt", f"3 1\n1000000000 1 0\n{END}", "line 2: .* at most 1,000,000"),
        ("a.blt", f"3 1\n0.5 1 0\n{END}", "line 2: .*fractional"),
        ("a.blt", f"3 1\n1,5 1 0\n{END}", "line 2: .*fractional"),
        ("a.blt", f"3 1\n1 1 2\n{END}", "line 2: .*end with 0"),
        ("a.blt", f"3 1\n1 1 0 2 0\n{END}", "line 2: there is no candidate 0"),
        ("a.blt", f"3 1\n1 1 0\n0\n1 2 0\n{END}", "line 4: .*after the lone 0"),
        ("a.blt", "3 1\n1 1 0\n1 2", "line 3: .*cut short"),
        ("a.blt", "3 1\n1 1 0\n0\nAnn\nBob", "line 5: .*2 of the 3 names"),
        ("a.csv", RANKS, "no ballots"),
        ("a.csv", "Count,Rank 1\n1000000000,Ann\n", "line 2: .* at most 1,000,000"),
        ("a.csv", "Count,Rank 1\n1.000,Ann\n", "line 2: .*fractional"),
        ("a.csv", f"{RANKS}Ann,Bob,\nAnn,Bob,Cy,Di\n", "line 3: .*more cells"),
        ("a.csv", f'{RANKS}Ann,Bob,\n"Ann,Bob,\n', "line 3: a quotation mark"),
        ("a.csv", "Ann,Bob\n1,2\n2,1\n1,maybe\n", "line 4: 'maybe' under 'Bob'"),
        ("a.csv", "Ann,Bob\n1E+00,2\n2E+00,1\n", "line 2: .* under 'Ann'"),
        ("a.csv", "Ann,Bob\n1,2\n1,70\n", "line 3: '70' under 'Bob'"),
        ("a.csv", "Ann,Bob\n1,2\n1,X\n", "line 3: .*both ranks and marks"),
        ("a.csv", "id,1,2\n1,2,1\n", "line 1: .*a rank or a candidate"),
        ("a.csv", "Rank 1,1st choice\nAnn,Bob\n", "line 1: .*both rank 1"),
        ("a.csv", 'Choice\nAnn\nBob\n"Ann, Bob"\n', "line 4: .*several candidates"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_names_its_line(read, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, text)


def test_contests_side_by_side_stay_aligned(read):
    text = "Mayor Rank 1,Mayor Rank 2,Tax [Yes],Tax [No],Count\nBob,Ann,,,2\n,,,x,1\n"
    mayor, tax = read("a.csv", text).contests
    assert (mayor.name, mayor.ballots) == ("Mayor", [(((1,), (0,)), 2), ((), 1)])
    assert (tax.candidates, tax.ballots) == (("Yes", "No"), [((), 2), (((1,),), 1)])
    assert read("a.csv", text, contest="tax").contests == [tax]
    assert read("a.csv", text, contest=1).contests == [mayor]
    with pytest.raises(UsageError, match="1 'Mayor', 2 'Tax'"):
        read("a.csv", text, contest="Judge")


def test_no_row_vanishes_without_a_note(read):
    file = read("a.csv", "Ann,Bob\nx,\n,\nAnn,Bob\nTRUE,yes\n,\n")
    assert voters(file.contests[0].ballots) == [((0,),), (), ((0, 1),)]
    assert [note.split(": ", 1)[1] for note in file.notes] == [
        "line 3: empty cells, counted as a blank ballot",
        "line 4: the header again, not counted",
        "line 6: empty cells, not counted",
    ]
    assert len(read("a.csv", "ID,Ann,Bob\n1,,\n,,\n2,x,\n3,,\n")) == 3


def test_a_complete_order_does_not_approve_of_its_last_rank(read):
    text = f"{NAMES}2: 3,1,2\n1: 2,{{1,3}}\n"
    assert read("a.toc", text).contests[0].approvals() == [(((0, 2),), 2), (((1,),), 1)]
    assert voters(read("a.toi", text).contests[0].approvals()) == [((0, 1, 2),)] * 3


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("Ward,Lee\n1,2\n2,1\n", ("Ward", "Lee")),
        ("Ward,Lee,Kim\n1,1,2\n2,2,1\n", ("Lee", "Kim")),
        ("Yes,No\nx,\n,x\n", ("Yes", "No")),
        ("Ann,Bob,Cy\n1,,\n,1,\n", ABC),
        ("Vote\nBob\nAnn\nBob\n", ("Ann", "Bob")),
        ("id,Vote\n1,Yes\n2,No\n3,Yes\n", ("No", "Yes")),
        ("Rank 1,Rank 2\n10,9.0\n9,0\n", ("9", "10")),
        ("Rank 1\n=cmd|x!A0\nWrite-in\n", ("=cmd|x!A0", "Write-in")),
        ("Rank 1,Rank 2\n<b>A</b>,B > C\n", ("<b>A</b>", "B > C")),
        ("Mayor 1st Choice (12),Mayor 2nd Choice (13)\nAnn,Bob\n", ("Ann", "Bob")),
    ],
)
def test_who_the_candidates_of_a_spreadsheet_are(read, text, candidates):
    [contest] = read("a.csv", text).contests
    assert contest.candidates == candidates


def test_options_settle_what_a_file_leaves_open(read):
    text = "id,1,2,3\n7,3,1,2\n"
    assert read("a.csv", text, layout="ranks").contests[0].ballots == [(((2,), (0,), (1,)), 1)]
    assert read("a.csv", text, layout="candidates").contests[0].ballots == [(((1,), (2,), (0,)), 1)]
    [contest] = read("b.blt", "Rank 1\nЯна\n", "cp1251", format="csv", encoding="cp1251").contests
    assert (contest.name, contest.candidates) == ("b", ("Яна",))
    with pytest.raises(UsageError, match="preflib, blt, csv"):
        read("a.csv", text, format="xlsx")


@pytest.mark.parametrize("other", ["Cy.", "\uff23\uff59"])
def test_names_that_look_alike_are_two_with_a_warning(tmp_path, other):
    (path := tmp_path / "a.csv").write_text(f"{RANKS}Cy,Ann\nCy\nAnn,{other}\n", "utf-8")
    file = read_ballots(path)
    assert len(file.contests[0].candidates) == 3
    assert ["line 4" in note and "look alike" in note for note in file.notes] == [True]
