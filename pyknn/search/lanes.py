"""One big integer as a vector of small ones.

With 16-bit lanes the values a, b, c make the integer a + b * 2**16 + c * 2**32. Adding two such
integers, or multiplying one by a small number, does so in every lane at the speed of C. Lanes
may go negative or overflow along the way: the arithmetic is linear, so the result is right
whenever each lane of the *result* fits.
"""

from __future__ import annotations

import struct
from itertools import chain, islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

CROWD = 48  # Past this many lanes with one byte in common, sorting on the next byte is quicker.
from_bytes = int.from_bytes


class Lanes:
    """The layout of `count` lanes of `size` bytes each."""

    __slots__ = ("bits", "count", "half", "ones", "signs", "size")

    def __init__(self, count: int, size: int) -> None:
        self.count = count
        self.size = size
        self.bits = 8 * size
        self.ones = from_bytes((1).to_bytes(size, "little") * count, "little")
        self.half = 1 << (self.bits - 1)
        self.signs = self.ones * self.half  # The top bit of every lane.

    def pack_columns(self, rows: Iterable[Sequence[int]]) -> list[int]:
        """One integer for each column of `count` rows. Signed values are stored plus `half`."""
        raw = b"".join([struct.pack(f"<{len(row)}i", *row) for row in rows])
        stride = len(raw) // self.count
        column = bytearray(self.count * self.size)
        packed = []
        for start in range(0, stride, 4):
            for byte in range(self.size):
                column[byte :: self.size] = raw[start + byte :: stride]
            packed.append(from_bytes(column, "little") ^ self.signs)
        return packed

    def spread(self, values: Sequence[int]) -> Iterator[int]:
        """For each value, what `pack_columns` makes of a column that holds only that value."""
        vectors = {value: (value + self.half) * self.ones for value in set(values)}
        return map(vectors.__getitem__, values)

    def positive_part(self, vector: int) -> int:
        """max(lane, 0) in every signed lane."""
        raised = vector + self.signs  # The top bit is now set in the lanes that were >= 0.
        keep = raised & self.signs
        return raised & (keep - (keep >> (self.bits - 1)))

    def ascending(self, vector: int, most: float) -> Iterator[tuple[int, int]]:
        """Yield (value, position) of the unsigned lanes in order, at least of those up to `most`.

        This is a radix sort that works only as far as it is asked, with no loop over all lanes.
        """
        raw = vector.to_bytes(self.count * self.size, "little")
        stop = int(min(most / 256 ** (self.size - 1), 255)) + 1
        return self._radix_sort(raw, self.size - 1, raw[self.size - 1 :: self.size], stop)

    def _radix_sort(
        self, raw: bytes, place: int, digits: bytes, stop: int
    ) -> Iterator[tuple[int, int]]:
        """`digits` holds byte number `place` of each lane; those from `stop` up are left out."""
        for digit in filter(digits.__contains__, range(stop)):
            lanes = self._with_digit(raw, digits, digit)
            merged = digit == 254 and place < self.size - 1  # See `next_digits`.
            few = list(islice(lanes, None if merged else CROWD))
            if merged or len(few) < CROWD:
                yield from sorted(few)
            elif place == 0:  # No byte is left to differ in, so these are in order already.
                yield from chain(few, lanes)
            else:
                below = next_digits(digits, digit, raw[place - 1 :: self.size])
                yield from self._radix_sort(raw, place - 1, below, 255)

    def _with_digit(self, raw: bytes, digits: bytes, digit: int) -> Iterator[tuple[int, int]]:
        size = self.size
        position = digits.find(digit)
        while position >= 0:
            start = position * size
            yield from_bytes(raw[start : start + size], "little"), position
            position = digits.find(digit, position + 1)


def next_digits(digits: bytes, digit: int, below: bytes) -> bytes:
    """`below` where `digits` has `digit`, and 255 elsewhere. A real 255 merges with 254."""
    elsewhere = digits.translate(b"\xff" * digit + b"\0" + b"\xff" * (255 - digit))
    marked = from_bytes(below.replace(b"\xff", b"\xfe"), "little") | from_bytes(elsewhere, "little")
    return marked.to_bytes(len(digits), "little")
