"""What every version of the model file shares: the version comes first and a CRC-32 last."""

from binascii import crc32
from struct import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, Callable  # noqa: UP035

VERSION = 1
LARGEST = 1 << 28  # bytes


def seal(fields: dict, packb: "Callable[[Any], bytes]") -> bytes:
    """A model file of `fields`, in their order, written with a desktop's msgpack packer."""
    document = {"motelet": VERSION}
    document.update(fields)
    document.pop("crc32", None)
    body = packb(dict(document, crc32=bytes(4)))[:-4]
    return body + pack("<I", crc32(body))


def checked_size(stream: "BinaryIO") -> int:
    """The stream's size, if it is a whole model file. Leaves the stream at its start."""
    if b"\xa7motelet" not in stream.read(16):
        raise ValueError("it is not a motelet model" if stream.tell() else "it is empty")
    size = stream.seek(0, 2)
    if size > LARGEST:
        raise ValueError("it is larger than 256 MB")
    stream.seek(0)
    crc = 0
    for done in range(0, size - 4, 256):
        crc = crc32(stream.read(min(256, size - 4 - done)), crc)
    if stream.read(4) != pack("<I", crc):
        raise ValueError("it is cut short or damaged (wrong checksum)")
    stream.seek(0)
    return size
