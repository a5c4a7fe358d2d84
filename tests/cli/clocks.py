"""The clocks of the processes that a test starts."""


def clock_mover(folder, monkeypatch):
    """Moves the servers' clocks, so that the test does not depend on the machine's speed."""
    sign = folder / "later"
    (folder / "sitecustomize.py").write_text(
        "import os, time\n"
        "now = time.time\n"
        f"time.time = lambda: now() + 3600 * os.path.exists({str(sign)!r})\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return sign.touch
