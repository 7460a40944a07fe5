libmillrace_a_SOURCES += formats/delimited/writer.c formats/delimited/writer.h
