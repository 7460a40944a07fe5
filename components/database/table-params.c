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
    .defaults_to_name = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMN,
    .doc = "The input's column that goes there, if it has another name." },
  { .name = "definition",
    MR_TEXT (Column, definition),
    .main = TRUE,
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
    .main = TRUE,
    .doc = "What is done to the table before the first row. `replace` drops it if it is there, and creates "
           "it." },
  { .name = "keys",
    MR_TEXT (MrTableParams, keys),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "The columns that identify a row, with commas between them. They are the primary key of a table "
           "that is made." },
  { .name = "primary-key",
    MR_TEXT (MrTableParams, primary_key),
    .early = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "That of a table that is made, in place of the keys. It may be empty." },
  { .name = "definitions-for",
    MR_TEXT (MrTableParams, definitions_for),
    .early = TRUE,
    .doc = "The database that the columns' definitions are written for, as its URLs start. Any other does "
           "without them." },
  { .name = "leave-out",
    MR_TEXT (MrTableParams, leave_out),
    .early = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "Columns of the input that are not stored, with commas between them." },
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

/* The input's columns in their order. One that it lacks stands before the next <column> that it has. */
static void
list_targets (const MrTableParams *params, const MrSchema *input, const gboolean *left_out, GArray *targets)
{
  guint count = params->columns->len;
  g_autofree int *inputs = g_new (int, count + 1), *places = g_new (int, count + 1);

  places[count] = (int) input->count;
  for (guint i = count; i--;) {
    inputs[i] = find_input (input, params->columns->pdata[i]);
    places[i] = inputs[i] < 0 ? places[i + 1] : inputs[i];
  }
  for (int number = 0; number <= (int) input->count; number++) {
    gboolean is_described = FALSE;

    for (guint i = 0; i < count; i++)
      if (places[i] == number) {
        add_target (targets, input, inputs[i], params->columns->pdata[i]);
        is_described |= inputs[i] >= 0;
      }
    if (number < (int) input->count && !is_described && !left_out[number])
      add_target (targets, input, number, NULL);
  }
}

static gboolean
lacks_column (const char *param, const char *name, const MrSchema *input, GError **error)
{
  g_autofree char *hint = mr_schema_suggest (input, name);

  return mr_fail (error, MR_ERROR_INVALID, "%s: the input has no column \"%s\".%s", param, name, hint);
}

static gboolean
mark_left_out (const char *list, const MrSchema *input, gboolean *left_out, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list ? list : "", ",", -1);

  for (char **name = names; *name; name++) {
    int number = mr_schema_find (input, g_strstrip (*name));

    if (number < 0)
      return lacks_column ("leave-out", *name, input, error);
    left_out[number] = TRUE;
  }
  return TRUE;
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

int
mr_table_params_find (const GArray *targets, const char *name)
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
list_index (MrStep *step, const char *param, const char *list, const GArray *targets, MrSqlIndex *index,
            GError **error)
{
  g_auto (GStrv) names = g_strsplit (list ? list : "", ",", -1);
  guint *numbers = mr_step_own (step, g_new (guint, g_strv_length (names) + 1), g_free);

  *index = (MrSqlIndex){ .targets = numbers };
  for (char **name = names; *name; name++) {
    int target = mr_table_params_find (targets, g_strstrip (*name));

    if (target < 0)
      return lacks_column (param, *name, mr_step_input (step), error);
    numbers[index->count++] = target;
  }
  return TRUE;
}

gboolean
mr_table_params_bind (MrStep *step, MrTableParams *params, const char *left_out, GError **error)
{
  GArray *targets =
      mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (MrSqlTarget)), (GDestroyNotify) g_array_unref);
  MrSqlIndex keys, primary;

  params->flattener =
      mr_step_own (step, mr_flattener_new (mr_step_input (step), error), (GDestroyNotify) mr_flattener_free);
  if (!params->flattener)
    return FALSE;

  const MrSchema *input = mr_flattener_schema (params->flattener);
  g_autofree gboolean *unstored = g_new0 (gboolean, input->count + 1);
  for (guint i = 0; i < params->columns->len; i++)
    if (!check_column (input, params->columns->pdata[i], error))
      return mr_step_blame (step, ((const Column *) params->columns->pdata[i])->node);
  if (!mark_left_out (params->leave_out, input, unstored, error))
    return FALSE;
  if (left_out && mr_schema_find (input, left_out) >= 0)
    unstored[mr_schema_find (input, left_out)] = TRUE;
  list_targets (params, input, unstored, targets);
  if (!check_targets (targets, error) || !list_index (step, "keys", params->keys, targets, &keys, error)
      || !list_index (step, "primary-key", params->primary_key ? params->primary_key : params->keys, targets,
                      &primary, error))
    return FALSE;
  params->layout = (MrSqlLayout){ .targets = (const MrSqlTarget *) targets->data,
                                  .n_targets = targets->len,
                                  .keys = keys.targets,
                                  .n_keys = keys.count,
                                  .primary = primary,
                                  .definitions_for = params->definitions_for };
  return TRUE;
}
