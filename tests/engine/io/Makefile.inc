check_PROGRAMS += tests/engine/io/test-input
check_PROGRAMS += tests/engine/io/test-ledger
EXTRA_DIST += tests/engine/io/scratch.h
