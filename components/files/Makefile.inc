libmillrace_a_SOURCES += components/files/file-input-json.c
