check_PROGRAMS += tests/formats/cobol/framing/test-framer
