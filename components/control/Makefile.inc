component_sources += \
	components/control/after-job.c \
	components/control/assert.c \
	components/control/before-job.c \
	components/control/branch.c \
	components/control/catch-assertions.c \
	components/control/catch-counts.c \
	components/control/catch-log.c \
	components/control/catch-statistics.c \
	components/control/die.c \
	components/control/file-list.c \
	components/control/for-each.c \
	components/control/log-row.c \
	components/control/loop.c \
	components/control/meter.c \
	components/control/publish-row.c \
	components/control/run-job.c \
	components/control/store-input.c \
	components/control/store-output.c \
	components/control/wait-for-file.c \
	components/control/warn.c \
	components/control/watch-folder.c

libmillrace_a_SOURCES += \
	components/control/catcher.c components/control/catcher.h \
	components/control/store-columns.c \
	components/control/store-private.h \
	components/control/store.c components/control/store.h
