libmillrace_a_SOURCES += components/mainframe/framing-params.c components/mainframe/framing-params.h
libmillrace_a_SOURCES += components/mainframe/layout-params.c components/mainframe/layout-params.h
