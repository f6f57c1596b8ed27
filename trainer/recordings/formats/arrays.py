"""Reads NumPy .npz files of windows: X (cases, channels, time), and optionally y, subject, rate_hz, scale, channels."""

import tokenize
import zipfile

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings import limits
from trainer.recordings.formats.cases import case_tags
from trainer.recordings.limits import check_limit
from trainer.recordings.options import check_rate
from trainer.recordings.recording import LARGEST_VALUE, Recording, as_samples, listed
from trainer.recordings.sources import Source
from trainer.recordings.units import split_unit, unit_named

_KEYS = ("X", "y", "subject", "rate_hz", "scale", "channels", "units")


def _load(source: Source) -> dict[str, np.ndarray]:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        check_limit(source.name, sum(item.file_size for item in archive.infolist()), limits.MAX_DOCUMENT_BYTES, "bytes")
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if "X" not in names:
            raise MoteletError(f"{source.name}: has no array X of (cases, channels, time); it holds {listed(names)}.")
        try:
            return {key: np.lib.format.read_array(archive.open(f"{key}.npy")) for key in _KEYS if key in names}
        except (ValueError, KeyError, MemoryError, RuntimeError, SyntaxError, tokenize.TokenError) as error:
            raise MoteletError(
                f"{source.name}: an array cannot be read ({error}). Save plain arrays of numbers or text, not objects."
            ) from None


def read_npz(source: Source) -> Recording:
    file, arrays = source.name, _load(source)
    X = arrays["X"]
    if X.ndim not in (2, 3) or not X.size or X.dtype.kind not in "iuf":
        raise MoteletError(f"{file}: X is {X.dtype} of shape {X.shape}; expected numbers as (cases, channels, time).")
    X = X[:, None] if X.ndim == 2 else X
    if X.dtype.kind == "f" and len(bad := np.argwhere(~(np.abs(X, dtype=np.float64) < LARGEST_VALUE))):
        raise MoteletError(
            f"{file}: X{bad[0].tolist()} is {X[tuple(bad[0])]}. Remove or fill in NaN and infinite values."
        )
    cases, width, length = X.shape
    check_limit(file, width, limits.MAX_COLUMNS, "channels", "X should be (cases, channels, time).")

    def column(key: str, count: int, each: str, kinds: str, default: object) -> list:
        values = arrays.get(key)
        if values is None:
            return [default] * count
        values = np.repeat(values, count) if key == "scale" and values.size == 1 else values
        if values.size != count or values.dtype.kind not in kinds:
            raise MoteletError(
                f"{file}: {key} is {values.dtype} of shape {values.shape}, but X is {X.shape}; expected one for {each}."
            )
        return (np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values).ravel().tolist()

    rate = column("rate_hz", 1, "the file", "iuf", None)[0]
    check_rate(f"{file}, rate_hz", rate)
    scales = column("scale", width, "each channel", "iuf", 1.0)
    if not all(0 < scale < np.inf for scale in scales):
        raise MoteletError(f"{file}: scale must be positive, in units a count; it is {listed(scales)}.")
    names, in_names = zip(*map(split_unit, column("channels", width, "each channel", "US", "")), strict=True)
    units = column("units", width, "each channel", "US", "")
    lengths = np.full(cases, length)
    return Recording(
        file,
        as_samples(X.transpose(0, 2, 1).reshape(-1, width)),
        names,
        tuple(unit_named(unit) or in_name for unit, in_name in zip(units, in_names, strict=True)),
        case_tags(column("y", cases, "each case", "iufbUS", None), lengths),
        case_tags(column("subject", cases, "each case", "iufUS", None), lengths),
        np.arange(cases) * length,
        kind="windows",
        rate_hz=rate and float(rate),
        unit_scales=tuple(map(float, scales)) if "scale" in arrays else (),
    )
