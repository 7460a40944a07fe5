/* Makes a column of each declared value of one column: an aggregate in which every row goes to one measure.
 */
#include "components/groups/summary.h"
#include "components/rows/constant.h"

typedef enum { TAKES_VALUE, TAKES_NULL, TAKES_OTHERS } Takes;
typedef enum { OTHERS_FAIL, OTHERS_IGNORE } Others;

typedef struct {
  MrMeasure measure;
  char *value;
  Takes takes;
} PivotColumn;

typedef struct {
  MrSummary summary;
  int on;
  MrMeasure cell; /* what all columns compute */
  Others others;
  GPtrArray *columns; /* of PivotColumn */

  MrKeys *keys;       /* of `on` */
  MrKeyTable *values; /* the declared ones */
  guint32 *measures;  /* by the number of a value */
  guint32 rest;       /* the measure for all other values, or MR_NO_ROW */
  guint ignored;      /* a tally */
} PivotParams;

static const guint32 *
route (MrStep *inlet, MrTask *task, const MrColumn *columns, MrRows rows)
{
  const PivotParams *params = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  guint32 *routes = mr_arena_array (arena, guint32, rows.count), n_others = 0;

  mr_key_table_find (params->values, mr_keys_encode (params->keys, columns, rows, arena), rows.count, routes);
  for (guint32 i = 0; i < rows.count; i++) {
    routes[i] = routes[i] == MR_NO_ROW ? params->rest : params->measures[routes[i]];
    if (routes[i] != MR_NO_ROW || n_others++ || params->others == OTHERS_IGNORE)
      continue;

    guint32 row = mr_rows_at (rows, i);
    mr_task_fail (
        task, row, 0,
        mr_arena_printf (arena,
                         "no column takes %s. Add a <column> with %s or takes=\"others\", or set "
                         "others=\"ignore\".",
                         mr_keys_show (params->keys, columns, row, arena),
                         mr_column_is_null (&columns[params->on], row) ? "takes=\"null\"" : "that value"));
  }
  if (params->others == OTHERS_IGNORE)
    mr_task_tally (task, params->ignored, n_others);
  return routes;
}

/* Makes column number `measure` take its rows. Gives NULL, or why it cannot. */
static const char *
declare_value (MrStep *step, guint32 measure, MrArena *arena)
{
  PivotParams *params = mr_step_params (step);
  const PivotColumn *column = params->columns->pdata[measure];
  const MrField *field = mr_step_input (step)->fields[params->on];
  MrColumn *row = mr_arena_array0 (arena, MrColumn, params->on + 1);
  MrValue value = { .type = field->type, .null = TRUE };
  guint32 number = 0, known = mr_key_table_count (params->values);

  if (column->takes != TAKES_VALUE && column->value)
    return "give either `value` or `takes`";
  if (column->takes == TAKES_OTHERS) {
    gboolean taken = params->rest != MR_NO_ROW;

    params->rest = measure;
    return taken ? "an earlier column takes the others already" : NULL;
  }

  const char *text = column->value ? column->value : column->measure.declared.name;
  const char *reason = column->takes == TAKES_VALUE ? mr_constant_read (step, field, text, &value) : NULL;
  if (reason)
    return mr_arena_printf (arena, "%s. Give the value that it takes as value=\"...\".", reason);
  row[params->on] = mr_column_new (field->type, 1, arena);
  mr_column_set (&row[params->on], 0, &value, arena);
  if (!mr_key_table_add (params->values, mr_keys_encode (params->keys, row, mr_rows_all (1), arena), 1,
                         &number))
    return "there is no memory for its value";
  params->measures[number] = measure;
  return number < known ? "an earlier column takes the same value" : NULL;
}

static gboolean
add_column (MrStep *step, guint32 number, GError **error)
{
  const PivotParams *params = mr_step_params (step);
  MrMeasure *measure = params->columns->pdata[number], own = *measure;
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *reason = declare_value (step, number, arena);

  if (reason) {
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "%s: %s", own.declared.name, reason);
    return mr_step_blame (step, own.node);
  }
  *measure = params->cell;
  measure->node = own.node;
  measure->declared = own.declared;
  return mr_summary_add_measure (step, measure, error);
}

static gboolean
pivot_bind (MrStep *step, GError **error)
{
  PivotParams *params = mr_step_params (step);
  const MrField *on = mr_step_input (step)->fields[params->on];

  if (on->type > MR_TYPE_BYTES)
    return mr_fail (error, MR_ERROR_INVALID,
                    "on: the type of \"%s\" is %s. Pick a plain value in a map first.", on->name,
                    mr_type_name (on->type));
  params->keys = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  params->values = mr_step_own (step, mr_key_table_new (G_MAXSIZE), (GDestroyNotify) mr_key_table_free);
  params->measures = mr_step_own (step, g_new (guint32, params->columns->len), g_free);
  params->rest = MR_NO_ROW;
  params->summary.route = route;
  if (!mr_keys_add (params->keys, (guint) params->on, on, 0, error) || !mr_summary_begin_by (step, error))
    return FALSE;
  for (guint i = 0; i < params->columns->len; i++)
    if (!add_column (step, i, error))
      return FALSE;
  if (params->others == OTHERS_IGNORE)
    params->ignored = mr_step_add_tally (step, "rows had a value that no column takes");
  params->summary.needed[params->on] = TRUE;
  return mr_summary_end (step, error);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (PivotColumn, measure.declared, mr_declared_params) },
  { .name = "value",
    MR_TEXT (PivotColumn, value),
    .defaults_to_name = TRUE,
    .main = TRUE,
    .doc = "The value of `on` whose rows it takes. By default, its name." },
  { .name = "takes",
    MR_CHOICE (PivotColumn, takes, MR_CHOICES ("value", "null", "others")),
    .fallback = "value",
    .doc = "Instead of the rows with one value, those where `on` is null, or those that no other column "
           "takes." },
  { .name = NULL },
};

static const MrParam pivot_params[] = {
  { MR_INCLUDE (PivotParams, summary, mr_summary_params) },
  { .name = "on",
    MR_COLUMN (PivotParams, on),
    .required = TRUE,
    .doc = "The column whose values become columns." },
  { MR_INCLUDE (PivotParams, cell, mr_function_params) },
  { .name = "others",
    MR_CHOICE (PivotParams, others, MR_CHOICES ("fail", "ignore")),
    .fallback = "fail",
    .early = TRUE,
    .doc =
        "What a row that no column takes does. One that is ignored is counted, and still makes its group." },
  { .name = "column",
    MR_ELEMENTS (PivotParams, columns, PivotColumn, column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column that follows those of `by`, with the function of the rows that it takes." },
  { .name = NULL },
};

const MrComponent mr_pivot = {
  .name = "pivot",
  .summary = "Turn the values of a column into columns.",
  .params_size = sizeof (PivotParams),
  .params = pivot_params,
  .bind = pivot_bind,
  MR_SUMMARY_MEMBERS,
};
