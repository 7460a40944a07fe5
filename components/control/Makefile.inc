libmillrace_a_SOURCES += \
	components/control/die.c \
	components/control/java.c \
	components/control/log-row.c
