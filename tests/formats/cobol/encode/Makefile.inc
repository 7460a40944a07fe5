check_PROGRAMS += tests/formats/cobol/encode/test-putter
tests_formats_cobol_encode_test_putter_SOURCES = tests/formats/cobol/encode/test-putter.c $(layout_test_support)
