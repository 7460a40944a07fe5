libmillrace_a_SOURCES += \
	formats/sql/binder.c formats/sql/binder.h \
	formats/sql/clauses.c formats/sql/clauses.h \
	formats/sql/connect.c formats/sql/connect.h \
	formats/sql/cursor.c formats/sql/cursor.h \
	formats/sql/dialect.c formats/sql/dialect.h \
	formats/sql/dimension.c formats/sql/dimension.h formats/sql/dimension-parts.h \
	formats/sql/driver.h \
	formats/sql/jdbc.c formats/sql/jdbc.h \
	formats/sql/ledger.c formats/sql/ledger.h \
	formats/sql/loader.c formats/sql/loader.h \
	formats/sql/members.c \
	formats/sql/reader.c formats/sql/reader.h \
	formats/sql/script.c formats/sql/script.h \
	formats/sql/session.c formats/sql/session.h formats/sql/session-private.h \
	formats/sql/transaction.c \
	formats/sql/sieve.c formats/sql/sieve.h \
	formats/sql/statement.c formats/sql/statement.h \
	formats/sql/table.c formats/sql/table.h \
	formats/sql/ties.c formats/sql/ties.h \
	formats/sql/versions.c
