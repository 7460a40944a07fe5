bin_PROGRAMS += millrace
millrace_SOURCES = \
	cli/check.c \
	cli/commands.h \
	cli/components.c \
	cli/conversion.c cli/conversion.h \
	cli/decode.c \
	cli/design.c \
	cli/encode.c \
	cli/graph.c \
	cli/import.c \
	cli/inspect.c \
	cli/launch.c cli/launch.h \
	cli/layout-options.c \
	cli/main.c \
	cli/migration.c cli/migration.h \
	cli/options.c cli/options.h \
	cli/progress.c cli/progress.h \
	cli/record-options.c \
	cli/report.c cli/report.h \
	cli/run.c \
	cli/signals.c cli/signals.h \
	cli/step-options.c cli/step-options.h \
	cli/terminal.c cli/terminal.h
