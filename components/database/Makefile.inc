component_sources += \
	components/database/database-close.c \
	components/database/database-commit.c \
	components/database/database-connection.c \
	components/database/database-input.c \
	components/database/database-output.c \
	components/database/database-rollback.c \
	components/database/database-scd.c \
	components/database/database-statement.c

libmillrace_a_SOURCES += \
	components/database/ending.c components/database/ending.h \
	components/database/link.c components/database/link.h \
	components/database/once.c components/database/once.h \
	components/database/pool.c components/database/pool.h \
	components/database/sql-params.c components/database/sql-params.h \
	components/database/table-params.c components/database/table-params.h \
	components/database/table-writer.c components/database/table-writer.h
