"""Millrace on Spark 4."""
