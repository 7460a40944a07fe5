# What the tests of other folders use too.
layout_test_support = \
	tests/formats/cobol/layout/random-copybook.c tests/formats/cobol/layout/random-copybook.h \
	tests/formats/cobol/layout/support.c tests/formats/cobol/layout/support.h

check_PROGRAMS += tests/formats/cobol/layout/test-copybook
tests_formats_cobol_layout_test_copybook_SOURCES = tests/formats/cobol/layout/test-copybook.c $(layout_test_support)

check_PROGRAMS += tests/formats/cobol/layout/test-codec
tests_formats_cobol_layout_test_codec_SOURCES = tests/formats/cobol/layout/test-codec.c $(layout_test_support)

check_PROGRAMS += tests/formats/cobol/layout/test-gnucobol
tests_formats_cobol_layout_test_gnucobol_SOURCES = tests/formats/cobol/layout/test-gnucobol.c $(layout_test_support)
