"""The errors that a user's input can cause. The command line prints these without a traceback."""


class MoteletError(ValueError):
    """Something given to motelet cannot be used; the message says what, where and why."""


class ModelError(MoteletError):
    """A model file is damaged, impossible or too new."""
