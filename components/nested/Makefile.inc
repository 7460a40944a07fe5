libmillrace_a_SOURCES += \
	components/nested/build-field.c components/nested/build-field.h \
	components/nested/outline-params.c components/nested/outline-params.h \
	components/nested/sample-tree.c components/nested/sample-tree.h \
	components/nested/woven-sink.c components/nested/woven-sink.h
