libmillrace_a_SOURCES += \
	components/changes/change-apply.c \
	components/changes/change-capture.c \
	components/changes/comparison.c components/changes/comparison.h
