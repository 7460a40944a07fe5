"""Loads libmillrace when it is first needed, and declares its calls. lib/millrace.h describes them."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p, py_object
from typing import Any


class ArrowArrayStream(ctypes.Structure):
    """Only C code calls its functions."""

    _fields_ = [
        (name, c_void_p) for name in ("get_schema", "get_next", "get_last_error", "release", "private_data")
    ]


_CALLS: dict[str, tuple[Any, ...]] = {
    "mr_version": (c_char_p,),
    "mr_job_open": (c_void_p, c_char_p),
    "mr_job_open_decoder": (c_void_p, c_char_p),
    "mr_job_free": (None, c_void_p),
    "mr_job_set_context": (c_int, c_void_p, c_char_p, c_char_p),
    "mr_job_set_option": (c_int, c_void_p, c_char_p, c_char_p),
    "mr_job_feed": (c_int, c_void_p, c_char_p, c_void_p),
    "mr_job_take": (c_int, c_void_p, c_char_p, POINTER(ArrowArrayStream)),
    "mr_job_check": (c_int, c_void_p),
    "mr_job_run": (c_int, c_void_p),
    "mr_job_cancel": (None, c_void_p),
    "mr_job_make_index": (c_int, c_void_p, c_uint, POINTER(c_void_p), POINTER(c_size_t)),
    "mr_job_set_index": (c_int, c_void_p, c_char_p, c_size_t),
    "mr_job_error": (c_char_p, c_void_p),
    "mr_job_globals": (c_char_p, c_void_p),
    "mr_job_report": (c_char_p, c_void_p),
}

_GLUE_CALLS: dict[str, tuple[Any, ...]] = {
    "mr_python_own_job": (py_object, c_void_p),
    "mr_python_own_descriptor": (py_object, c_int),
    "mr_python_wrap": (py_object, c_void_p, POINTER(ArrowArrayStream), c_int, c_int),
}


def declare(loaded: ctypes.CDLL, calls: dict[str, tuple[Any, ...]]) -> ctypes.CDLL:
    """`calls` has for each name the type of its result, and then those of its arguments."""
    for name, (result, *arguments) in calls.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def _load(kind: type[ctypes.CDLL], name: str) -> ctypes.CDLL:
    folder = os.environ.get("MILLRACE_BUILD") or os.path.join(os.path.dirname(__file__), "native")
    path = os.path.abspath(os.path.join(folder, name))
    if not os.path.exists(path):
        raise ImportError(
            f"{path} is missing. Install the package with pip, or name a build folder in MILLRACE_BUILD"
        )
    try:
        return kind(path)
    except OSError as error:
        raise ImportError(
            f"Millrace's engine cannot be loaded: {error}. It needs the libraries that it was built with. "
            "Debian has them in libglib2.0-0 libuv1 libxml2 libpcre2-8-0 libgmp10 zlib1g libzstd1"
        ) from None


@functools.cache
def library() -> ctypes.CDLL:
    """Its calls let go of the GIL."""
    return declare(_load(ctypes.CDLL, "libmillrace.so.0"), _CALLS)


@functools.cache
def glue() -> ctypes.CDLL:
    """python/glue.c, whose calls keep the GIL."""
    library()
    return declare(_load(ctypes.PyDLL, "python/glue.so"), _GLUE_CALLS)


def stream_in(capsule: object) -> int:
    """The address of the ArrowArrayStream in a capsule, which must outlive its use."""
    get_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    return int(get_pointer(capsule, b"arrow_array_stream"))
