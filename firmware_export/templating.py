"""Jinja set up for source code, with filters that keep users' text as text."""

import re
import unicodedata
from collections.abc import Iterable

import jinja2

from edge_runtime.errors import MoteletError
from firmware_export.reserved_names import owner_of

_PLAIN = re.compile(rb"[^\w !#$%&'()+,\-.:;<=>@\[\]^{|}~/]|/(?=/)")


def c_string(text: object) -> str:
    """A literal of the text's UTF-8 that is also safe inside a comment: no quote, star, trigraph or line break."""
    data = str(text).encode(errors="replace")
    return '"' + _PLAIN.sub(lambda found: b"\\%03o" % found[0][0], data).decode() + '"'


def identifiers(texts: Iterable[object]) -> list[str]:
    """A distinct upper-case word for each text, to follow a prefix."""
    words: list[str] = []
    for text in texts:
        plain = unicodedata.normalize("NFKD", str(text)).encode("ascii", "ignore").decode()
        word = "_".join(re.findall("[A-Z0-9]+", re.sub(r"^-(?=\d)", "MINUS_", plain.upper())))[:40].rstrip("_")
        while not word or word in words:
            word = f"{word}_{len(words)}".lstrip("_")
        words.append(word)
    return words


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise MoteletError(
            f"{name!r} cannot name an export: use up to 40 letters, digits and _, starting with a letter"
        )
    if owner := owner_of(name):
        raise MoteletError(f"{name!r} cannot name an export: it is {owner}. Try {name + '_model'!r}.")


environment = jinja2.Environment(
    loader=jinja2.PackageLoader("firmware_export"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
environment.filters |= {"c_string": c_string, "identifiers": identifiers}
environment.globals["zip"] = zip
