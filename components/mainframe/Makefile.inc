component_sources += \
	components/mainframe/by-position.c \
	components/mainframe/extract-ebcdic-fields.c \
	components/mainframe/file-input-ebcdic.c \
	components/mainframe/file-output-ebcdic.c

libmillrace_a_SOURCES += \
	components/mainframe/column-params.c components/mainframe/column-params.h \
	components/mainframe/file-input-ebcdic.h \
	components/mainframe/findings.c components/mainframe/findings.h \
	components/mainframe/framing-params.c components/mainframe/framing-params.h \
	components/mainframe/inspection.c components/mainframe/inspection.h \
	components/mainframe/layout-params.c components/mainframe/layout-params.h \
	components/mainframe/reader-params.c components/mainframe/reader-params.h \
	components/mainframe/record-params.c components/mainframe/record-params.h
