"""Campaign files and repositories for tests."""

import os
import subprocess
import textwrap

from selftrust.bench.campaign import Overrides, read_campaign

MUL = '[[benchmark]]\nname = "mul"\n'
OWN = '[[benchmark]]\nfunction = "bench.py:f"\n'


def read(folder, text, **overrides):
    path = folder / "c.toml"
    path.write_text(textwrap.dedent(text))
    return read_campaign(str(path), Overrides(**overrides))


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-C", folder, *identity, *arguments]
    done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(folder, tag, files):
    git(folder, "init", "-q")
    for name, text in files.items():
        (folder / name).write_text(textwrap.dedent(text))
    git(folder, "add", *files)
    git(folder, "commit", "-qm", tag)
    git(folder, "tag", tag)
    return git(folder, "rev-parse", "HEAD")
