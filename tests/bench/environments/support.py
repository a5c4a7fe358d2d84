"""Repositories to build from, and a way to look into an environment."""

import os
import subprocess
import sys
import zipfile

from selftrust.bench.environments import Builder, resolve


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        settings = ["user.name=Test", "user.email=test@example.org", "protocol.file.allow=always"]
        command = ["git", *(word for one in settings for word in ("-c", one)), *arguments]
        done = subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, files):
        write(self.root, files)
        self.git("add", "--all")
        self.git("commit", "--message", f"Change {' '.join(files)}")
        return self.git("rev-parse", "HEAD")

    def build(self, label="HEAD", files=("bench.py",), folder=".", host=None, say=print):
        builder = Builder(self.root / folder, self.root, files, say)
        return builder.environment(resolve(self.root, label), host)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def output(environment, code, *, bare=False, python=sys.executable):
    """What `code` prints as a party. A bare Python has no packages of its own, as on a host."""
    done = subprocess.run(
        [python, "-P", *(["-S"] if bare else []), "-c", code],
        cwd=environment.files / environment.workdir if environment.files else "/",
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, environment.libraries))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def wheel(folder, name, version, requires=()):
    """A wheel with one module, which holds its version."""
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = {version!r}\n")
        archive.writestr(f"{info}/METADATA", "\n".join(lines) + "\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return path
