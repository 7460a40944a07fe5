component_sources += \
	components/json/build-json-field.c \
	components/json/extract-json-fields.c \
	components/json/file-input-json.c \
	components/json/file-output-json.c \
	components/json/json-to-xml.c \
	components/json/xml-to-json.c

libmillrace_a_SOURCES += \
	components/json/member-params.c components/json/member-params.h \
	components/json/proposal.c components/json/proposal.h \
	components/json/query-params.c components/json/query-params.h \
	components/json/unfound.c components/json/unfound.h
