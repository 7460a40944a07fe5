script_tests += \
	tests/engine/run/test-loading.sh \
	tests/engine/run/test-order.sh \
	tests/engine/run/test-partition-jobs.sh \
	tests/engine/run/test-partitions.py \
	tests/engine/run/test-rejects.sh \
	tests/engine/run/test-subjobs.sh

check_PROGRAMS += \
	tests/engine/run/test-exactly-once \
	tests/engine/run/test-pieces \
	tests/engine/run/test-run
script_tests += tests/engine/run/test-triggers.sh

EXTRA_PROGRAMS += tests/engine/run/small-cluster
check_SCRIPTS = tests/engine/run/small-cluster
script_tests += tests/engine/run/test-cluster.py
