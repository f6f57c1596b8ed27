"""A msgpack reader for MicroPython, which has none. It reads from a stream, so a file is never in memory twice."""

from struct import calcsize, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

_DEEPEST = 6
# For the type bytes 0xC4 to 0xDF: what follows (bin, number, str, array, map), and its struct code.
_KINDS = "bbb---nnnnnnnnnn-----sssaamm"
_CODES = "BHI---fdBHIQbhiq-----BHIHIHI"


class Reader:
    """Raises ValueError for anything that is not msgpack or runs past `size` bytes."""

    def __init__(self, stream: "BinaryIO", size: int) -> None:
        self.stream = stream
        self.left = size

    def take(self, count: int, keep: bool = True) -> bytes:
        if count > self.left:
            raise ValueError("a value runs past the end")
        self.left -= count
        if keep:
            return self.stream.read(count)
        self.stream.seek(count, 1)
        return b""

    def head(self) -> "tuple[str, Any]":
        """The next item's kind, and its value or length."""
        byte = self.take(1)[0]
        if byte < 0x80 or byte >= 0xE0:
            return "n", byte if byte < 0x80 else byte - 256
        if byte < 0xC0:
            return "mass"[(byte >> 4) - 8], byte & (31 if byte >= 0xA0 else 15)
        if byte in (0xC0, 0xC2, 0xC3):
            return "n", None if byte == 0xC0 else byte == 0xC3
        if byte == 0xC1 or _KINDS[byte - 0xC4] == "-":
            raise ValueError("an unknown type of value")
        code = ">" + _CODES[byte - 0xC4]
        return _KINDS[byte - 0xC4], unpack(code, self.take(calcsize(code)))[0]

    def length(self, kind: str) -> int:
        found, count = self.head()
        if found != kind:
            raise ValueError("a value of the wrong type")
        return count

    def value(self, depth: int = 0) -> "Any":
        kind, count = self.head()
        if kind == "n":
            return count
        if kind in "bs":
            return self.take(count) if kind == "b" else self.take(count).decode()
        if depth == _DEEPEST:
            raise ValueError("values nested too deeply")
        if kind == "a":
            return [self.value(depth + 1) for _ in range(count)]
        result = {}
        for _ in range(count):
            key = self.take(self.length("s")).decode()
            result[key] = self.value(depth + 1)
        return result
