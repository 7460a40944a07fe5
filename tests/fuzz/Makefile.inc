# README.md says what is here. Each program takes from the library only what it needs.
check_LIBRARIES = tests/fuzz/libfuzz.a
tests_fuzz_libfuzz_a_SOURCES = $(answering_sources) $(expr_rig) \
	tests/fuzz/amqp.c tests/fuzz/date.c tests/fuzz/designer.c tests/fuzz/expression.c tests/fuzz/jobs.c \
	tests/fuzz/bundle.c tests/fuzz/bundle.h \
	tests/fuzz/fence.c tests/fuzz/fence.h \
	tests/fuzz/libfuzzer.c \
	tests/fuzz/mutate.c tests/fuzz/mutate.h tests/fuzz/mutate-code.c tests/fuzz/mutate-job.c \
	tests/fuzz/target.c tests/fuzz/target.h

EXTRA_PROGRAMS += tests/fuzz/replay
check_SCRIPTS += tests/fuzz/replay
tests_fuzz_replay_LDADD = tests/fuzz/libfuzz.a $(LDADD)
tests_fuzz_replay_DEPENDENCIES = tests/fuzz/libfuzz.a $(noinst_LIBRARIES)

script_tests += tests/fuzz/test-replay.py
EXTRA_DIST += tests/fuzz/README.md tests/fuzz/findings tests/fuzz/fuzz.py tests/fuzz/record.py tests/fuzz/seeds.py

tests/fuzz/fuzzer: tests/fuzz/libfuzz.a $(noinst_LIBRARIES)
	$(AM_V_CCLD)$(LINK) -fsanitize=fuzzer tests/fuzz/libfuzz.a $(LDADD) $(LIBS)

FUZZ_CC = clang
fuzz_flags = -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all

fuzzing/build/Makefile:
	$(MKDIR_P) fuzzing/build && cd fuzzing/build && '$(abs_srcdir)/configure' --quiet CC='$(FUZZ_CC)' \
		CFLAGS='$(fuzz_flags)' CPPFLAGS=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

fuzzing/seeds: | all
	MILLRACE='$(abs_builddir)/millrace' python3 -B $(srcdir)/tests/fuzz/seeds.py fuzzing

distclean-local:
	rm -rf fuzzing

.PHONY: fuzz fuzzer
fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer

fuzz: fuzzing/build/Makefile fuzzing/seeds
	$(MAKE) $(AM_MAKEFLAGS) -C fuzzing/build fuzzer
	python3 -B $(srcdir)/tests/fuzz/fuzz.py --program fuzzing/build/tests/fuzz/fuzzer --folder fuzzing $(FUZZ)
