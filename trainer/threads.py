"""The order of a threaded sum would change a model's bytes, and training's matrices are too small to gain from one."""

from contextlib import AbstractContextManager
from functools import cache

import sklearn  # noqa: F401  (loads the BLAS and OpenMP libraries, so that the controller finds them)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_thread() -> AbstractContextManager:
    return _controller().limit(limits=1)
