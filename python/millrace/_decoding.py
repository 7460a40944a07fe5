"""decode(): mainframe files."""

from __future__ import annotations

import io
import os
import re
import stat
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any, Union

from ._job import Job, Taken
from ._library import glue
from ._rows import Rows
from ._values import to_options, to_text

AnyPath = Union[str, "os.PathLike[str]"]

OUTPUT = "read"

# The command has these too, but here rows go to the caller.
_NOT_FOR_ROWS = frozenset({"output", "to", "write", "print-job"})


def decode(
    data: AnyPath | Sequence[AnyPath] | bytes | bytearray | memoryview | IO[bytes] | io.BufferedIOBase,
    *,
    copybook: AnyPath | Sequence[AnyPath] | Mapping[str, AnyPath] | None = None,
    **options: object,
) -> Rows:
    """The records of a mainframe file, as an Arrow stream.

    `data` is a path, a pattern or a list of them; or bytes; or a binary file, from where it stands.
    `options` are those of `millrace decode` with _ for -. One that can be repeated takes a list or a mapping:
    when={"PLOT": 'KIND == "FL"'}. The first bad record fails the reading, unless `rejects` names a file.
    """
    settings = [("folder", os.getcwd()), *to_options({"copybook": copybook, **options})]
    if isinstance(data, (str, os.PathLike, list, tuple)):
        paths = [to_text(path) for path in (data if isinstance(data, (list, tuple)) else [data])]
        return Rows(lambda: open_decoder(paths, settings).take(OUTPUT))

    source = _NamelessFile(data)
    return Rows(lambda: source.take(settings))


class _NamelessFile:
    """Bytes or an open file, as a file that the engine can open for each reading."""

    def __init__(self, data: Any) -> None:
        if _is_whole_file(data):
            self._descriptor = os.dup(data.fileno())
        else:
            self._descriptor = _copy_to_file(data)
        self._owner = glue().mr_python_own_descriptor(self._descriptor)

    def take(self, options: Iterable[tuple[str, str]]) -> Taken:
        """The stream may outlive this object, so it gets a descriptor of its own."""
        descriptor = os.dup(self._descriptor)
        try:
            return open_decoder([f"/proc/self/fd/{descriptor}"], options).take(OUTPUT, descriptor)
        except Exception:
            os.close(descriptor)
            raise


def _is_whole_file(data: object) -> bool:
    """Having a fileno() is not enough: that of gzip.open(), for one, holds other bytes."""
    raw = data.raw if isinstance(data, io.BufferedReader) else data
    return (
        isinstance(data, (io.BufferedReader, io.FileIO))
        and isinstance(raw, io.FileIO)
        and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)
        and data.tell() == 0
    )


def _copy_to_file(data: Any) -> int:
    import shutil
    import tempfile

    if isinstance(data, io.TextIOBase):
        raise TypeError("the file is open as text; open it with 'rb'")
    with tempfile.TemporaryFile() as file:
        if hasattr(data, "read"):
            shutil.copyfileobj(data, file)
        else:
            file.write(data)
        return os.dup(file.fileno())


def _keep_braces(path: str) -> str:
    """A writer would take them for the name of a column."""
    return re.sub(r"\{partition\}|([{}])", lambda found: found[0] + (found[1] or ""), path)


def open_decoder(paths: Sequence[str], options: Iterable[tuple[str, str]]) -> Job:
    if not paths:
        raise ValueError("there is no file to decode")
    job = Job.open_decoder(paths[0])
    for name, value in options:
        if name in _NOT_FOR_ROWS:
            raise TypeError(f"the option {name} is only for the command `millrace decode`")
        job.set_options([(name, _keep_braces(value) if name == "rejects" else value)])
    job.set_options(("data", path) for path in paths[1:])
    return job
