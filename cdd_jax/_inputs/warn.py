"""Warnings that point at the user's line, however deep in the library they arise."""

import inspect
import warnings

# This library, and those that call it on a user's behalf.
_NOT_THE_USER = ("cdd_jax", "jax", "joblib", "sklearn")


def warn_user(message: str, category: type[Warning] = UserWarning) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_USER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
