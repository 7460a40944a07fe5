libmillrace_a_SOURCES += formats/delimited/writer.c formats/delimited/writer.h
libmillrace_a_SOURCES += formats/delimited/split.c formats/delimited/split.h
