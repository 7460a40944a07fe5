libmillrace_a_SOURCES += \
	formats/cobol/decode/carry.c formats/cobol/decode/carry.h \
	formats/cobol/decode/cells.c formats/cobol/decode/cells.h \
	formats/cobol/decode/choose.c \
	formats/cobol/decode/decoder.c formats/cobol/decode/decoder.h \
	formats/cobol/decode/extras.c formats/cobol/decode/extras.h \
	formats/cobol/decode/family.c formats/cobol/decode/family.h \
	formats/cobol/decode/files.c formats/cobol/decode/files.h \
	formats/cobol/decode/guide.c formats/cobol/decode/guide.h \
	formats/cobol/decode/length.c formats/cobol/decode/length.h \
	formats/cobol/decode/measure.c formats/cobol/decode/measure.h \
	formats/cobol/decode/number-plan.c formats/cobol/decode/number-plan.h \
	formats/cobol/decode/reader.c formats/cobol/decode/reader.h \
	formats/cobol/decode/reading.c formats/cobol/decode/reading.h \
	formats/cobol/decode/retype.c formats/cobol/decode/retype.h \
	formats/cobol/decode/rules.c formats/cobol/decode/rules.h \
	formats/cobol/decode/rules-private.h \
	formats/cobol/decode/shape.c formats/cobol/decode/shape.h \
	formats/cobol/decode/site.c formats/cobol/decode/site.h \
	formats/cobol/decode/stream-plan.c formats/cobol/decode/stream-private.h \
	formats/cobol/decode/stream.c formats/cobol/decode/stream.h \
	formats/cobol/decode/total.c formats/cobol/decode/total.h \
	formats/cobol/decode/unroll.c formats/cobol/decode/unroll.h \
	formats/cobol/decode/visit.c formats/cobol/decode/visit.h \
	formats/cobol/decode/walk.c formats/cobol/decode/walk.h \
	formats/cobol/decode/when.c formats/cobol/decode/when.h

kernel_sources += \
	formats/cobol/decode/gather.h \
	formats/cobol/decode/kernels.h \
	formats/cobol/decode/number-kernels.c \
	formats/cobol/decode/text-kernels.c
