component_sources += \
	components/system/command-input.c \
	components/system/command.c \
	components/system/file-archive.c \
	components/system/file-compare.c \
	components/system/file-copy.c \
	components/system/file-delete.c \
	components/system/file-exists.c \
	components/system/file-properties.c \
	components/system/file-recode.c \
	components/system/file-row-count.c \
	components/system/file-touch.c \
	components/system/file-unarchive.c \
	components/system/temporary-file.c

libmillrace_a_SOURCES += \
	components/system/invocation.c components/system/invocation.h \
	components/system/operand.c components/system/operand.h \
	components/system/process.c components/system/process.h \
	components/system/removal.c components/system/removal.h \
	components/system/unpack.c components/system/unpack.h
