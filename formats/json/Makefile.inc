libmillrace_a_SOURCES += \
	formats/json/cut-kernel.h \
	formats/json/filter.c formats/json/filter.h \
	formats/json/framer.c formats/json/framer.h \
	formats/json/from-xml.c formats/json/from-xml.h \
	formats/json/java-text.c formats/json/java-text.h \
	formats/json/keys.c formats/json/keys.h \
	formats/json/loop.c formats/json/loop.h \
	formats/json/match.c formats/json/match.h \
	formats/json/path.c formats/json/path.h \
	formats/json/picker.c formats/json/picker.h \
	formats/json/probes.c \
	formats/json/read-kernel.h \
	formats/json/reader.c formats/json/reader.h \
	formats/json/scan.c formats/json/scan.h \
	formats/json/shape.c formats/json/shape.h \
	formats/json/slots.c formats/json/slots.h \
	formats/json/stream.c formats/json/stream.h formats/json/stream-private.h \
	formats/json/to-xml.c formats/json/to-xml.h \
	formats/json/window.c formats/json/window.h \
	formats/json/writer.c formats/json/writer.h

kernel_sources += formats/json/cut-kernel.c formats/json/read-kernel.c
