from selftrust.bench.model import Case, Revision
from tests.bench.samples import failure, noisy, success

V1, OLD, NEW = Revision("v1", "a" * 40), Revision("HEAD", "b" * 40), Revision("HEAD", "bbbbc" * 8)


def mul(revision=V1, parties=3, **options):
    return Case("mul", parties, revision, options)


def paired(reader, *arguments):
    return [
        (pair["a"]["campaign"], pair["b"]["campaign"], pair["ratio"])
        for pair in reader.json("compare", *arguments, "--threshold", "1000")["pairs"]
    ]


def test_verdicts(reader):
    runs = [
        ("regression", noisy(1), noisy(1.3, seed=1)),
        ("improvement", noisy(1), noisy(0.7, seed=1)),
        ("within threshold", [10, 10], [11, 11]),
        ("unsure", [1, 2, 1], [1, 3, 2]),
        ("regression", [1], [2]),
        ("regression", [0, 0], [1, 1]),
        ("fails", [1, 1], [1, failure()]),
        ("fails", [1, failure()], [failure()]),
        ("fixed", [failure()], [1]),
        ("both fail", [failure()], [failure()]),
    ]
    for side in (1, 2):
        reader.fill({Case("mul", 3, params={"n": n}): row[side] for n, row in enumerate(runs)})
    found = reader.json("compare", 1, 2, status=5)
    assert [pair["verdict"] for pair in found["pairs"]] == [row[0] for row in runs]
    assert found["pairs"][0]["a"]["runs"] == 5
    result = reader("compare", 1, 2, status=5)
    assert "the ratio alone decides" in result.stderr
    assert "5 of 10 regressed" in result.stderr
    one = ["campaign=1,n=0", "campaign=2"]
    reader("compare", *one, "--threshold", "40%")
    reader("compare", *one, "--metric", "rounds")
    reader("compare", *one, "--phase", "setup")
    reader("compare", "campaign=1,n=3", 2, "--confidence", 50, status=5)


def test_a_label_means_its_latest_commit_and_one_campaign_is_preferred(reader):
    reader.fill({mul(V1): [1], mul(OLD): [2]}, name="nightly")
    reader.fill({mul(V1): [4]})
    assert paired(reader, "v1", "HEAD") == [(1, 1, 2)]
    reader.fill({mul(NEW): [12]}, name="nightly")
    assert paired(reader, "v1", "HEAD") == [(2, 3, 3)]
    assert paired(reader, "bbbbb", "commit=bbbbc") == [(1, 3, 6)]
    assert paired(reader, "v1", "HEAD", "--campaign", 1) == [(1, 1, 2)]
    assert paired(reader, "campaign=1,revision=HEAD", "nightly") == [(1, 3, 6)]
    assert "give more digits" in reader("compare", "bbbb", "v1", status=2).stderr


def test_settings_are_paired_on_the_other_axes(reader):
    results = {mul(V1): [1], mul(V1, checks="eager"): [2], mul(V1, 9): [1]}
    reader.fill(results | {mul(OLD, checks="lazy"): [2], mul(OLD, checks="eager"): [6]})
    assert paired(reader, "checks=lazy", "checks=eager") == [(1, 1, 2), (1, 1, 3)]
    assert paired(reader, "revision=v1,parties=3", "revision=v1,parties=9") == [(1, 1, 1)]
    text = reader("compare", "checks=eager", "checks=lazy").stdout
    assert text.endswith("Only in B: mul parties=9 revision=v1 (campaign 1)\n")


def test_another_processor_is_mentioned(reader):
    reader.fill({mul(): [1, 1]})
    reader.fill({mul(): [success(processor="Other")] * 2})
    assert "other processors" in reader("compare", 1, 2).stderr


def test_mistakes(reader):
    reader.fill({mul(V1): [1], mul(OLD): [1]}, name="v1")
    reader.fill({mul(V1, 2): [1]})
    for arguments, message in [
        (["v1", "HEAD"], "write campaign=v1 or revision=v1"),
        (["HEAF", 1], "did you mean 'HEAD'?"),
        (["check=lazy", 1], "did you mean 'checks'?"),
        (["parties=5", 1], "parties has 3, 2"),
        ([1, 1], "the same cases"),
        ([1, 2], "no case of A pairs with one of B"),
        (["aaaa", "HEAD", "--metric", "round"], "did you mean 'rounds'?"),
        (["aaaa", "HEAD", "--threshold", "nan"], "not a percentage"),
    ]:
        assert message in reader("compare", *arguments, status=2).stderr
