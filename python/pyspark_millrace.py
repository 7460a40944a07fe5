"""Spark takes the DefaultSource of each module named pyspark_*, so `format("millrace")` needs no registering."""

from millrace.spark.source import MillraceSource

DefaultSource = MillraceSource
