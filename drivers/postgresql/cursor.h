/* Queries: `query`, `fetch` and `close` of MrSqlDriver. */
#pragma once

#include "drivers/postgresql/link.h"

void *mr_pg_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                   GArray *columns, GError **error);
gboolean mr_pg_fetch (void *data, guint32 most, GString *cells, guint32 *count, GError **error);
void mr_pg_close (void *data);
