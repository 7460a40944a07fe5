"""Runs Millrace's jobs, and decodes mainframe files to Arrow."""

from ._job import ArrowStream
from ._result import JobError, Result, Step
from ._values import Template

__all__ = ["ArrowStream", "JobError", "Result", "Step", "Template"]
