"""Sends joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from edge_runtime.errors import MoteletError
from motelet.extras import require

_PATIENCE = 10  # seconds


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """With no address, the work stays on this computer."""
    if address is None:
        yield
        return
    require("dask", "--scheduler")
    from distributed import Client

    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise MoteletError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
            client.run(exec, "import trainer.search", {})
        except TimeoutError as error:
            raise MoteletError(f"the Dask scheduler at {address} has no workers") from error
        except ImportError as error:
            raise MoteletError(f"a worker of {address} lacks motelet; install it on every worker ({error})") from error
        with joblib.parallel_config("dask"):
            yield
