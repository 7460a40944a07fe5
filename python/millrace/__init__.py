"""Runs Millrace's jobs, and decodes mainframe files to Arrow.

table = pyarrow.table(millrace.decode("accounts.dat", copybook="accounts.cpy"))
result = millrace.run("job.xml", context={"day": "2024-03-05"})
"""

from typing import TYPE_CHECKING

from ._decoding import decode
from ._job import ArrowStream
from ._result import JobError, Result, Step
from ._rows import Rows
from ._running import run, stream
from ._values import Template

__all__ = ["ArrowStream", "JobError", "Result", "Rows", "Step", "Template", "decode", "run", "stream"]

if TYPE_CHECKING:
    from . import spark as spark

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """What would make `import millrace` slow, or need pyspark."""
        if name == "spark":
            import importlib

            return importlib.import_module(".spark", __name__)
        if name == "__version__":
            from ._library import library

            return library().mr_version().decode()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
