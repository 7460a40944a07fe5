/* Statements that run for many rows: `prepare` to `release` of MrSqlDriver. */
#pragma once

#include "drivers/postgresql/link.h"

void *mr_pg_prepare (void *connection, const MrSqlPlan *plan, GError **error);
gboolean mr_pg_run (void *data, const MrSqlValues *values, const guint32 *rows, guint32 count,
                    guint64 *changed, guint32 *each, GError **error);
gboolean mr_pg_run_parts (void *data, MrSqlPart *parts, guint n_parts, GError **error);
guint32 mr_pg_suspect (void *connection);
void mr_pg_release (void *data);
