component_sources += \
	components/xml/build-xml-field.c \
	components/xml/extract-xml-fields.c \
	components/xml/file-input-msxml.c \
	components/xml/file-output-xml.c \
	components/xml/xml-transform.c \
	components/xml/xml-validate.c

libmillrace_a_SOURCES += \
	components/xml/element-params.c components/xml/element-params.h \
	components/xml/proposal.c components/xml/proposal.h \
	components/xml/query-params.c components/xml/query-params.h
