import dataclasses
import os
import platform
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from selftrust.bench.environments import Unsuitable
from selftrust.bench.host import Host
from selftrust.bench.hosts import Pool, link
from selftrust.errors import PeerLost
from tests.bench.hosts.scripted import FAMILY, coordinator, run, seen

pytestmark = pytest.mark.services

HOSTILE = "a b'c\"; touch pwned; $(touch pwned) `touch pwned` * \\ !x é"


@pytest.fixture
def said():
    return []


@pytest.fixture
def pool_of(sshd, said):
    def make(*hosts):
        hosts = [Host(host) if isinstance(host, str) else host for host in hosts]
        return Pool(hosts, ssh_config=sshd.config, say=said.append)

    return make


def test_each_host_is_reached_once_installed_once_and_left_tidy(sshd, pool_of, said, environment):
    platforms = []
    with pool_of("n1", "n2", "n3") as pool:
        pool.install(lambda found: platforms.append(found) or environment)
        script = "figures['home'] = os.environ['HOME']"
        outcomes = [run(pool, environment, script, 2, seed=str(seed)) for seed in (1, 2, 3, 4, 1)]
    with pool_of("n1", "n2") as pool:
        assert run(pool, environment, parties=2).error is None
    assert said == ["Installing on n1, n2, n3"]
    assert [sshd.logins(name) for name in ("n1", "n2", "n3")] == [2, 2, 1]
    assert {(found.version, found.machine) for found in platforms} == {
        (sys.version_info[:2], platform.machine())
    }
    assert outcomes[0].hosts == outcomes[-1].hosts
    assert len({tuple(outcome.hosts) for outcome in outcomes}) > 1
    for outcome in outcomes:
        assert seen(outcome, "home") == [str(sshd.home(name)) for name in outcome.hosts]
        assert len(set(outcome.hosts)) == 2
    assert sorted(os.listdir(sshd.cache("n3"))) == ["files-1", "library-1"]
    assert list(sshd.cache("n3").glob("library-1/selftrust_worker/__pycache__/*.pyc"))
    assert [os.listdir(sshd.temporary(name)) for name in ("n1", "n2", "n3")] == [[], [], []]


def test_addresses_ports_and_slots(pool_of, environment):
    # The scripted worker opens no socket, so these addresses are only handed on.
    hosts = [Host("n1", slots=2), Host("n2", "lan.invalid", ports=range(9000, 9101))]
    with pool_of(*hosts, Host("n3", "localhost"), Host("n4", "[::1]")) as pool:
        assert pool.capacity == 5
        outcome = run(pool, environment, parties=5)
    orders = zip(outcome.hosts, seen(outcome, "order"), strict=True)
    assert sorted((host, o["address"], o["bind"], o["ports"]) for host, o in orders) == [
        *[("n1", "127.0.0.1", "127.0.0.1", None)] * 2,
        ("n2", "lan.invalid", None, [9000, 9100]),
        ("n3", "127.0.0.1", "127.0.0.1", None),
        ("n4", "::1", "::1", None),
    ]


def test_hosts_that_cannot_be_used_are_named_and_left_out(sshd, pool_of, said, environment):
    old = sshd.home("n3") / "old"
    old.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, 9, 2)\nexec(sys.argv[-1])\n"
    )
    old.chmod(0o755)
    (sshd.home("n4") / "cache").write_text("a file where the folder should be")
    unfit = ["closed", Host("n2", python="python-absent"), Host("n3", python="~/old"), "n4"]
    with pool_of(Host("n1", slots=2), *unfit) as pool:
        pool.install(lambda _: environment)
        assert run(pool, environment, parties=2).hosts == ["n1", "n1"]
        with pytest.raises(PeerLost, match=r"3 parties.*without closed, n2, n3, n4.*room for 2"):
            run(pool, environment, parties=3)
    causes = ["Connection refused", "cannot run 'python-absent'", "is 3.9; set", "cannot store"]
    warnings = [line for line in said if "is left out" in line]
    for name, cause, line in zip(["closed", "n2", "n3", "n4"], causes, warnings, strict=True):
        assert line.startswith(f"Warning: {name} is left out: ")
        assert cause in line


def test_an_unsuitable_host_is_left_out(pool_of, said, environment):
    refusals = [Unsuitable("no wheel fits")]

    def environment_for(_):
        if refusals:
            raise refusals.pop()
        return environment

    with pool_of("n1", "n2") as pool:
        pool.install(environment_for)
        assert pool.capacity == 1
    assert said == ["Warning: n1 is left out: no wheel fits", "Installing on n2"]


