"""Each mistake is named with its line. In these files, `#!` marks the line."""

import pytest

from selftrust.bench.campaign import read_campaign
from selftrust.errors import InputError
from tests.bench.campaign.rig import MUL, OWN, commit, read

PUBLISHED = MUL + '[benchmark.published]\nsource = "A"\n'
HUNDRED = list(range(1, 101))

MISTAKES = [
    ("repeat = 3 #!\n" + MUL, "did you mean 'repeats'?"),
    ('[[benchmarks]] #!\nname = "mul"', "did you mean 'benchmark'?"),
    ('[benchmark] #!\nname = "mul"', "[[benchmark]], in double brackets"),
    ("count = 3 #!\n" + MUL, "count must stand under a [[benchmark]]"),
    (MUL + MUL + "partys = 2 #!", "'partys' for mul; did you mean 'parties'?"),
    (MUL + "Count = 2 #!", "did you mean 'count'?"),
    (MUL + 'hosts = ["a"] #!', "hosts must stand above the first [[benchmark]]"),
    (MUL + "batch-size = 2 #!", "the size of a batch is count"),
    (MUL + "[benchmark.params]\ncuont = 2 #!", "did you mean 'count'?"),
    (MUL + "[benchmark.params]\nparties = 2 #!", "move it out of params"),
    (MUL + "count = 1\nparams.count = 2 #!", "both directly and in params"),
    (MUL + "max-wait = 1\nmax_wait = 2 #!", "are the same key"),
    ('[[benchmark]]\nname = "mull" #!', "did you mean 'mul'?"),
    ('[[benchmark]]\nnmae = "mul" #!', "did you mean 'name'?"),
    ('[[benchmark]]\nname = ["mul", "open"] #!', "name must be text"),
    ("[[benchmark]] #!\ncount = 1", "needs name"),
    (OWN + 'name = "mine" #!', "either name or function"),
    (MUL + 'preprocessing = "insecrue" #!', "not 'insecrue'; did you mean 'insecure'?"),
    (MUL + 'mode = "chian" #!', "did you mean 'chain'?"),
    ("security = 57 #!\n" + MUL + "security = 40", "security must be a whole number from 1 to 56"),
    (MUL + "timeout = true #!", "timeout must be a positive number of seconds, not true"),
    (MUL + "stats = 1 #!", "true or false"),
    (MUL + 'listen = ":9000" #!', "a host has address and ports"),
    ('passphrase-file = "p" #!\n' + MUL, "fresh keys"),
    (MUL + "parties = [\n 2,\n # a comment ]\n 10, #!\n 3,\n]", "from 2 to 9, not 10"),
    (MUL + "parties = 1 #!", "from 2 to 9, not 1"),
    (MUL + 'count = "100" #!', "count must be a whole number from 1, not '100'"),
    (MUL + "count = [] #!", "count is an empty list"),
    (MUL + "count = [1, 2, 1] #!", "count has 1 twice"),
    (MUL + "count = 0x" + "f" * 5000 + " #!", "too long a number"),
    (MUL + "repeats = [1, 2] #!", "repeats must be a whole number"),
    (MUL + "repeats = 0 #!", "from 1"),
    (MUL + "time_limit = nan #!", "time_limit must be a positive number"),
    (MUL + 'title = "a\\u0000" #!', "NUL"),
    ('note = """\n[[benchmark]]\nseed = 1\n"""\nseed = 1.5 #!\n' + MUL, "seed must be a whole"),
    (MUL + "without = 4 #!", "with parties = 3, without names party 4"),
    (MUL + 'without = "1,2" #!', "leave at least 2"),
    (MUL + 'without = "1;2" #!', 'as in "2,4"'),
    (MUL + 'parties = 4\nwithout = ["1,2", [2, 1]] #!', "twice"),
    (MUL + '[[benchmark]] #!\nname = "mul"\nchecks = "lazy"', "on line 1 already"),
    (
        f'[[benchmark]] #!\nname = "broadcast"\ncount = {HUNDRED}\nsize = {HUNDRED}\n'
        f"wait = {HUNDRED}\ntimeout = {HUNDRED}",
        "100,000,000 cases",
    ),
    ('hosts = ["a", "b"]\n' + MUL + "parties = [2, 3] #!", "3 parties need 3 hosts"),
    ('hosts = ["-oProxyCommand=x"] #!\n' + MUL, "starts with '-'"),
    ('hosts = "a, b" #!\n' + MUL, "each host by itself"),
    ('hosts = ["a", "a"] #!\n' + MUL, "slots = 2"),
    ('[[hosts]]\nssh = "a"\n[[hosts]]\nssh = "b"\nadress = "c" #!\n' + MUL, "mean 'address'?"),
    ('hosts = [{ ssh = "a", address = "a:9000" }] #!\n' + MUL, "without a port"),
    ('hosts = [{ ssh = "a", ports = "91-90" }] #!\n' + MUL, '"9000-9100"'),
    ('hosts = [{ ssh = "a", ports = 9000, slots = 3 }] #!\n' + MUL, "a port for each"),
    ("hosts = [{ slots = 3 }] #!\n" + MUL, "needs ssh"),
    ('ssh_config = "none" #!\n' + MUL, "which is no file"),
    ('repository = "none" #!\n' + MUL, "is no folder"),
    ('revision = "HEAD" #!\n' + MUL, "repository"),
    (PUBLISHED + "values = [\n{ value = 1 },\n{ parties = 4, value = 1 }, #!\n]", "parties = 4"),
    (PUBLISHED + "values = [\n{ value = 1 },\n{ value = 2 } #!\n]", "a second value"),
    (PUBLISHED + "values = [{ partis = 3, value = 1 }] #!", "did you mean 'parties'?"),
    (PUBLISHED + "values = [{ parties = 3 }] #!", "value is missing"),
    (PUBLISHED + "values = [{ value = inf }] #!", "value must be a number"),
    (PUBLISHED + 'values = [{ value = 1 }]\nmetric = "cpu_second" #!', "mean 'cpu_seconds'?"),
    (PUBLISHED + 'values = [{ value = 1 }]\nmetric = "rounds"\nunit = "s" #!', "only for times"),
    (PUBLISHED + "count = 5 #!", "move it above [benchmark.published]"),
    ('[[benchmark]]\nfunction = "bench.py" #!', "FILE:FUNCTION"),
    ('[[benchmark]]\nfunction = "none.py:f" #!', "none.py"),
    ('[[benchmark]]\nfunction = "bnch.py:f" #!', "no bnch.py; did you mean 'bench.py'?"),
    ('[[benchmark]]\nfunction = "bench:f" #!', "no bench; did you mean 'bench.py'?"),
    ('[[benchmark]]\nfunction = "bench.py:ff" #!', "did you mean 'f'?"),
    (OWN + "params = { row = 1 } #!", "no parameter 'row'; did you mean 'rows'?"),
    (OWN + "params = { timer = 1 } #!", "is given it already"),
    (OWN + "rows = 1 #!", "go under params"),
    (OWN + "params = 1 #!", "params must be a table"),
    (OWN + "params = { rows = 2024-01-01 } #!", "rows has a date"),
    (OWN + "params = { rows = [[1.0, nan]] } #!", "rows has nan"),
    (MUL + '"\\u001b[2J" = 1 #!', "\\x1b[2J"),
]


