"""What a correct campaign file means."""

import codecs
from pathlib import Path

import pytest

from selftrust.bench.campaign import read_campaign, read_pool
from selftrust.bench.host import Host
from selftrust.bench.model import Published
from tests.bench.campaign.rig import MUL, OWN, commit, read
from tests.launch.rig import EXAMPLES

SHIPPED = Path(__file__).parents[3] / "src/selftrust/bench/shipped"


def test_lists_are_axes_and_the_top_has_defaults(tmp_path):
    campaign = read(
        tmp_path,
        """
        repeats = 2
        checks = "eager"
        [[benchmark]]
        name = "random_triple"
        parties = [2, 9]
        "λ" = [0.25, 1]
        params = { d = 3 }
        random-share = ["rand", "fpp"]
        [[benchmark]]
        name = "powmod"
        checks = "lazy"
        repeats = 7
        warmup = 1
        time_limit = 30
        """,
    )
    fixed = {"count": 10, "d": 3, "checks": "eager"}
    assert [case.settings for case in campaign.cases] == [
        {"parties": parties, "lam": lam, **fixed, **share}
        for parties in (2, 9)
        for lam in (0.25, 1)
        for share in ({}, {"random_share": "fpp"})
    ] + [{"parties": 1, "count": 50}]
    plans = [(entry.repeats, entry.warmup, entry.time_limit) for entry in campaign.entries]
    assert plans == [(2, 0, 3600)] * 8 + [(7, 1, 30)]
    assert campaign.name == "c"


def test_without_is_an_axis(tmp_path):
    campaign = read(tmp_path, MUL + 'parties = 5\nwithout = [[], 1, "4, 2", [5, 3]]')
    assert [case.options["without"] for case in campaign.cases] == [[], [1], [2, 4], [3, 5]]


def test_a_functions_params_keep_their_names_and_types(tmp_path):
    (tmp_path / "bench.py").write_text("async def f(rt, timer, **params): raise SystemExit")
    campaign = read(tmp_path, OWN + "params = { a-b = [[1, 2]], lambda = [1, true], parties = {} }")
    assert [repr(case.params) for case in campaign.cases] == [
        repr({"a-b": [1, 2], "lambda": value, "parties": {}}) for value in (1, True)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "from elsewhere import g as f",
        "from elsewhere import *",
        "@decorated\ndef f(): pass",
        "f = make()",
        "def f(rt, timer, rows): return g(rt, timer)",
        "if x:\n async def f(rt, timer, rows): pass\nelse:\n async def f(rt, timer): pass",
        "async def f(*args, rows, other=1):\n def inner(): yield",
        "globals()['f'] = g",
    ],
)
def test_a_function_that_may_be_right_is_let_through(tmp_path, source):
    (tmp_path / "bench.py").write_text(source)
    assert len(read(tmp_path, OWN + "params.rows = 1").cases) == 1


def test_hosts(tmp_path):
    (tmp_path / "config").touch()
    text = """
        ssh_config = "config"
        hosts = ["a", { ssh = "b", address = "::1", slots = 3, python = "py", ports = "90-92" }]
        """
    b = Host("b", "::1", 3, "py", range(90, 93))
    campaign = read(tmp_path, text + MUL)
    assert (campaign.hosts, campaign.ssh_config) == ([Host("a"), b], tmp_path / "config")
    assert read(tmp_path, text + MUL, hosts=["b", "c"]).hosts == [b, Host("c")]
    assert read_pool(str(tmp_path / "c.toml")) == ([Host("a"), b], tmp_path / "config")


def test_published_figures_go_to_the_cases_that_they_select(tmp_path):
    campaign = read(
        tmp_path,
        MUL
        + """parties = [2, 3]
        [[benchmark.published]]
        source = "A"
        unit = "ms"
        values = [{ parties = 2, checks = "lazy", count = 100, value = 250, deviation = 125 }]
        [[benchmark.published]]
        source = "B"
        metric = "rounds"
        values = [{ value = 4 }]
        """,
    )
    rounds = Published("B", 4, None, "rounds")
    assert [case.published for case in campaign.cases] == [
        (Published("A", 0.25, 0.125), rounds),
        (rounds,),
    ]


def test_revisions_and_overrides(tmp_path):
    first = commit(tmp_path, "v1", {"bench.py": "async def f(rt, timer): pass"})
    second = commit(tmp_path, "v2", {"bench.py": "async def f(rt, timer): return"})

    def revisions(text, **overrides):
        cases = read(tmp_path, text, **overrides).cases
        return [(case.revision.label, case.revision.commit) for case in cases]

    assert revisions('revision = ["v1", "HEAD"]\n' + OWN) == [("v1", first), ("HEAD", second)]
    assert revisions('repository = "."\n' + OWN) == [("HEAD", second)]
    assert revisions(OWN + 'revision = "gone"', revisions=["v2"]) == [("v2", second)]
    assert read(tmp_path, OWN + "repeats = 9", repeats=2).entries[0].repeats == 2


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_a_file_as_windows_saves_it(tmp_path, mark, encoding):
    text = 'name = "Größe"\n' + MUL + "count = [1, 2]\n"
    (tmp_path / "w.toml").write_bytes(mark + text.replace("\n", "\r\n").encode(encoding))
    campaign = read_campaign(str(tmp_path / "w.toml"))
    assert (campaign.name, [case.params["count"] for case in campaign.cases]) == ("Größe", [1, 2])


@pytest.mark.parametrize("name", sorted(path.stem for path in SHIPPED.glob("*.toml")))
def test_a_shipped_campaign_is_found_by_its_name(name):
    assert read_campaign(name).folder.samefile(SHIPPED)


def test_the_example():
    assert len(read_campaign(str(EXAMPLES / "campaign.toml")).cases) == 6
