script_tests += tests/limits/test-growth.py tests/limits/test-stated.py
EXTRA_DIST += tests/limits/capped.py
