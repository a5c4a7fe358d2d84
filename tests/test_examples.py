"""Each example, run by the command in its docstring."""

import ast
import shlex
from contextlib import closing

import pytest

from tests.launch.rig import EXAMPLES, INSECURE, Command

OUTPUTS = {
    "millionaires.py": [f"[{n}] party 2 is richest" for n in (1, 2, 3)],
    "private_sum.py": [f"[{n}] the total is 160500, and the mean 53500.00" for n in (1, 2, 3)],
    "dot_product.py": ["[2] the score is 210"],
    "mix_and_sum.py": [f"[{n}] votes: no yes yes; seats: 12" for n in (1, 2, 3)],
    "sealed_guesses.py": [f"[{n}] the guesses are 30, 12, 21" for n in (1, 2, 3)],
}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example(name):
    docstring = ast.get_docstring(ast.parse((EXAMPLES / name).read_text()))
    command, *arguments = shlex.split(docstring.splitlines()[-1])
    assert (command, arguments[1]) == ("selftrust", f"examples/{name}")
    with closing(Command(*arguments, *INSECURE, cwd=EXAMPLES.parent)) as run:
        assert run.finish() == 0, run.err
    assert sorted(run.out.splitlines()) == OUTPUTS[name]
