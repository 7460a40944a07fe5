check_PROGRAMS += tests/formats/cobol/decode/test-cells
tests_formats_cobol_decode_test_cells_SOURCES = tests/formats/cobol/decode/test-cells.c $(layout_test_support)

script_tests += \
	tests/formats/cobol/decode/test-families.sh \
	tests/formats/cobol/decode/test-records.sh \
	tests/formats/cobol/decode/test-types.sh
EXTRA_DIST += tests/formats/cobol/decode/decoding.sh
