#include "drivers/postgresql/parameters.h"

#include "drivers/postgresql/types.h"

enum { MOST_PARAMETERS = 65535, MOST_BYTES = (1 << 30) - (1 << 20) };

MrPgParameters *
mr_pg_parameters_new (guint count)
{
  MrPgParameters *parameters = g_new (MrPgParameters, 1);

  *parameters = (MrPgParameters){ .count = (int) count,
                                  .types = g_new0 (Oid, count),
                                  .values = g_new0 (const char *, count),
                                  .sizes = g_new0 (int, count),
                                  .formats = g_new0 (int, count),
                                  .text = g_string_new (NULL),
                                  .scratch = g_string_new (NULL) };
  return parameters;
}

void
mr_pg_parameters_free (MrPgParameters *parameters)
{
  g_free (parameters->types);
  g_free (parameters->values);
  g_free (parameters->sizes);
  g_free (parameters->formats);
  g_string_free (parameters->text, TRUE);
  g_string_free (parameters->scratch, TRUE);
  g_free (parameters);
}

static gboolean
append_value (MrPgParameters *parameters, int i, MrText text, GError **error)
{
  parameters->formats[i] = parameters->types[i] == MR_PG_BYTEA;
  /* libpq would end the text there. */
  if (!parameters->formats[i] && memchr (text.data, '\0', text.size))
    return mr_sql_fail (error, MR_SQL_REFUSED, "invalid byte sequence for encoding \"UTF8\": 0x00", "22021");
  if (parameters->text->len + text.size > MOST_BYTES)
    return mr_sql_fail (error, MR_SQL_REFUSED, "the values of one statement must be less than 1 GB in all",
                        NULL);
  parameters->sizes[i] = (int) text.size;
  g_string_append_c (g_string_append_len (parameters->text, text.data, (gssize) text.size), '\0');
  return TRUE;
}

gboolean
mr_pg_parameters_set (MrPgParameters *parameters, const MrSqlPlan *plan, const MrSqlValues *values,
                      guint32 row, GError **error)
{
  if (parameters->count > MOST_PARAMETERS)
    return mr_sql_fail (error, MR_SQL_FAILED, "a statement can have at most 65535 parameters", NULL);
  parameters->retyped = FALSE;
  parameters->text->len = 0;
  for (int i = 0; i < parameters->count; i++) {
    Oid type = mr_pg_parameter_type (&values[i], row, plan->targets ? &plan->targets[i] : NULL);

    parameters->retyped |= type != parameters->types[i];
    parameters->types[i] = type;
    if (!mr_sql_is_null (&values[i], row)
        && !append_value (parameters, i, mr_pg_spell (&values[i], row, parameters->scratch), error))
      return FALSE;
  }

  const char *at = parameters->text->str;
  for (int i = 0; i < parameters->count; i++) {
    parameters->values[i] = mr_sql_is_null (&values[i], row) ? NULL : at;
    at += parameters->values[i] ? parameters->sizes[i] + 1 : 0;
  }
  return TRUE;
}
