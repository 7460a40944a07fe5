check_PROGRAMS += tests/engine/data/test-convert