@pytest.mark.parametrize(("fault", "hosts"), [("switch_off", 2), ("cut", 3)])
def test_a_run_that_loses_a_host_is_made_again(
    sshd, pool_of, said, environment, families, fault, hosts
):
    again = families.pipe + ".again"
    script = f"if not os.path.exists({again!r}):\n exec({FAMILY!r}); time.sleep(100)"
    with pool_of("n1", "n2", "n3") as pool, ThreadPoolExecutor() as threads:
        lost = run(pool, environment, parties=2).hosts[0]
        running = threads.submit(run, pool, environment, script, 2, pipe=families.pipe)
        families.meet(2)
        open(again, "w").close()
        getattr(sshd, fault)(lost)
        outcome = running.result()
        assert (outcome.error, pool.capacity) == (None, hosts)
        assert (lost in outcome.hosts) == (hosts == 3)
        families.wait_until_gone()
    assert any(line.startswith(f"Lost {lost} (") for line in said)


def test_a_host_that_falls_silent_is_noticed(pool_of, said, environment, monkeypatch):
    monkeypatch.setattr(link, "PATIENCE", 3)
    with pool_of("n1") as pool:
        (agent,) = seen(run(pool, environment, "figures['agent'] = os.getppid()", 1), "agent")
        # Heartbeats keep an idle connection for longer than either side's patience.
        threading.Event().wait(4)
        os.kill(agent, signal.SIGSTOP)
        try:
            assert run(pool, environment, parties=1).error is None
        finally:
            os.kill(agent, signal.SIGCONT)
    assert said[1:] == ["Lost n1 (it has been silent for 3 s); connecting again"]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "tcsh", "fish"])
def test_names_stay_text_under_a_noisy_login(sshd, pool_of, said, environment, shell):
    if shutil.which(shell) is None:
        pytest.skip(f"{shell} is not installed")
    sshd.login_script("n1").write_text(
        f"LOGIN_SHELL={shell}; echo '{{\"kind\": 1}}'; echo oh >&2; printf 'Hi \\377'\n"
        "(for n in 1 2 3 4 5; do sleep 0.1; printf late; done) &\n"
    )
    (sshd.home("n1") / "json.py").write_text("raise SystemExit('the home folder was imported')")
    (sshd.home("n1") / HOSTILE).symlink_to(os.path.realpath(sys.executable))
    files = environment.files.rename(environment.files.with_name(HOSTILE))
    (files / "campaign").rename(files / HOSTILE)
    environment = dataclasses.replace(environment, files=files, workdir=HOSTILE)
    with pool_of(Host("n1", python=f"~/{HOSTILE}"), HOSTILE, "-oProxyCommand=false") as pool:
        outcome = run(pool, environment, "figures['cwd'] = os.getcwd()", 1, name=HOSTILE)
    assert seen(outcome, "order")[0]["params"]["name"] == HOSTILE
    assert seen(outcome, "cwd")[0].endswith(HOSTILE)
    assert ["no SSH destination" in line for line in said] == [True, True, False]
    assert not list(sshd.folder.rglob("pwned"))


def test_hosts_with_one_home_install_and_clean_together(sshd, pool_of, said, environment):
    noise = os.urandom(3 << 20)
    (environment.files / "large").write_bytes(noise)
    with pool_of("n1", "twin") as pool:
        script = "figures['data'] = open('data.txt').read(); open('data.txt', 'w').write('spoilt')"
        for _ in range(2):
            assert seen(run(pool, environment, script, 2), "data") == ["fresh", "fresh"]
        assert sorted(os.listdir(sshd.cache("n1"))) == ["files-1", "library-1"]
        assert (sshd.cache("n1") / "files-1" / "large").read_bytes() == noise
        pool.clean()
        assert os.listdir(sshd.cache("n1")) == []
        assert run(pool, environment, parties=2).error is None
    assert [line.split()[0] for line in said] == ["Installing", "Installing"]


def test_ctrl_c_passes_through_once_the_parties_are_gone(sshd, tmp_path, families):
    with coordinator(tmp_path, families, ["n1", "n2"], sshd.config) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[0].endswith("KeyboardInterrupt\n")
        assert families.remains() == []


@pytest.mark.parametrize(("number", "patience"), [(signal.SIGKILL, 1000), (signal.SIGSTOP, 3)])
def test_no_party_outlives_its_coordinator(sshd, tmp_path, families, number, patience):
    with coordinator(tmp_path, families, ["n1", "n2"], sshd.config, patience) as process:
        os.killpg(process.pid, number)
        families.wait_until_gone()
