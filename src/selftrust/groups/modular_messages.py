"""Verificatum's three ways to write a message as a number in a modular group."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, TypeAlias

import gmpy2

from selftrust.errors import InputError

Members: TypeAlias = Callable[[Sequence[int]], bytes]
"""A flag for each number: whether it is in the group."""

_LENGTH_SIZE = 4
_MOST_COFACTOR_BITS = 10
"""By how much a modulus may be longer than the order, in encoding 2."""


class Encoding(ABC):
    """Its constructor and `misfit` take no time, and do not rely on the numbers being prime."""

    number: ClassVar[int]

    def __init__(self, modulus: int, order: int, generator: int) -> None:
        self._modulus, self._order, self._generator = modulus, order, generator

    @property
    @abstractmethod
    def capacity(self) -> int:
        """The bytes of the longest message."""

    @abstractmethod
    def misfit(self) -> str | None:
        """What the encoding needs and the group lacks."""

    @abstractmethod
    def embed(self, messages: Sequence[bytes], members: Members) -> list[int]:
        """A member of the group for each message that fits."""

    @abstractmethod
    def extract(self, element: int) -> bytes | None:
        """The message, or None if there is none."""


class Hashed(Encoding):
    """An element's hash is its message. This suits any group, and holds one byte."""

    number, capacity = 0, 1

    def misfit(self) -> None:
        return None

    def embed(self, messages: Sequence[bytes], members: Members) -> list[int]:
        if not all(message in self._first_powers for message in messages):
            raise InputError("the group is too small to have an element for each message")
        return [self._first_powers[message] for message in messages]

    def extract(self, element: int) -> bytes:
        length, byte = self._read(element)
        return byte[:length]

    def _read(self, element: int) -> tuple[int, bytes]:
        size = self._modulus.bit_length() // 8 + 1
        digest = hashlib.sha256(b"\1" + size.to_bytes(4) + element.to_bytes(size)).digest()
        return digest[0] & 3, digest[1:2]

    @cached_property
    def _first_powers(self) -> dict[bytes, int]:
        """For all 257 messages, the first of g, g², … whose hash states its true length."""
        found: dict[bytes, int] = {}
        power = gmpy2.mpz(1)
        for _ in range(self._order):
            power = power * self._generator % self._modulus
            length, byte = self._read(int(power))
            if length <= self.capacity:
                found.setdefault(byte[:length], int(power))
            if len(found) == 257:
                break
        return found


class Framed(Encoding):
    """The number's low bytes are the message's length, the message, and zeros."""

    def misfit(self) -> str | None:
        # The empty message sets the second byte.
        return "a larger modulus" if self.capacity < 2 else None

    @property
    def _frame_size(self) -> int:
        return _LENGTH_SIZE + self.capacity

    def _frame(self, message: bytes) -> int:
        body = message or b"\0\1"  # Zero is in no group.
        return int.from_bytes(
            len(message).to_bytes(_LENGTH_SIZE) + body.ljust(self.capacity, b"\0")
        )

    def extract(self, element: int) -> bytes | None:
        frame = (element & (1 << 8 * self._frame_size) - 1).to_bytes(self._frame_size)
        length = int.from_bytes(frame[:_LENGTH_SIZE])
        return frame[_LENGTH_SIZE:][:length] if length <= self.capacity else None


class Signed(Framed):
    """Modulo a safe prime, exactly one of a and −a is a square."""

    number = 1

    @property
    def capacity(self) -> int:
        return (self._modulus.bit_length() - 2) // 8 - _LENGTH_SIZE

    def misfit(self) -> str | None:
        return "a safe prime" if self._modulus != 2 * self._order + 1 else super().misfit()

    def embed(self, messages: Sequence[bytes], members: Members) -> list[int]:
        frames = [self._frame(message) for message in messages]
        pairs = zip(frames, members(frames), strict=True)
        return [frame if is_square else self._modulus - frame for frame, is_square in pairs]

    def extract(self, element: int) -> bytes | None:
        return super().extract(min(element, self._modulus - element))


class Padded(Framed):
    """A counter above the frame runs until the number is a member: a power for each try."""

    number = 2

    @cached_property
    def capacity(self) -> int:
        counter_size = -(-(self._modulus // self._order).bit_length() // 8) + 1
        return self._modulus.bit_length() // 8 - counter_size - _LENGTH_SIZE

    def misfit(self) -> str | None:
        if self._modulus.bit_length() - self._order.bit_length() > _MOST_COFACTOR_BITS:
            return f"a modulus at most {_MOST_COFACTOR_BITS} bits longer than the order"
        return super().misfit()

    def embed(self, messages: Sequence[bytes], members: Members) -> list[int]:
        numbers = [self._frame(message) for message in messages]
        waiting: Sequence[int] = range(len(numbers))
        while waiting:
            flags = members([numbers[i] for i in waiting])
            waiting = [i for i, is_member in zip(waiting, flags, strict=True) if not is_member]
            for i in waiting:
                numbers[i] += 1 << 8 * self._frame_size
                if numbers[i] >= self._modulus:
                    raise InputError(f"no element of the group holds message {i + 1}")
        return numbers


def choose_encoding(number: int | None, modulus: int, order: int, generator: int) -> Encoding:
    """The encoding of that number, or for None the roomiest one that suits the group."""
    for kind in (Signed, Padded, Hashed):
        encoding = kind(modulus, order, generator)
        misfit = encoding.misfit()
        if number == kind.number and misfit:
            raise InputError(f"message encoding {number} needs {misfit}")
        if number in (None, kind.number) and not misfit:
            return encoding
    raise InputError(f"there is no message encoding {number}; choose 0, 1 or 2")
