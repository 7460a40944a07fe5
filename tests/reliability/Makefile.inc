script_tests += \
	tests/reliability/test-bad-records.py \
	tests/reliability/test-liveness.py \
	tests/reliability/test-oracles.py \
	tests/reliability/test-settings.py \
	tests/reliability/test-sweeps.py
EXTRA_DIST += tests/reliability/disk.py tests/reliability/memory.py \
	tests/reliability/saboteur.c tests/reliability/scenarios.py tests/reliability/trial.py
check_SCRIPTS += tests/reliability/saboteur.so tests/bench/gen
CLEANFILES += tests/reliability/saboteur.so

# Without CFLAGS: it is loaded ahead of any sanitizer.
tests/reliability/saboteur.so: tests/reliability/saboteur.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -O -Wall $(WERROR) -shared -fPIC -o $@ $(srcdir)/tests/reliability/saboteur.c -ldl -pthread

.PHONY: check-faults
check-faults: all $(check_SCRIPTS)
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/reliability/test-sweeps.py --all
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/reliability/memory.py
