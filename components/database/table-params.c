#include "components/database/table-params.h"

typedef struct {
  const MrNode *node;
  char *name, *of, *definition, *sql;
  int write;
} Column;

static const MrParam column_params[] = {
  { .name = "name", MR_TEXT (Column, name), .required = TRUE, .doc = "The table's column." },
  { .name = "of",
    MR_TEXT (Column, of),
    .doc = "The input's column that goes there, if it has another name." },
  { .name = "definition",
    MR_TEXT (Column, definition),
    .doc = "Its type and constraints in SQL, for a table that is made." },
  { .name = "sql", MR_TEXT (Column, sql), .doc = "An expression in SQL to store, in which ? is the value." },
  { .name = "write",
    MR_CHOICE (Column, write, MR_CHOICES ("always", "insert", "update", "never")),
    .fallback = "always",
    .doc = "Whether inserts, updates or both set it." },
  { .name = NULL },
};

const MrParam mr_table_params[] = {
  { .name = "table", MR_TEXT (MrTableParams, table), .required = TRUE, .doc = "The table, or SCHEMA.TABLE." },
  { .name = "table-action",
    MR_CHOICE (MrTableParams, table_action, mr_sql_table_action_names),
    .fallback = "none",
    .doc = "What is done to the table before the first row. `replace` drops it if it is there, and creates "
           "it." },
  { .name = "keys",
    MR_TEXT (MrTableParams, keys),
    .early = TRUE,
    .doc = "The columns that identify a row, with commas between them. They are the primary key of a table "
           "that is made." },
  { .name = "column",
    MR_ELEMENTS (MrTableParams, columns, Column, column_params),
    .early = TRUE,
    .doc =
        "More about one of the table's columns. Those of the input that have none are stored as they are." },
  { .name = NULL },
};

static int
find_input (const MrSchema *input, const Column *column)
{
  return mr_schema_find (input, column->of ? column->of : column->name);
}

static void
add_target (GArray *targets, const MrSchema *input, int number, const Column *column)
{
  const MrField *field = number < 0 ? NULL : input->fields[number];
  MrSqlTarget target = { .name = column ? column->name : field->name,
                         .field = field,
                         .input = MAX (number, 0) };

  if (column) {
    target.definition = column->definition;
    target.sql = column->sql;
    /* A column that is only defined gets its default. */
    target.write = field || column->sql ? column->write : MR_SQL_WRITE_NEVER;
  }
  g_array_append_val (targets, target);
}

static gboolean
check_column (const MrSchema *input, const Column *column, GError **error)
{
  if (find_input (input, column) >= 0 || (!column->of && (column->sql || column->definition)))
    return TRUE;

  const char *name = column->of ? column->of : column->name;
  g_autofree char *hint = mr_schema_suggest (input, name);
  return mr_fail (error, MR_ERROR_INVALID, "the input has no column \"%s\".%s", name, hint);
}

/* The input's columns in their order, and then those that it lacks. */
static void
list_targets (const MrTableParams *params, const MrSchema *input, const char *left_out, GArray *targets)
{
  g_autofree int *inputs = g_new (int, params->columns->len + 1);

  for (guint i = 0; i < params->columns->len; i++)
    inputs[i] = find_input (input, params->columns->pdata[i]);
  for (int number = 0; number <= (int) input->count; number++) {
    int wanted = number < (int) input->count ? number : -1;
    guint before = targets->len;

    for (guint i = 0; i < params->columns->len; i++)
      if (inputs[i] == wanted)
        add_target (targets, input, wanted, params->columns->pdata[i]);
    if (wanted >= 0 && targets->len == before && g_strcmp0 (input->fields[wanted]->name, left_out) != 0)
      add_target (targets, input, wanted, NULL);
  }
}

static gboolean
check_targets (const GArray *targets, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < targets->len; i++)
    if (!g_hash_table_add (names, (char *) g_array_index (targets, MrSqlTarget, i).name))
      return mr_fail (error, MR_ERROR_INVALID, "two columns go to \"%s\"",
                      g_array_index (targets, MrSqlTarget, i).name);
  return targets->len || mr_fail (error, MR_ERROR_INVALID, "the input has no columns");
}

/* By the table's name for it, or else by the input's. */
static int
find_target (const GArray *targets, const char *name)
{
  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < targets->len; i++) {
      const MrSqlTarget *target = &g_array_index (targets, MrSqlTarget, i);

      if (pass ? target->field && mr_name_equal (target->field->name, name)
               : mr_name_equal (target->name, name))
        return (int) i;
    }
  return -1;
}

static gboolean
list_keys (const char *list, const MrSchema *input, const GArray *targets, GArray *keys, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list ? list : "", ",", -1);

  for (char **name = names; *name; name++) {
    int target = find_target (targets, g_strstrip (*name));

    if (target < 0) {
      g_autofree char *hint = mr_schema_suggest (input, *name);
      return mr_fail (error, MR_ERROR_INVALID, "keys: the input has no column \"%s\".%s", *name, hint);
    }
    g_array_append_val (keys, target);
  }
  return TRUE;
}

gboolean
mr_table_params_bind (MrStep *step, MrTableParams *params, const char *left_out, GError **error)
{
  GArray *targets =
      mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (MrSqlTarget)), (GDestroyNotify) g_array_unref);
  GArray *keys =
      mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (guint)), (GDestroyNotify) g_array_unref);

  params->flattener =
      mr_step_own (step, mr_flattener_new (mr_step_input (step), error), (GDestroyNotify) mr_flattener_free);
  if (!params->flattener)
    return FALSE;

  const MrSchema *input = mr_flattener_schema (params->flattener);
  for (guint i = 0; i < params->columns->len; i++)
    if (!check_column (input, params->columns->pdata[i], error))
      return mr_step_blame (step, ((const Column *) params->columns->pdata[i])->node);
  list_targets (params, input, left_out, targets);
  if (!check_targets (targets, error) || !list_keys (params->keys, input, targets, keys, error))
    return FALSE;
  params->layout = (MrSqlLayout){ NULL, (const MrSqlTarget *) targets->data, targets->len,
                                  (const guint *) keys->data, keys->len };
  return TRUE;
}
