bin_PROGRAMS += millrace
millrace_SOURCES = \
	cli/arguments.c cli/arguments.h \
	cli/check.c \
	cli/commands.c cli/commands.h \
	cli/complete.c \
	cli/components.c \
	cli/decode.c \
	cli/design.c \
	cli/encode.c \
	cli/exhaustion.c cli/exhaustion.h \
	cli/graph.c \
	cli/import.c \
	cli/inspect.c \
	cli/launch.c cli/launch.h \
	cli/main.c \
	cli/manual.c \
	cli/migration.c cli/migration.h \
	cli/progress.c cli/progress.h \
	cli/reference.c cli/reference.h \
	cli/run.c \
	cli/signals.c cli/signals.h \
	cli/summary.c cli/summary.h \
	cli/terminal.c cli/terminal.h \
	cli/xsd.c
