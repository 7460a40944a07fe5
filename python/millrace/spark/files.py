"""The paths that Spark's users write, as files that every executor can open."""

from __future__ import annotations

import errno
import glob
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote


def to_local(location: str) -> str:
    """The absolute path for a path or a file: URI."""
    uri = re.fullmatch(r"(?is)file:(?://(?:localhost)?)?(/(?!/).*)", location)
    if uri:
        # Spark itself takes the path of a URI as it stands, and pathlib escapes it.
        return uri[1] if os.path.exists(uri[1]) else unquote(uri[1], errors="surrogateescape")
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", location):
        scheme = location.partition(":")[0]
        raise ValueError(
            f"Millrace cannot read or write {scheme}: addresses on other machines. "
            "Mount the storage at the same path on the driver and the executors, and give that path"
        )
    return os.path.join(os.getcwd(), location)


def _files_in(folder: str) -> list[str]:
    """Spark's own readers pass over _SUCCESS and the like too."""
    paths = [os.path.join(folder, name) for name in os.listdir(folder) if not name.startswith((".", "_"))]
    for path in filter(os.path.isdir, paths):
        raise IsADirectoryError(f"{folder} holds the folder {path}. Give a pattern for the files to read")
    return sorted(paths, key=os.fsencode)


def _expand(location: str) -> list[str]:
    path = to_local(location)
    # The name of the working folder is no part of a pattern.
    pattern = os.path.join(glob.escape(os.getcwd()), location) if path.endswith(f"/{location}") else path
    matches = [path] if os.path.lexists(path) else sorted(glob.glob(pattern), key=os.fsencode)
    files = [file for match in matches for file in (_files_in(match) if os.path.isdir(match) else [match])]
    if not files:
        raise FileNotFoundError(errno.ENOENT, "No file to read", path)
    return files


def list_files(locations: Iterable[str]) -> list[str]:
    """The files of paths, patterns and folders. They are listed once, so that all tasks agree on them."""
    return [file for location in locations for file in _expand(location)]
