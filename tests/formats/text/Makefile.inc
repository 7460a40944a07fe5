check_PROGRAMS += tests/formats/text/test-lines
