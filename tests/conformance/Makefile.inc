script_tests += \
	tests/conformance/test-cobrix.py \
	tests/conformance/test-real.py \
	tests/conformance/test-reports.sh

EXTRA_DIST += \
	tests/conformance/corpus.py \
	tests/conformance/reports
