component_sources += \
	components/files/file-input-delimited.c \
	components/files/file-input-lines.c \
	components/files/file-input-positional.c \
	components/files/file-input-properties.c \
	components/files/file-input-raw.c \
	components/files/file-output-delimited.c \
	components/files/file-output-positional.c \
	components/files/file-output-properties.c \
	components/files/file-output-raw.c \
	components/files/format.c

libmillrace_a_SOURCES += \
	components/files/cell-params.c components/files/cell-params.h \
	components/files/file-names.c components/files/file-names.h \
	components/files/sample-table.c components/files/sample-table.h \
	components/files/sink-params.c components/files/sink.c components/files/sink.h \
	components/files/source-params.c components/files/source-params.h \
	components/files/span-params.c components/files/span-params.h \
	components/files/whole-file.c components/files/whole-file.h
