"""Finds the files under the paths given, inside zip archives too, and opens them."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from edge_runtime.errors import MoteletError
from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.names import SENSOR_IN_NAME, without_sensor
from trainer.recordings.recording import NotARecording, listed

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".log", ".json", ".npz", ".ts", ".arff")
_UNREAD = (".xlsx", ".xls", ".ods", ".cbor", ".gt3x", ".cwa", ".mat", ".npy", ".parquet", ".h5", ".tar", ".msgpack")
# What apps export beside their samples.
_BESIDE = re.compile(r"(^|/)(meta/[^/]*|(readme|licen[cs]e)[^/]*|(metadata|annotation)\.\w+)$", re.IGNORECASE)
_OTHER_SENSORS = re.compile(
    "location|gps|barometer|pressure|light|proximity|battery|temperature|humidity|pedometer|microphone|compass|network"
    "|wifi|bluetooth|heartrate|brightness|activity|headphone|wristmotion|tags|uncalibrated",
    re.IGNORECASE,
)
_ANY_PACKING = 2**24  # bytes
_BLOCK = 2**21  # characters; larger blocks fall out of the cache and are slower


@dataclass(frozen=True)
class Source:
    """A file, or a member of a zip archive."""

    path: Path
    member: str | None = None
    archive: zipfile.ZipFile | None = None
    named: bool = True  # by the user, not found in a folder

    @property
    def name(self) -> str:
        name = str(self.path) if self.member is None else f"{self.path}/{self.member}"
        return name.encode(errors="replace").decode()  # a name that is not UTF-8 could not be printed

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), ExitStack() as stack:
            stream: Any = stack.enter_context(
                self.archive.open(self.member) if self.archive and self.member else self.path.open("rb")
            )
            if self.name.lower().endswith(".gz"):
                stream = stack.enter_context(gzip.open(stream))
            yield stream

    def text(self, most_bytes: int) -> str:
        """The whole text, for formats that cannot be read in parts."""
        return "".join(self._decoded(most_bytes))

    def blocks(self) -> Iterator[str]:
        """The text, some megabytes of whole lines at a time."""
        rest = ""
        for block in self._decoded(limits.MAX_FILE_BYTES):
            if len(block) < _BLOCK - 1:  # the last; the first may be one short, for its byte-order mark
                rest += block
                continue
            lines, line_end, rest = (rest + block).rpartition("\n")
            if '"' in lines[-500:] and lines.count('"') % 2:  # that line break is inside a quoted cell
                cut = lines.rfind("\n", 0, lines.rfind('"'))
                lines, rest = (lines[:cut], f"{lines[cut + 1 :]}\n{rest}") if cut > 0 else (lines, rest)
            check_limit(self.name, len(rest), limits.MAX_LINE_CHARACTERS, "characters in a line", "Is it a table?")
            if line_end:
                yield lines + line_end
        if rest:
            yield rest

    def _decoded(self, most_bytes: int) -> Iterator[str]:
        """Every kind of line end comes back as a line feed."""
        with self.open() as stream:
            member = self.archive.getinfo(self.member) if self.archive and self.member else None
            stored = member.file_size if member else self.path.stat().st_size
            check_limit(self.name, stored, most_bytes, "bytes")
            packing = (member.compress_size + 1) / (stored + 1) if member else 1
            text = io.TextIOWrapper(stream, self._encoding(stream), errors="replace")
            block = text.read(_BLOCK).removeprefix("\ufeff")
            if not block:
                raise NotARecording(f"{self.name}: the file is empty.")
            size = 0
            while block:
                packed = packing * (stream.fileobj if isinstance(stream, gzip.GzipFile) else stream).tell()
                check_limit(
                    self.name,
                    (size - _ANY_PACKING) / packed,
                    limits.MAX_PACKING,
                    "times its packed size",
                    "Unpack it first.",
                )
                size += len(block)
                check_limit(self.name, size, most_bytes, "bytes")
                yield block
                block = text.read(_BLOCK)

    def _encoding(self, stream: IO[bytes]) -> str:
        from charset_normalizer import from_bytes

        head = stream.read(2**20)
        stream.seek(0)
        while len(head) > 2**19 and head[-1] > 127:  # do not end on half a character
            head = head[:-2]
        match = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=10).best()
        if match is None:
            raise NotARecording(f"{self.name}: this is not a text file. Export the recording as CSV.")
        return match.encoding


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, UnicodeError) as error:
        raise MoteletError(f"{name}: the file is cut short or damaged ({error}). Copy or export it again.") from None
    except OSError as error:
        raise MoteletError(f"{name}: cannot be read: {error.strerror or error}.") from None
    except NotImplementedError as error:
        raise MoteletError(f"{name}: cannot be unpacked ({error}). Unpack it first.") from None


def find_sources(paths: Sequence[Path], open_archives: ExitStack) -> tuple[list[Source], list[str]]:
    """The files to read, each once and in a fixed order, and those passed over, with the reason."""
    sources: dict[tuple[Path, str | None], Source] = {}
    passed_over = []
    for path in paths:
        if not path.exists():
            raise MoteletError(f"{path}: there is no such file or folder.")
        usable = False
        for source in _under(path, open_archives):
            if source.named and source.suffix in _UNREAD:
                raise MoteletError(f"{path}: {source.suffix} files are not read. Export the recording as CSV.")
            if source.named or (source.suffix in SUFFIXES and not _BESIDE.search(PurePath(source.name).as_posix())):
                sources.setdefault((source.path.resolve(), source.member), source)
                usable = True
            else:
                passed_over.append(f"file {source.name}: not a kind of file that holds samples")
            check_limit(str(path), len(sources) + len(passed_over), limits.MAX_FILES, "files")
        if not usable:
            raise MoteletError(f"{path}: holds no recordings ({listed(SUFFIXES, 20)}; plain, gzipped or zipped).")
    others = _other_sensors(list(sources.values()))
    passed_over += sorted(f"file {each.name}: not a calibrated motion sensor" for each in others)
    return [each for each in sources.values() if each not in others], passed_over


def _other_sensors(sources: list[Source]) -> set[Source]:
    """Apps export every sensor that was switched on. These are the files that lie beside a motion sensor's."""
    paths = {source: PurePath(source.name) for source in sources if not source.named}
    motion = [path for path in paths.values() if SENSOR_IN_NAME.search(path.name)]
    exports = {path.parent for path in motion if SENSOR_IN_NAME.fullmatch(path.stem)}
    siblings = {path.parent / without_sensor(path.name) for path in motion}
    return {
        source
        for source, path in paths.items()
        if _OTHER_SENSORS.search(path.name)
        and (path.parent in exports or path.parent / without_sensor(_OTHER_SENSORS.sub("", path.name)) in siblings)
    }


def _under(path: Path, open_archives: ExitStack) -> Iterator[Source]:
    files = [path]
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file() and not _hidden(file.relative_to(path))]
    elif not path.is_file():
        raise MoteletError(f"{path}: not an ordinary file. Save the stream to a file first.")
    for file in sorted(files):
        if file.suffix.lower() != ".zip":
            yield Source(file, named=file == path)
            continue
        with _reading(str(file)):
            archive = open_archives.enter_context(zipfile.ZipFile(file))
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.flag_bits & 1:
                raise MoteletError(f"{file}: the archive has a password. Unpack it first.")
            if not member.is_dir() and not _hidden(PurePath(member.filename)):
                yield Source(file, member.filename, archive, named=False)


def _hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
