libmillrace_a_SOURCES += formats/positional/slicer.c formats/positional/slicer.h
libmillrace_a_SOURCES += formats/positional/writer.c formats/positional/writer.h
