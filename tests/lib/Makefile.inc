check_PROGRAMS += tests/lib/test-guest tests/lib/test-job
tests_lib_test_guest_SOURCES = tests/lib/test-guest.c tests/lib/support.c tests/lib/support.h
tests_lib_test_job_SOURCES = tests/lib/test-job.c tests/lib/support.c tests/lib/support.h
