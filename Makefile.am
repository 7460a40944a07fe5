# One non-recursive build. Each folder lists its own files in a Makefile.inc.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) $(CORE_CFLAGS)
# Contraction would fuse a multiply and an add, and give other results than Java does.
# The objects also make the shared library, where nothing stands in for their functions, so they may be inlined.
AM_CFLAGS = -std=gnu11 -ffp-contract=off -fPIC -fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-unused-parameter $(WERROR)
ARFLAGS = cr

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = autogen.sh quickstart
.DELETE_ON_ERROR:

# $(call files_in,FOLDER...) stands for whole folders, without the litter of a checkout.
files_in = $(shell $(SHELL) $(srcdir)/packaging/list-files.sh $(srcdir) $1)

noinst_LIBRARIES = libmillrace.a libkernels.a
libmillrace_a_SOURCES =
LDADD = $(noinst_LIBRARIES) $(CORE_LIBS)

# Kernels are compiled once for each instruction set; see engine/data/simd.h.
kernel_sources =
libkernels_a_SOURCES = $(kernel_sources)
if X86_64
avx2_flags = -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mmovbe
noinst_LIBRARIES += libkernels-avx2.a libkernels-avx512.a
libkernels_avx2_a_SOURCES = $(kernel_sources)
libkernels_avx2_a_CFLAGS = $(AM_CFLAGS) -DMR_KERNEL_AVX2 $(avx2_flags)
libkernels_avx512_a_SOURCES = $(kernel_sources)
libkernels_avx512_a_CFLAGS = $(AM_CFLAGS) -DMR_KERNEL_AVX512 $(avx2_flags) \
	-mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2
endif

# Every test prints TAP: programs by GLib's test framework, scripts by tests/tap.sh.
script_tests =
TESTS = $(check_PROGRAMS) $(script_tests)
EXTRA_DIST += $(script_tests)
TEST_EXTENSIONS = .sh .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = python3 -B
# LeakSanitizer guesses where a loaded library's thread variables lie, and crashes when it guesses wrongly.
AM_TESTS_ENVIRONMENT = export G_TEST_SRCDIR='$(abs_srcdir)' G_TEST_BUILDDIR='$(abs_builddir)' \
	MILLRACE_DRIVERS='$(abs_builddir)/drivers' ASAN_OPTIONS="intercept_tls_get_addr=0:$$ASAN_OPTIONS" \
	MILLRACE='$(abs_builddir)/millrace' MILLRACE_BUILD='$(abs_builddir)' MILLRACE_BALANCE=check \
	PYTHONPATH='$(abs_srcdir)/tests:$(abs_srcdir)/python';

# Also the programs that only tests and benchmarks need, without running any.
.PHONY: everything
everything: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

include engine/data/Makefile.inc
include engine/io/Makefile.inc
include engine/store/Makefile.inc
include engine/expr/Makefile.inc
include engine/run/Makefile.inc
include formats/amqp/Makefile.inc
include formats/arrow/Makefile.inc
include formats/cobol/Makefile.inc
include formats/text/Makefile.inc
include formats/delimited/Makefile.inc
include formats/nested/Makefile.inc
include formats/json/Makefile.inc
include formats/positional/Makefile.inc
include formats/xml/Makefile.inc
include formats/zip/Makefile.inc
include formats/excel/Makefile.inc
include formats/parquet/Makefile.inc
include formats/sql/Makefile.inc
include drivers/Makefile.inc
include components/Makefile.inc
include jobs/Makefile.inc
include lib/Makefile.inc
include cli/Makefile.inc
include designer/Makefile.inc
include designer/diagram/Makefile.inc
include designer/web/Makefile.inc
include python/Makefile.inc
include packaging/Makefile.inc
include tests/Makefile.inc
