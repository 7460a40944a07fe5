/* Gives columns other types. The rest pass as they are. */
#include "components/rows/recast.h"

typedef struct {
  MrCellSyntax style;
  GPtrArray *columns; /* of MrRecast */
} ConvertParams;

static gboolean
convert_bind (MrStep *step, GError **error)
{
  const ConvertParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();
  g_autofree const MrField **converted = g_new0 (const MrField *, input->count);

  if (!mr_recasts_bind (step, params->columns, &params->style, error))
    return FALSE;
  for (guint i = 0; i < params->columns->len; i++) {
    const MrRecast *recast = params->columns->pdata[i];
    converted[recast->column] = recast->field;
  }
  for (guint i = 0; i < input->count; i++)
    mr_schema_add (schema, mr_field_ref (converted[i] ? converted[i] : input->fields[i]));
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static gboolean
matters (const MrStep *step, const MrRecast *recast)
{
  return mr_step_needed (step, 0)[recast->column] || mr_recast_can_fail (recast);
}

static void
convert_need (MrStep *step)
{
  const ConvertParams *params = mr_step_params (step);

  mr_step_need_for (step, 0);
  for (guint i = 0; i < params->columns->len; i++) {
    const MrRecast *recast = params->columns->pdata[i];

    if (matters (step, recast))
      mr_step_need (step, recast->column);
  }
}

static void
convert_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ConvertParams *params = mr_step_params (step);
  MrBatch result = *batch;
  MrColumn *columns = mr_batch_own_columns (&result, mr_step_input (step)->count, mr_task_arena (task));

  for (guint i = 0; i < params->columns->len && result.rows.count; i++) {
    const MrRecast *recast = params->columns->pdata[i];
    MrColumn *column = &columns[recast->column];

    *column = matters (step, recast) ? mr_recast_apply (recast, column, mr_task_frame (task), &result.rows)
                                     : (MrColumn){ 0 };
  }
  mr_task_emit (task, 0, result);
}

static const MrParam convert_params[] = {
  { MR_INCLUDE (ConvertParams, style, mr_cell_style_params) },
  { .name = "column",
    MR_ELEMENTS (ConvertParams, columns, MrRecast, mr_cell_column_params),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .early = TRUE,
    .doc = "A column of the input, and what it becomes. A value that would change is a bad row. Between a "
           "date and text or a number, `pattern` is how the date is spelled." },
  { .name = NULL },
};

const MrComponent mr_convert = {
  .name = "convert",
  .summary = "Give columns other types, exactly or not at all.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The same columns in the same order, with their new types." }),
  .params_size = sizeof (ConvertParams),
  .params = convert_params,
  .bind = convert_bind,
  .need = convert_need,
  .push = convert_push,
};
