libmillrace_a_SOURCES += \
	components/rows/computed.c components/rows/computed.h \
	components/rows/filter.c \
	components/rows/map.c
