"""A number or an input that a command is given past a limit is refused under the caps."""

import io
from pathlib import Path

from tests.cli.auction_rig import House
from tests.cli.election_rig import Hall
from tests.limits.commands import command_refuses, invoke, refuses
from tests.limits.rows import capped, cases, past, services

pytestmark = services

BILLION = 10**9
RUN = "run program.py --local 2"
MIX = "mix run lines.txt --out record --local"
ELECTION = "election run club.blt --method stv --local"
NUMBERS = {
    f"run program.py --local {BILLION}": ("Parties", "2 to 9 parties"),
    "run program.py --local 10": ("Parties", "2 to 9 parties"),
    f"{MIX} {BILLION}": ("Parties", "1 to 9 parties"),
    f"{ELECTION} {BILLION}": ("Parties", "2 to 9"),
    f"{RUN} --threads 1025": ("`--threads`", "1 to 1024"),
    f"verify record --threads {BILLION}": ("`--threads`", "1 to 1024"),
    f"{RUN} --security 57": ("`--security`", "1 to 56"),
    f"{RUN} --paillier-bits {BILLION}": ("`--paillier-bits`", "1024 to 4096"),
    f"{RUN} --timeout inf": ("The `--timeout`", "a positive number"),
    f"preprocess --party ann --triples {BILLION + 1}": ("Each amount", f"0<=x<={BILLION}"),
    f"preprocess --party ann --masks 65:{BILLION + 1}": ("Each amount", "1,?000,?000,?000"),
    f"{MIX} 2 --width 1001": ("`--width`", "1<=x<=1000"),
    f"{MIX} 2 --key-width 1001": ("`--width`", "1<=x<=1000"),
    f"{MIX} 2 --precompute {BILLION}": ("A shuffle in", "choose fewer rows"),
    f"{ELECTION} 2 --seats {BILLION}": ("Candidates", "from 1 to 2"),
    "election run many.soi --local 2 --method irv --tally secret": ("Bits in a ballot", "2,000"),
    f"{ELECTION} 2 {'club.blt ' * 200}": ("Contests", "1 to 200 contests"),
    "election run crowd.soi --local 2 --method irv": ("`election run`", "1,000,000 such ballots"),
    "auction run bids.csv --local 2 --bits 65": ("A price", "1<=x<=64"),
    "auction run bulk.csv --local 2 --rule uniform-price --units 5": (
        "A price",
        f"0 to {2**40 - 1}",
    ),
    f"bench run performance --repeats {BILLION}": ("A campaign", "1,?000,?000"),
}
FILES = {
    "program.py": "async def main(rt): ...\n",
    "lines.txt": "yes\nno\n",
    "club.blt": '2 1\n3 1 0\n0\n"A"\n"B"\n"Club"\n',
    "many.soi": "# NUMBER ALTERNATIVES: 46\n3: 1\n",
    "crowd.soi": "# NUMBER ALTERNATIVES: 46\n1000000: 1\n",
    "bids.csv": "bidder,bid\nann,1\nbo,2\n",
    "bulk.csv": f"bidder,bid,quantity\nann,1,{2**40}\nbo,2,1\n",
}


@cases(NUMBERS)
def test_a_number(name):
    for file, text in FILES.items():
        Path(file).write_text(text)
    command_refuses(name, NUMBERS[name][1])


@capped
def test_a_number_of_100_000_digits():
    result = invoke(f"run program.py --local {'9' * 10**5}")
    assert (result.exit_code, "not a valid integer" in result.stderr) == (2, True)


@capped
def test_a_command_that_runs_out_of_memory_says_so():
    Path("club.blt").write_text("2 1\n" + "# a remark\n" * 3_000_000)
    command_refuses(f"{ELECTION} 2", "^Error: the memory ran out")


class Endless(io.RawIOBase):
    def readable(self):
        return True

    def readinto(self, buffer):
        buffer[:] = b"1" * len(buffer)
        return len(buffer)


@past("An auction's decimals", "A bid on standard")
def test_a_deployed_auction():
    house = House(Path.cwd())
    refuses(house.create("--decimals", 19), "0 to 18|0<=x<=18")
    assert house.create("--decimals", 18).exit_code == 0
    endless = io.BufferedReader(Endless())
    command_refuses("auction bid watch.toml - --key dee", "over 1,000 bytes", endless)


@past("Choices on standard", "A voter's counter")
def test_a_deployed_election():
    assert Hall(Path.cwd()).create().exit_code == 0
    vote = "election vote chair.toml --key dee --wait 0"
    command_refuses(f"{vote} -", "over 4,194,304 bytes", io.BufferedReader(Endless()))
    command_refuses(f"{vote} Bo --counter 101", "from 1 to 100")
    # No trustee is there, but the ballot has been sealed.
    assert invoke(f"{vote} Bo --counter 100").exit_code == 4
    command_refuses(f"{vote} Cy", "that ballot is final")
