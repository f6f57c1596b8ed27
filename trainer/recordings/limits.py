"""How much input is read. Anything larger is refused before it fills memory."""

from edge_runtime.errors import MoteletError

MAX_FILES = 200_000
MAX_FILE_BYTES = 8 * 2**30  # after unpacking; a week of six channels at 100 Hz is about 5 GB
MAX_DOCUMENT_BYTES = 2**30  # formats that are read whole: .npz, .ts, ARFF and UCR
MAX_JSON_BYTES = 2**26
MAX_SPAN_BYTES = 2**25
MAX_PACKING = 500  # unpacked over packed size; recordings reach about 30, and a stuck sensor a few hundred
MAX_ROWS = 100_000_000
MAX_COLUMNS = 1_000
MAX_LINE_CHARACTERS = 2**22
MAX_LINES_ABOVE_DATA = 1_000
MAX_WINDOW = 100_000  # samples
MAX_VALUES = 2**30  # in one array of resampled data or of windows
MAX_RATE_HZ = 1e6


def check_limit(where: str, amount: float, limit: float, what: str, advice: str = "Split it into parts.") -> None:
    if amount > limit:
        raise MoteletError(f"{where}: more than the limit of {limit:,.0f} {what}. {advice}")
