libmillrace_a_SOURCES += \
	formats/positional/slicer.c formats/positional/slicer.h \
	formats/positional/writer.c formats/positional/writer.h
