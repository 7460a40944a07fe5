"""Millrace on Spark 4: the data source "millrace", and whole jobs."""

from .jobs import run
from .source import register

__all__ = ["register", "run"]
