libmillrace_a_SOURCES += \
	lib/components.c \
	lib/millrace.c lib/millrace.h \
	lib/results.c lib/results.h

BUILT_SOURCES += lib/component-list.h
CLEANFILES += lib/component-list.h
lib/component-list.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) lib && printf '%s\n' $(component_sources) \
		| sed 's|.*/||; s|-|_|g; s|\(.*\)\.c$$|COMPONENT (\1)|' | LC_ALL=C sort >$@
