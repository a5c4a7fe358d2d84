"""A store that one session holds.

To spend an item, the session withdraws its whole piece: the piece leaves the disk before any of
it is handed out, and the rest stays in hand. Only an orderly end puts the rest back. So no kill
and no failed write can bring back an item that was handed out, and small flushes seldom touch the
disk.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress

from selftrust.commit import Pedersen
from selftrust.errors import CheatingDetected, InputError, UsageError
from selftrust.net import Identity, Roster
from selftrust.net.members import session_members
from selftrust.options import Options
from selftrust.protocols.store.folder import locked, make_folder
from selftrust.protocols.store.inventory import MAX_OFFER, SPAN_SIZE, Inventory, Lot, Span
from selftrust.protocols.store.kinds import Columns, in_words
from selftrust.protocols.store.label import Label
from selftrust.protocols.store.place import DATABASE, StorePlace, discard_command
from selftrust.protocols.store.records import Damaged, Holding, Records, no_access, remove_database
from selftrust.protocols.store.schema import State
from selftrust.protocols.store.sealer import Sealer
from selftrust.runtime.committed import Committed

_PIECES_AT_ONCE = 64
"""In one transaction, which holds them in memory and in its journal."""


class Store:
    """Any thread may call it, and whoever makes one must close it."""

    def __init__(
        self,
        place: StorePlace,
        identity: Identity,
        roster: Roster,
        options: Options,
        scheme: Pedersen,
        say: Callable[[str], None],
    ) -> None:
        self.place, self._scheme, self._say = place, scheme, say
        self._members = session_members(len(roster), options.without)
        wanted = Label.of(identity, roster, options)
        self._sealer = Sealer(identity, wanted, self._members, scheme)
        self._lock = threading.Lock()
        self._in_hand: dict[Span, dict[Span, Columns]] = {}
        """By cell, what has been withdrawn and not handed out."""
        self._destroyed = False
        self._process = os.getpid()
        if place.making:
            make_folder(place)
        with ExitStack() as stack:
            cure = "wait for it to end" + ("" if place.making else ", or give --no-store")
            stack.enter_context(locked(place.folder, cure))
            # SQLite would find out at the first write, when the peers have spent their pieces.
            if not os.access(place.folder, os.W_OK):
                raise no_access(place.folder, "the folder is read-only")
            self.records = Records(place.folder, say)
            stack.callback(self.records.close)
            holdings = self.records.holdings()
            check_label(self.records, place, wanted, is_empty=not holdings)
            self.records.erase_ended()
            if place.making:
                self.records.set_label(wanted)
            self.holding = holdings.get(self._members, Holding())
            """As it was found."""
            self._spans = sum(1 for _ in self.holding.items)
            self._check_offer(f"{discard_command(place.folder)} empties it")
            self._stack = stack.pop_all()

    def add(self, batch: Mapping[Lot, Columns]) -> None:
        self._spans += len(batch)
        self._check_offer("what it holds is kept, so use some of that first")
        sealed = {
            piece: self._sealer.seal(piece, _part(columns, 0, piece))
            for lot, columns in batch.items()
            for piece in Span(lot, 0, len(columns[0])).in_pieces()
        }
        self._put(sealed, new=batch)

    def spend(self, spans: Sequence[Span]) -> Iterator[tuple[int, Columns]]:
        """The items in order, a few pieces at a time, with their kinds. They are spent for good."""
        for span in spans:
            for parts in _batches(list(span.in_pieces())):
                with self._lock:
                    taken = self._take(parts)
                columns = zip(*taken, strict=True)
                yield span.lot.kind, [Committed.concatenate(self._scheme, c) for c in columns]

    def has_in_hand(self, spans: Sequence[Span]) -> bool:
        """Whether spending them is quick."""
        cells = (part.cell() for span in spans for part in span.in_pieces())
        return not self._lock.locked() and all(cell in self._in_hand for cell in cells)

    def skip(self, items: Inventory) -> None:
        """Erase items unused. Their neighbours in a piece are on the disk again afterwards."""
        by_cell: defaultdict[Span, Inventory] = defaultdict(Inventory)
        for span in items:
            for part in span.in_pieces():
                by_cell[part.cell()].add(part)
        for cells in _batches(list(by_cell)):
            kept = {}
            for piece, data in self.records.withdraw(cells).items():
                if rests := Inventory([piece]) - by_cell[piece.cell()]:
                    columns = self._unseal(piece, data)
                    for rest in rests:
                        kept[rest] = self._sealer.seal(rest, _part(columns, piece.start, rest))
            self._put(kept)

    def session_failed(self, error: BaseException) -> None:
        """After a failed check, put all material of this set of parties out of use, at once."""
        if not isinstance(error, CheatingDetected):
            return
        folder = self.place.folder
        with self._lock:
            self._destroyed = True
            self._in_hand.clear()
            try:
                items = self.records.holdings().get(self._members, Holding()).items
                lost = in_words(self.records.end(items, State.DESTROYED))
            except InputError:
                try:
                    remove_database(folder)
                    outcome = "so it is destroyed"
                except InputError:
                    outcome = "nor removed. Delete it yourself before the next run"
                self._say(f"a check failed and {folder} cannot be changed, {outcome}")
                return
        if items or self.holding.items:
            left = f": {lost}" if items else ""
            self._say(f"a check failed, so these parties' material in {folder} is destroyed{left}")

    def close(self, *, orderly: bool) -> None:
        """`orderly` says that all parties have ended the program, so none has used the rest."""
        if os.getpid() != self._process:
            # A forked process would put back what its parent goes on using.
            return
        with self._lock, self._stack:
            rest = {piece: c for cell in self._in_hand.values() for piece, c in cell.items()}
            self._in_hand.clear()
            lost = in_words(Inventory(rest).amounts())
            if self._destroyed:
                with suppress(InputError):  # The next to open the store will do it.
                    self.records.erase_ended()
            elif rest and not orderly:
                self._say(f"the run was cut short, so the store also loses {lost}, unused")
            elif rest:
                sealed = {piece: self._sealer.seal(piece, c) for piece, c in rest.items()}
                try:
                    self.records.add(self._members, sealed, new=())
                except InputError as error:
                    self._say(f"{str(error).splitlines()[0]}; so it loses {lost}")

    def _check_offer(self, cure: str) -> None:
        """The peers would take a longer list for cheating, and destroy their material."""
        if self._spans > (most := MAX_OFFER // SPAN_SIZE):
            raise UsageError(
                f"the store {self.place.folder} can hold at most {most:,} batches for these "
                f"parties; {cure}"
            )

    def _put(self, sealed: Mapping[Span, bytes], new: Collection[Lot] = ()) -> None:
        with self._lock:
            if not self._destroyed:  # A check may have failed while they were being sealed.
                self.records.add(self._members, sealed, new)

    def _take(self, parts: Sequence[Span]) -> list[Columns]:
        cells = [part.cell() for part in parts if part.cell() not in self._in_hand]
        for piece, data in self.records.withdraw(cells).items():
            self._in_hand.setdefault(piece.cell(), {})[piece] = self._unseal(piece, data)
        return [columns for part in parts for columns in self._cut_out(part)]

    def _cut_out(self, part: Span) -> Iterator[Columns]:
        cell, reached = self._in_hand.get(part.cell(), {}), part.start
        for piece in sorted(cell):
            if piece.start <= reached < min(piece.stop, part.stop):
                columns = cell.pop(piece)
                taken = Span(part.lot, reached, reached := min(piece.stop, part.stop))
                for rest in Inventory([piece]) - Inventory([taken]):
                    cell[rest] = _part(columns, piece.start, rest)
                yield _part(columns, piece.start, taken)
        if not cell:
            self._in_hand.pop(part.cell(), None)
        if reached < part.stop:
            raise Damaged(self.place.folder, "a piece is missing")

    def _unseal(self, piece: Span, sealed: bytes) -> Columns:
        try:
            return self._sealer.unseal(piece, sealed)
        except InputError as error:
            cure = (
                "that piece is now dropped\n"
                f"Start again. If more is damaged, {discard_command(self.place.folder)} empties it."
            )
            raise Damaged(self.place.folder, error, cure) from None


def check_label(records: Records, place: StorePlace, wanted: Label, *, is_empty: bool) -> None:
    """Refuse another party's store, and material that was made for anything else."""
    found = records.label()
    if found is not None and found.owner != wanted.owner:
        raise UsageError(
            f"the store {place.folder} belongs to another party's key; each party needs its own\n"
            f"Give {place.flag} another folder or, if its {DATABASE} is a stray copy, delete that."
        )
    if found is not None and not is_empty and (difference := found.difference(wanted)):
        ignore = "" if place.making else ", or --no-store"
        raise UsageError(
            f"the store {place.folder} holds material for {difference}\n"
            f"Give {place.flag} another folder{ignore}; "
            f"or {discard_command(place.folder)} empties it."
        )


def _batches(spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    return (spans[k : k + _PIECES_AT_ONCE] for k in range(0, len(spans), _PIECES_AT_ONCE))


def _part(columns: Columns, start: int, span: Span) -> Columns:
    """The items of `span`, from columns whose first item is at `start`."""
    if span.stop - span.start == len(columns[0]):
        return columns
    return [column[span.start - start : span.stop - start] for column in columns]
