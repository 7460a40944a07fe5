libmillrace_a_SOURCES += components/mainframe/framing-params.c components/mainframe/framing-params.h
