# Reading
libmillrace_a_SOURCES += \
	formats/xml/backlog.c formats/xml/backlog.h \
	formats/xml/document.c formats/xml/document.h \
	formats/xml/evaluator.c formats/xml/evaluator.h \
	formats/xml/feed.c formats/xml/feed.h \
	formats/xml/framer.c formats/xml/framer.h \
	formats/xml/parser.c formats/xml/parser.h \
	formats/xml/picker.c formats/xml/picker.h \
	formats/xml/plan.c formats/xml/plan.h \
	formats/xml/program.c formats/xml/program.h \
	formats/xml/reach.c formats/xml/reach.h \
	formats/xml/reader.c formats/xml/reader.h \
	formats/xml/sequencer.c formats/xml/sequencer.h \
	formats/xml/survey.c formats/xml/survey.h \
	formats/xml/tree.c formats/xml/tree.h \
	formats/xml/walk.c formats/xml/walk.h \
	formats/xml/xpath.c formats/xml/xpath.h \
	formats/xml/xslt.h

kernel_sources += formats/xml/scan.c formats/xml/scan.h

# Writing
libmillrace_a_SOURCES += \
	formats/xml/write-names.c formats/xml/write-names.h \
	formats/xml/write-text.c formats/xml/write-text.h \
	formats/xml/writer.c formats/xml/writer.h
