libmillrace_a_SOURCES += \
	formats/text/cells.c formats/text/cells.h \
	formats/text/line-writer.c formats/text/line-writer.h
kernel_sources += formats/text/kernels.c formats/text/kernels.h
libmillrace_a_SOURCES += formats/text/table.c formats/text/table.h
