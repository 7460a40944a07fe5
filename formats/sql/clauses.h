/* The statements that write a layout's rows to its table. A value has the number of its target. */
#pragma once

#include "formats/sql/statement.h"
#include "formats/sql/table.h"

typedef struct {
  MrSqlSession *session;
  const MrSqlLayout *layout;
  const char *table;          /* quoted */
  const MrSqlColumn *columns; /* for each target, with the name that the table has for it */
  gboolean nulls_match, is_exact;
  gboolean inserts_singly; /* the bulk path must not stand in */
} MrSqlClauses;

MrSqlStatement *mr_sql_insertion (const MrSqlClauses *clauses);

typedef enum {
  MR_SQL_DUPLICATE_FAILS,
  MR_SQL_DUPLICATE_SKIPS,
  MR_SQL_DUPLICATE_UPDATES,
  MR_SQL_DUPLICATE_REPLACES
} MrSqlDuplicate;

/* It does that with a row which a unique index has already. NULL where the database has no way to. */
MrSqlStatement *mr_sql_yielding_insertion (const MrSqlClauses *clauses, MrSqlDuplicate duplicate,
                                           GError **error);

/* It inserts a row only if no other has its keys. */
MrSqlStatement *mr_sql_cautious_insertion (const MrSqlClauses *clauses);

/* NULL if there is no column to set. */
MrSqlStatement *mr_sql_updating (const MrSqlClauses *clauses);

MrSqlStatement *mr_sql_deletion (const MrSqlClauses *clauses);

gboolean mr_sql_is_inserted (const MrSqlLayout *layout, guint target);
gboolean mr_sql_is_updated (const MrSqlLayout *layout, guint target);
