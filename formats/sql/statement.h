/* A statement with parameters, which is prepared when it first runs. It runs within an attempt, and is freed
 * with the session locked. */
#pragma once

#include "formats/sql/session.h"

typedef struct MrSqlStatement MrSqlStatement;

/* `parameters` has the guint that numbers each marker's value, and `targets`, which may be NULL, the column
 * for each value. It copies them, and the plan, of which it fills in the rest. */
MrSqlStatement *mr_sql_statement_new (MrSqlSession *session, MrSqlPlan plan, const GArray *parameters,
                                      const MrSqlColumn *targets);
void mr_sql_statement_free (MrSqlStatement *statement);

/* As the driver's `run`, with the values by their numbers. */
gboolean mr_sql_statement_run (MrSqlStatement *statement, const MrSqlValues *values, const guint32 *rows,
                               guint32 count, guint64 *changed, guint32 *each, GError **error);

/* As the driver's `run_parts`, which it must have. */
gboolean mr_sql_statement_run_parts (MrSqlStatement *statement, MrSqlPart *parts, guint n_parts,
                                     GError **error);
