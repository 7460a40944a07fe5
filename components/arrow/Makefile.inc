# These are not among the components that a job can name.
libmillrace_a_SOURCES += components/arrow/fed.c components/arrow/steps.h components/arrow/taken.c
