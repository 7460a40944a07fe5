#include "formats/sql/statement.h"

struct MrSqlStatement {
  MrSqlSession *session;
  MrSqlPlan plan;
  guint *parameters;
  MrSqlValues *picked;
  void *prepared;
};

MrSqlStatement *
mr_sql_statement_new (MrSqlSession *session, MrSqlPlan plan, const GArray *parameters,
                      const MrSqlColumn *targets)
{
  MrSqlStatement *self = g_new (MrSqlStatement, 1);
  MrSqlColumn *own = targets ? g_new (MrSqlColumn, parameters->len) : NULL;

  for (guint i = 0; own && i < parameters->len; i++)
    own[i] = targets[g_array_index (parameters, guint, i)];
  *self = (MrSqlStatement){ session,
                            { g_strdup (plan.sql), parameters->len, own, g_strdup (plan.table),
                              g_strdup (plan.columns), plan.exact },
                            g_memdup2 (parameters->data, parameters->len * sizeof (guint)),
                            .picked = g_new (MrSqlValues, parameters->len) };
  return self;
}

void
mr_sql_statement_free (MrSqlStatement *self)
{
  if (!self)
    return;
  if (self->prepared) {
    mr_sql_session_vacate (self->session);
    mr_sql_session_driver (self->session)->release (self->prepared);
  }
  g_free ((char *) self->plan.sql);
  g_free ((MrSqlColumn *) self->plan.targets);
  g_free ((char *) self->plan.table);
  g_free ((char *) self->plan.columns);
  g_free (self->parameters);
  g_free (self->picked);
  g_free (self);
}

static gboolean
prepare (MrSqlStatement *self, GError **error)
{
  if (!self->prepared)
    self->prepared = mr_sql_session_driver (self->session)
                         ->prepare (mr_sql_session_connection (self->session), &self->plan, error);
  return self->prepared != NULL;
}

static const MrSqlValues *
pick (const MrSqlStatement *self, const MrSqlValues *values, MrSqlValues *picked)
{
  for (guint i = 0; i < self->plan.n_parameters; i++)
    picked[i] = values[self->parameters[i]];
  return picked;
}

gboolean
mr_sql_statement_run (MrSqlStatement *self, const MrSqlValues *values, const guint32 *rows, guint32 count,
                      guint64 *changed, guint32 *each, GError **error)
{
  const MrSqlDriver *driver = mr_sql_session_driver (self->session);

  return count == 0
         || (prepare (self, error)
             && driver->run (self->prepared, pick (self, values, self->picked), rows, count, changed, each,
                             error));
}

gboolean
mr_sql_statement_run_parts (MrSqlStatement *self, MrSqlPart *parts, guint n_parts, GError **error)
{
  gsize width = self->plan.n_parameters;
  g_autofree MrSqlValues *picked = g_new (MrSqlValues, width * n_parts + 1);
  g_autofree MrSqlPart *own = g_memdup2 (parts, n_parts * sizeof *parts);

  for (guint i = 0; i < n_parts; i++)
    own[i].values = pick (self, parts[i].values, picked + i * width);
  if (!prepare (self, error)
      || !mr_sql_session_driver (self->session)->run_parts (self->prepared, own, n_parts, error))
    return FALSE;
  for (guint i = 0; i < n_parts; i++)
    parts[i].changed = own[i].changed;
  return TRUE;
}
