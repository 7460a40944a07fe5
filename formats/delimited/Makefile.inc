libmillrace_a_SOURCES += \
	formats/delimited/grid.c formats/delimited/grid.h \
	formats/delimited/header.c formats/delimited/header.h \
	formats/delimited/names.c formats/delimited/names.h \
	formats/delimited/reader.c formats/delimited/reader.h \
	formats/delimited/split.c formats/delimited/split.h \
	formats/delimited/writer.c formats/delimited/writer.h

kernel_sources += formats/delimited/kernels.c formats/delimited/kernels.h
