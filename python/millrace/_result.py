"""How a run ended."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Step(NamedTuple):
    """The counts of a step, as `millrace run --report` has them."""

    id: str
    component: str
    lines: int
    """NB_LINE: the good rows that a source gave, or the rows that another step received."""
    rows_in: int
    rows_out: Mapping[str, int]
    """By output."""
    filtered: int
    rejected: int
    counts: Mapping[str, int]
    """The component's own, such as the numbers that were never set."""
    error: str | None
    """The message of its failure, or else of its last bad row."""
    seconds: float

    @classmethod
    def from_report(cls, step: Mapping[str, Any]) -> Step:
        renamed = {**step, "lines": step["NB_LINE"], "error": step["ERROR_MESSAGE"]}
        return cls._make(renamed[name] for name in cls._fields)


class Result(NamedTuple):
    """What a job leaves, besides its files."""

    exit_code: int
    seconds: float
    steps: Mapping[str, Step]
    """By id, in the order of the job file."""
    globals: Mapping[str, Any]
    """The entries of globalMap."""
    outputs: Mapping[str, Any]
    """A pyarrow.Table for each output that was taken."""

    @classmethod
    def from_report(cls, report: Mapping[str, Any], entries: Mapping[str, Any]) -> Result:
        """`report` is the parsed JSON of --report."""
        steps = {step["id"]: Step.from_report(step) for step in report["steps"]}
        return cls(report["exit_code"], report["seconds"], steps, entries, {})


class JobError(Exception):
    """A job could not be loaded, or failed. `result` says how far it came."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message, result)
        self.message = message
        self.result = result

    def __str__(self) -> str:
        return self.message

    @property
    def exit_code(self) -> int:
        """What `millrace` would exit with."""
        return self.result.exit_code
