libmillrace_a_SOURCES += \
	components/common/masks.c components/common/masks.h \
	components/common/values.c components/common/values.h
