check_PROGRAMS += tests/engine/store/test-key-table
