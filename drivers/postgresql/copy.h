/* Inserts by COPY, which is many times as fast as INSERT. */
#pragma once

#include "drivers/postgresql/link.h"

/* Sets `same` if COPY does just what the plan's INSERT would do for one row after the other. */
gboolean mr_pg_copy_stands_in (MrPgLink *link, const MrSqlPlan *plan, gboolean *same, GError **error);

/* No value may need a cast. */
gboolean mr_pg_copy (MrPgLink *link, const MrSqlPlan *plan, const MrSqlPart *parts, guint n_parts,
                     GError **error);
