libmillrace_a_SOURCES += \
	components/rows/computed.c components/rows/computed.h \
	components/rows/generate-rows.c \
	components/rows/generator.c components/rows/generator.h \
	components/rows/sample.c \
	components/rows/formula.c components/rows/formula.h \
	components/rows/replace.c \
	components/rows/filter.c \
	components/rows/map.c
