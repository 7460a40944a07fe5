libmillrace_a_SOURCES += \
	formats/cobol/inspect/clues.c formats/cobol/inspect/clues.h \
	formats/cobol/inspect/cursor.c formats/cobol/inspect/cursor.h \
	formats/cobol/inspect/diagnosis.c formats/cobol/inspect/diagnosis.h \
	formats/cobol/inspect/fields.c formats/cobol/inspect/fields.h \
	formats/cobol/inspect/listing.c formats/cobol/inspect/listing.h \
	formats/cobol/inspect/survey.c formats/cobol/inspect/survey.h
