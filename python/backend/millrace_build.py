"""Builds the Python package for pip and other front ends of PEP 517, with the project's own Makefile.

All work is done on a copy of the sources, so a checkout stays as it is. CC, CFLAGS and LDFLAGS are heeded.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"AC_INIT\(\[\w+\], \[(.+?)\]", (ROOT / "configure.ac").read_text("utf-8"))[0]
NAME = f"millrace-{VERSION}"

METADATA = f"""\
Metadata-Version: 2.4
Name: millrace
Version: {VERSION}
Summary: Runs data jobs, and decodes mainframe files for pyarrow, Polars, pandas, DuckDB and Spark
License-Expression: Apache-2.0
License-File: LICENSE
Classifier: Operating System :: POSIX :: Linux
Classifier: Programming Language :: Python :: 3
Classifier: Typing :: Typed
Requires-Python: >=3.9
Provides-Extra: arrow
Requires-Dist: pyarrow>=15; extra == "arrow"
Provides-Extra: spark
Requires-Dist: pyspark[sql]>=4; extra == "spark"
Description-Content-Type: text/markdown

{(ROOT / "docs/python.md").read_text("utf-8")}"""

# The engine is loaded with ctypes, so the wheel is bound to a platform and to no version of Python.
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
WHEEL = f"Wheel-Version: 1.0\nGenerator: millrace_build\nRoot-Is-Purelib: false\nTag: {TAG}\n"

NEEDS = """\
Millrace's engine is compiled on this machine. On Debian and Ubuntu, that needs:

    apt-get install gcc libc6-dev make autoconf automake pkg-config libglib2.0-dev libuv1-dev libxml2-dev \\
        libpcre2-dev libgmp-dev zlib1g-dev libzstd-dev libxxhash-dev
"""

SINGLE_FILES = "LICENSE Makefile.am README.md autogen.sh configure.ac docs/python.md packaging/list-files.sh pyproject.toml"
MADE_BY_AUTOGEN = "Makefile.in aclocal.m4 build-aux/* config.h.in configure"
SOURCE_FOLDERS = ("components", "drivers", "engine", "formats", "jobs", "lib", "python")
SOURCE_SUFFIXES = (".c", ".h", ".in", ".map", ".py", ".toml", ".typed")

# One date for all files tells make that none of autogen.sh's is out of date.
DATE = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
FIRST_DATE_OF_ZIP = 315532800


def _glob(folder: Path, patterns: str) -> list[Path]:
    return [path for pattern in patterns.split() for path in sorted(folder.glob(pattern))]


def _makefile_parts(makefile: Path) -> Iterator[Path]:
    for name in re.findall(r"(?m)^include (\S+)", makefile.read_text("utf-8")):
        yield ROOT / name
        yield from _makefile_parts(ROOT / name)


def _run(folder: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"{error}\n\n{NEEDS}") from None


def _copy_sources(folder: Path) -> list[Path]:
    """Gives the files of the copy, which is ready for `configure`."""
    is_sdist = (ROOT / "PKG-INFO").exists()
    sources = [*_glob(ROOT, SINGLE_FILES), *_makefile_parts(ROOT / "Makefile.am")]
    for name in SOURCE_FOLDERS:
        sources += (path for path in (ROOT / name).rglob("*") if path.suffix in SOURCE_SUFFIXES)
    if is_sdist:
        sources += _glob(ROOT, MADE_BY_AUTOGEN)
    copies = {folder / path.relative_to(ROOT): path for path in sources}
    for copy, source in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    if not is_sdist:
        _run(folder, "sh", "autogen.sh")
    files = sorted({*copies, *_glob(folder, MADE_BY_AUTOGEN)})
    for path in files:
        os.utime(path, (DATE, DATE))
    return files


def _compile(source: Path) -> dict[str, bytes]:
    """Gives the libraries, by their names in the wheel."""
    build = source / "build"
    build.mkdir()
    flags = "CFLAGS=" + os.environ.get("CFLAGS", "-O2")
    _run(build, "sh", "../configure", "--quiet", "--disable-dependency-tracking", flags)
    _run(build, "make", "--silent", f"--jobs={len(os.sched_getaffinity(0))}", "python-native")
    made = _glob(build, "libmillrace.so.0 python/*.so drivers/*.so")
    return {f"millrace/native/{path.relative_to(build)}": path.read_bytes() for path in made}


def _dist_info() -> dict[str, bytes]:
    return {
        f"{NAME}.dist-info/METADATA": METADATA.encode(),
        f"{NAME}.dist-info/WHEEL": WHEEL.encode(),
        f"{NAME}.dist-info/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def _write_wheel(path: Path, files: dict[str, bytes]) -> None:
    record = f"{NAME}.dist-info/RECORD"
    lines = "".join(_record_line(name, data) for name, data in files.items()) + f"{record},,\n"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in {**files, record: lines.encode()}.items():
            entry = zipfile.ZipInfo(name, time.gmtime(max(DATE, FIRST_DATE_OF_ZIP))[:6])
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    for name, data in _dist_info().items():
        Path(metadata_directory, name).parent.mkdir(parents=True, exist_ok=True)
        Path(metadata_directory, name).write_bytes(data)
    return f"{NAME}.dist-info"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    modules = _glob(ROOT / "python", "*.py millrace/**/*.py millrace/py.typed")
    files = {str(path.relative_to(ROOT / "python")): path.read_bytes() for path in modules}
    with tempfile.TemporaryDirectory(prefix="millrace-") as folder:
        _copy_sources(Path(folder))
        files.update(_compile(Path(folder)))
    name = f"{NAME}-{TAG}.whl"
    os.makedirs(wheel_directory, exist_ok=True)
    _write_wheel(Path(wheel_directory, name), {**files, **_dist_info()})
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """It holds `configure`, so it needs no autoconf."""
    with tempfile.TemporaryDirectory(prefix="millrace-") as folder:
        files = {"PKG-INFO": METADATA.encode()}
        files.update(
            (str(path.relative_to(folder)), path.read_bytes()) for path in _copy_sources(Path(folder))
        )
    os.makedirs(sdist_directory, exist_ok=True)
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz", format=tarfile.PAX_FORMAT) as sdist:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{NAME}/{name}")
            entry.size, entry.mtime = len(data), DATE
            entry.mode = 0o755 if data.startswith(b"#!") else 0o644
            sdist.addfile(entry, io.BytesIO(data))
    return f"{NAME}.tar.gz"
