libmillrace_a_SOURCES += \
	formats/json/lines.c formats/json/lines.h \
	formats/json/read-kernel.h \
	formats/json/reader.c formats/json/reader.h \
	formats/json/scan.c formats/json/scan.h \
	formats/json/shape.c formats/json/shape.h \
	formats/json/slots.c formats/json/slots.h \
	formats/json/writer.c formats/json/writer.h

kernel_sources += formats/json/read-kernel.c
