"""Python's values as the text that the command line would have."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterator, Mapping


class Template(str):
    """A value for `set` in which `${...}` is an expression, as it is in a job file."""

    __slots__ = ()


# The options whose pairs are written NAME: VALUE. The others have NAME=VALUE.
_WITH_COLON = frozenset({"when", "item", "counts", "field"})


def to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        return str(value)
    if isinstance(value, numbers.Number):
        return format(value, "f")  # a Decimal, with no exponent
    if hasattr(value, "isoformat"):
        return str(value.isoformat())
    raise TypeError(f"expected text, a path, a number, a bool or a date, not {type(value).__name__}")


def to_c(value: object) -> bytes:
    """A file's name that is not UTF-8 keeps its bytes."""
    text = to_text(value)
    if "\0" in text:
        raise ValueError("embedded null character")
    return text.encode(errors="surrogateescape")


def to_parameter(value: object) -> str:
    return value if isinstance(value, Template) else to_text(value).replace("${", "$${")


def to_options(options: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Keywords as long options. A list or a mapping repeats its option, and None leaves it out."""
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if isinstance(value, Mapping):
            joiner = ": " if name in _WITH_COLON else "="
            value = [f"{to_text(key)}{joiner}{to_text(item)}" for key, item in value.items()]
        if value is not None:
            for item in value if isinstance(value, (list, tuple)) else [value]:
                yield name, to_text(item)
