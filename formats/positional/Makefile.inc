libmillrace_a_SOURCES += formats/positional/cutter.c formats/positional/cutter.h
