"""Files of plain ballots: PrefLib, BLT and CSV."""

from selftrust.apps.election.files.contents import BallotFile, FileContest
from selftrust.apps.election.files.reader import FORMATS, LAYOUTS, read_ballots

__all__ = ["FORMATS", "LAYOUTS", "BallotFile", "FileContest", "read_ballots"]
