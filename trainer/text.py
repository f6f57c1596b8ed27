"""Users' text, made fit to show."""


def printable(text: object) -> str:
    """With line breaks, terminal escapes and other control characters made visible."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
