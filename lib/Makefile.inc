libmillrace_a_SOURCES += \
	lib/components.c \
	lib/millrace.c lib/millrace.h
