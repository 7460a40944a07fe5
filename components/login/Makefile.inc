libmillrace_a_SOURCES += \
	components/login/login.c components/login/login.h
