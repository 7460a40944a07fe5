libmillrace_a_SOURCES += \
	jobs/xml/reader.c \
	jobs/xml/writer.c \
	jobs/xml/xml.h \
	jobs/xml/xsd.c jobs/xml/xsd.h

include jobs/talend/Makefile.inc
