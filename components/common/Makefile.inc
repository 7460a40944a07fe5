libmillrace_a_SOURCES += \
	components/common/login.c components/common/login.h \
	components/common/masks.c components/common/masks.h \
	components/common/values.c components/common/values.h
