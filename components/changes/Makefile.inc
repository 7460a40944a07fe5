component_sources += \
	components/changes/change-apply.c \
	components/changes/change-capture.c

libmillrace_a_SOURCES += \
	components/changes/codes.c components/changes/codes.h \
	components/changes/comparison.c components/changes/comparison.h
