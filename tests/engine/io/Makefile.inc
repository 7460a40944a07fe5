check_PROGRAMS += tests/engine/io/test-input
