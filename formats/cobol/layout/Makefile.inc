libmillrace_a_SOURCES += \
	formats/cobol/layout/codec.c formats/cobol/layout/codec.h \
	formats/cobol/layout/codings.c formats/cobol/layout/codings.h \
	formats/cobol/layout/conditions.c \
	formats/cobol/layout/copybook.c formats/cobol/layout/copybook.h \
	formats/cobol/layout/draft.c formats/cobol/layout/draft.h \
	formats/cobol/layout/edited.c \
	formats/cobol/layout/clauses.c formats/cobol/layout/entry-private.h \
	formats/cobol/layout/entry.c formats/cobol/layout/entry.h \
	formats/cobol/layout/layout.c formats/cobol/layout/layout.h \
	formats/cobol/layout/link.c \
	formats/cobol/layout/looks.c formats/cobol/layout/looks.h \
	formats/cobol/layout/names.c formats/cobol/layout/names.h \
	formats/cobol/layout/options.c formats/cobol/layout/options.h \
	formats/cobol/layout/picture.c formats/cobol/layout/picture.h \
	formats/cobol/layout/place.c \
	formats/cobol/layout/replacing.c formats/cobol/layout/replacing.h \
	formats/cobol/layout/talend.c formats/cobol/layout/talend.h \
	formats/cobol/layout/tokens.c formats/cobol/layout/tokens.h \
	formats/cobol/layout/tree.h \
	formats/cobol/layout/usage.c formats/cobol/layout/usage.h
