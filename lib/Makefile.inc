libmillrace_a_SOURCES += \
	lib/catalog.c lib/catalog.h \
	lib/cluster.c lib/cluster.h \
	lib/components.c \
	lib/conversion.c lib/conversion.h \
	lib/globals.c lib/globals.h \
	lib/guest.c lib/guest.h \
	lib/job.c lib/job.h lib/job-results.c lib/job-run.c lib/job-state.h \
	lib/job-index.c \
	lib/job-streams.c \
	lib/layout-options.c \
	lib/millrace.h formats/arrow/abi.h \
	lib/options.c lib/options.h \
	lib/record-options.c \
	lib/results.c lib/results.h \
	lib/run-options.c lib/run-options.h \
	lib/step-options.c lib/step-options.h \
	lib/streams.c lib/streams.h

BUILT_SOURCES += lib/component-list.h
CLEANFILES += lib/component-list.h
lib/component-list.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) lib && printf '%s\n' $(component_sources) \
		| sed 's|.*/||; s|-|_|g; s|\(.*\)\.c$$|COMPONENT (\1)|' | LC_ALL=C sort >$@

# The shared library is made of the same objects as the program. It is never unloaded, since threads that
# have used it call it as they end.
sharedexecdir = $(libdir)
sharedexec_PROGRAMS = libmillrace.so.0
libmillrace_so_0_SOURCES =
libmillrace_so_0_LDFLAGS = -shared -Wl,-soname,libmillrace.so.0,-z,nodelete \
	-Wl,--version-script,$(srcdir)/lib/millrace.map -Wl,--whole-archive,libmillrace.a,--no-whole-archive
EXTRA_libmillrace_so_0_DEPENDENCIES = lib/millrace.map
EXTRA_DIST += lib/millrace.map lib/millrace.pc.in

# The installed header stands alone.
nodist_include_HEADERS = include/millrace.h
CLEANFILES += include/millrace.h
include/millrace.h: lib/millrace.h formats/arrow/abi.h
	$(AM_V_GEN)$(MKDIR_P) include && sed -e '/^#include "formats/ { r $(srcdir)/formats/arrow/abi.h' -e 'd; }' \
		$(srcdir)/lib/millrace.h >$@

# millrace.pc is made only now, since `make install` may be given another prefix.
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(libdir)/pkgconfig'
	ln -sf libmillrace.so.0 '$(DESTDIR)$(libdir)/libmillrace.so'
	sed 's|@''prefix@|$(prefix)|; s|@''libdir@|$(libdir)|; s|@''includedir@|$(includedir)|; s|@''VERSION@|$(VERSION)|' \
		$(srcdir)/lib/millrace.pc.in >'$(DESTDIR)$(libdir)/pkgconfig/millrace.pc'
	chmod 644 '$(DESTDIR)$(libdir)/pkgconfig/millrace.pc'

uninstall-local:
	rm -f '$(DESTDIR)$(libdir)/libmillrace.so' '$(DESTDIR)$(libdir)/pkgconfig/millrace.pc'

# For linking against the build folder.
all-local: libmillrace.so
CLEANFILES += libmillrace.so
libmillrace.so: libmillrace.so.0
	$(AM_V_GEN)ln -sf libmillrace.so.0 $@
