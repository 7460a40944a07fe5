/* What, besides their keys, makes the order matter in which a table's rows are written. */
#pragma once

#include "formats/sql/clauses.h"

typedef struct {
  gboolean has_unique;       /* a column that is written, and is no key, is in a unique index */
  gboolean refers_to_itself; /* by a foreign key */
} MrSqlTies;

/* With the session locked. A database that will not tell seems to have none. */
gboolean mr_sql_ties_find (const MrSqlClauses *clauses, MrSqlTies *ties, GError **error);
