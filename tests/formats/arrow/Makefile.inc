check_PROGRAMS += tests/formats/arrow/test-streams
tests_formats_arrow_test_streams_SOURCES = tests/formats/arrow/test-streams.c tests/lib/support.c tests/lib/support.h

if !SANITIZED
script_tests += tests/formats/arrow/test-types.py
endif