def refusal(folder, text, **overrides):
    with pytest.raises(InputError) as caught:
        read(folder, text, **overrides)
    return str(caught.value)


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_a_mistake_in_the_file(tmp_path, text, words):
    (tmp_path / "bench.py").write_text("async def f(rt, timer, rows=1): pass")
    message = refusal(tmp_path, text)
    line = text[: text.index("#!")].count("\n") + 1
    assert message.startswith(f"{tmp_path / 'c.toml'}, line {line}: ")
    assert words in message
    assert message.isprintable()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\nasync def f(rt, timer:\n", "bench.py, line 2: SyntaxError"),
        ("def f(rt, timer): pass", "must be `async def f(rt, timer, ...)`"),
        ("async def f(rt, timer): yield", "without `yield`"),
        ("async def f(rt): pass", "must take rt and timer"),
        ("async def f(rt, timer, rows, other=1): pass", "needs rows"),
        ("async def f(rt, timer, *, rows): pass", "needs rows"),
        ("class A:\n async def f(rt, timer): pass", "has no async function 'f'"),
    ],
)
def test_a_mistake_in_the_function(tmp_path, source, words):
    (tmp_path / "bench.py").write_text(source)
    assert words in refusal(tmp_path, OWN)


def test_each_revision_is_checked(tmp_path):
    commit(tmp_path, "release", {"bench.py": "async def f(rt, timer): pass"})
    commit(tmp_path, "later", {"bench.py": "async def f(rt, timer, rows): pass"})
    text = OWN + 'params.rows = 1\nrevision = ["later", "release"]'
    assert "(bench.py at release, line 1) has no parameter 'rows'" in refusal(tmp_path, text)
    misspelt = text.replace("bench.py", "bnch.py")
    assert "no bnch.py at later; did you mean 'bench.py'?" in refusal(tmp_path, misspelt)
    message = refusal(tmp_path, MUL, revisions=["relaese"])
    assert message.startswith("--revision: ")
    assert "release" in message


def test_hosts_need_a_relative_path(tmp_path):
    (tmp_path / "bench.py").write_text("async def f(rt, timer): pass")
    text = f'[[benchmark]]\nfunction = "{tmp_path}/bench.py:f"'
    assert "line 2: function must be relative" in refusal(tmp_path, text, hosts="abc")


def test_mistakes_that_have_no_key(tmp_path):
    assert "nothing to run" in refusal(tmp_path, "")
    assert "line 2" in refusal(tmp_path, "[[benchmark]]\nname = mul\n")
    assert refusal(tmp_path, MUL, repeats=0).startswith("--repeats: the value must be")
    with pytest.raises(InputError, match=r"did you mean '.*/c\.toml'"):
        read_campaign(str(tmp_path / "c.tmol"))
