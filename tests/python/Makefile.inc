python_environment = MILLRACE='$(abs_builddir)/millrace' MILLRACE_BUILD='$(abs_builddir)' \
	PYTHONPATH='$(abs_srcdir)/tests:$(abs_srcdir)/tests/python:$(abs_srcdir)/tests/spark:$(abs_srcdir)/python'

# A library that was built with a sanitizer cannot be loaded into Python.
if !SANITIZED
script_tests += tests/python/test-package.py
endif
EXTRA_DIST += tests/python/install.py tests/python/readers.py tests/python/samples.py $(call files_in,tests/spark)

# check-readers needs a PYTHON with pyarrow, Polars, pandas and DuckDB; check-spark one with pyspark, and Java.
.PHONY: check-readers check-spark check-pip
check-readers: all
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/python/readers.py

check-spark: all tests/bench/gen
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/spark/run.py

# It needs git and ccache.
check-pip:
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/python/install.py
