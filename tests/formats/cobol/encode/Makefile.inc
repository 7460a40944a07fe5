check_PROGRAMS += tests/formats/cobol/encode/test-putter
tests_formats_cobol_encode_test_putter_SOURCES = tests/formats/cobol/encode/test-putter.c $(layout_test_support)
script_tests += tests/formats/cobol/encode/test-encode.sh

check_PROGRAMS += tests/formats/cobol/encode/test-identity
tests_formats_cobol_encode_test_identity_SOURCES = tests/formats/cobol/encode/test-identity.c $(layout_test_support)
