libmillrace_a_SOURCES += \
	formats/text/cell-reader.c formats/text/cell-reader.h \
	formats/text/cells.c formats/text/cells.h \
	formats/text/chunk.c formats/text/chunk.h \
	formats/text/codepage.c formats/text/codepage.h \
	formats/text/date-shape.c formats/text/date-shape.h \
	formats/text/decoding.c formats/text/decoding.h \
	formats/text/encoder.c formats/text/encoder.h \
	formats/text/guess.c formats/text/guess.h \
	formats/text/java-cells.c formats/text/java-cells.h \
	formats/text/line-writer.c formats/text/line-writer.h \
	formats/text/separator.c formats/text/separator.h \
	formats/text/source-file.c formats/text/source-private.h \
	formats/text/source.c formats/text/source.h \
	formats/text/table.c formats/text/table.h

kernel_sources += \
	formats/text/cell-kernels.c formats/text/cell-kernels.h \
	formats/text/date-kernels.c formats/text/date-kernels.h \
	formats/text/kernels.c formats/text/kernels.h \
	formats/text/scan-kernels.c formats/text/scan-kernels.h \
	formats/text/simd-block.h
