script_tests += tests/conformance/test-reports.sh tests/conformance/test-real.py tests/conformance/test-cobrix.py
EXTRA_DIST += tests/conformance/corpus.py tests/conformance/reports
