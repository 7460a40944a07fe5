/* The parameters of one row, as libpq takes them. */
#pragma once

#include "drivers/postgresql/link.h"

typedef struct {
  int count;
  Oid *types;
  const char **values; /* into `text` */
  int *sizes, *formats;
  gboolean retyped; /* `types` is not what it was for the row before */
  GString *text, *scratch;
} MrPgParameters;

MrPgParameters *mr_pg_parameters_new (guint count);
void mr_pg_parameters_free (MrPgParameters *parameters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPgParameters, mr_pg_parameters_free)

/* Refuses a row that cannot be sent. */
gboolean mr_pg_parameters_set (MrPgParameters *parameters, const MrSqlPlan *plan, const MrSqlValues *values,
                               guint32 row, GError **error);
