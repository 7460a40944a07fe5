libmillrace_a_SOURCES += \
	components/rows/filter.c \
	components/rows/map.c
