check_PROGRAMS += \
	tests/engine/store/test-bytes \
	tests/engine/store/test-key-table \
	tests/engine/store/test-sorter
