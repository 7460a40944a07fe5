libmillrace_a_SOURCES += \
	formats/arrow/block.c formats/arrow/block.h \
	formats/arrow/layout.c formats/arrow/layout.h \
	formats/arrow/leaves.c \
	formats/arrow/part.c formats/arrow/part.h \
	formats/arrow/pool.c formats/arrow/pool.h \
	formats/arrow/queue.c formats/arrow/queue.h \
	formats/arrow/reader.c formats/arrow/reader.h \
	formats/arrow/slots.h \
	formats/arrow/type.c formats/arrow/type.h

kernel_sources += formats/arrow/kernels.c formats/arrow/kernels.h
