from collections import Counter

from selftrust.bench.host import Host
from selftrust.bench.hosts.draw import draw

HOSTS = [Host(f"n{number}") for number in range(1, 7)]
SEEDS = [str(seed) for seed in range(600)]


def names(hosts, count, seed):
    return [hosts[index].ssh for index in draw(hosts, count, seed)]


def test_a_seed_fixes_the_draw_whatever_the_order_of_the_hosts():
    # The order of: printf '["7", "nN"]' | sha256sum
    assert names(HOSTS, 3, "7") == names(HOSTS[::-1], 3, "7") == ["n1", "n6", "n5"]


def test_every_host_is_drawn_about_as_often_for_every_party():
    counts = Counter(seat for seed in SEEDS for seat in enumerate(names(HOSTS, 3, seed)))
    assert len(counts) == 18
    assert all(65 < count < 135 for count in counts.values())


def test_the_loss_of_a_host_leaves_the_others_in_the_draw():
    for seed in SEEDS:
        kept = [name for name in names(HOSTS, 3, seed) if name != "n1"]
        assert names(HOSTS[1:], 3, seed)[: len(kept)] == kept


def test_second_slots_are_used_only_when_every_host_has_a_party():
    hosts = [Host("big", slots=10**9), Host("small"), Host("middle", slots=2)]
    for seed in SEEDS[:20]:
        assert Counter(names(hosts, 3, seed)) == {"big": 1, "small": 1, "middle": 1}
        assert Counter(names(hosts, 7, seed)) == {"big": 4, "small": 1, "middle": 2}
