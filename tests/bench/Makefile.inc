# `make bench BENCH='--runs 3 w1 w2'` passes options on; BENCH=--help lists them.
# Without any, it ends with `make bench-survey bench-real-time bench-python bench-designer`.
EXTRA_PROGRAMS += tests/bench/gen tests/bench/measure
tests_bench_gen_LDADD =
tests_bench_measure_LDADD =

EXTRA_DIST += \
	tests/bench/bench.py tests/bench/inputs.py tests/bench/layouts.py tests/bench/model.py \
	tests/bench/flat_files.py tests/bench/shapes.py tests/bench/workloads.py tests/bench/jobs \
	tests/bench/documents.py tests/bench/polars_documents.py \
	tests/bench/duckdb_queries.py tests/bench/polars_queries.py tests/bench/schemas.py \
	tests/bench/parquet_files.py tests/bench/xml_files.py tests/bench/peers/W8.java \
	tests/bench/peers/accounts.py tests/bench/peers/gnucobol.py tests/bench/peers/numpy_polars.py

EXTRA_DIST += tests/bench/excel_files.py tests/bench/peers/from_excel.py tests/bench/peers/to-excel.c
EXTRA_DIST += tests/bench/talend_jobs.py tests/bench/databases.py tests/bench/transfers.py
EXTRA_DIST += tests/bench/partitions.py
EXTRA_DIST += tests/bench/latency.py tests/bench/messages.py tests/bench/peers/proton_sender.py

EXTRA_DIST += tests/bench/python_calls.py tests/bench/spark_jobs.py tests/bench/to_pyarrow.py

EXTRA_DIST += \
	tests/bench/survey.py tests/bench/survey_cases.py tests/bench/survey_control.py tests/bench/survey_data.py \
	tests/bench/survey_files.py tests/bench/survey_functions.py tests/bench/survey_model.py \
	tests/bench/survey_network.py tests/bench/survey_rows.py

PYTHON = python3

.PHONY: bench bench-survey bench-python bench-real-time bench-designer
bench: all tests/bench/gen tests/bench/measure
	$(PYTHON) -B $(srcdir)/tests/bench/bench.py --build . $(BENCH)
	test -n '$(BENCH)' || $(MAKE) $(AM_MAKEFLAGS) -j1 bench-survey bench-real-time bench-python bench-designer

# SURVEY=--help lists its options.
bench-survey: all tests/bench/measure
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/bench/survey.py --build . $(SURVEY)

bench-real-time: all tests/bench/measure
	$(PYTHON) -B $(srcdir)/tests/bench/latency.py --build .
	$(PYTHON) -B $(srcdir)/tests/bench/messages.py --build .

# It needs a PYTHON with pyarrow and pyspark, and Java.
bench-python: all tests/bench/gen
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/bench/python_calls.py --build .
	$(python_environment) $(PYTHON) -B $(srcdir)/tests/bench/spark_jobs.py --build .

# It needs `make designer-deps` and Chromium.
bench-designer: all
	MILLRACE='$(abs_builddir)/millrace' node $(srcdir)/designer/web/tests/bench.js
