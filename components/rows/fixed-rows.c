/* Gives rows that are written in the job. A table of them is read once, in bind, so `check` finds its faults.
 */
#include "components/files/cell-params.h"
#include "components/rows/generator.h"
#include "formats/delimited/split.h"

typedef struct {
  const MrNode *node;
  char *values;
} Row;

typedef struct {
  gint64 count;
  char *separator;
  MrCellSyntax style;
  MrGenerator generator;
  GPtrArray *columns; /* of MrComputed */
  GPtrArray *rows;

  MrColumn *table; /* the first columns, which have no `value` */
  guint n_written;
} FixedParams;

static gboolean
split_row (const FixedParams *params, const MrDialect *dialect, guint number, MrArena *arena, GError **error)
{
  const Row *row = params->rows->pdata[number];
  MrText *cells = mr_arena_array (arena, MrText, params->n_written);
  MrSplitting split = mr_delimited_split (dialect, mr_text_copy (mr_text_of (row->values), arena), cells,
                                          params->n_written, arena);

  if (split.flaw)
    return mr_fail (error, MR_ERROR_INVALID, "%s", mr_split_explain (&split, arena));
  if (split.count != params->n_written)
    return mr_fail (error, MR_ERROR_INVALID, "the number of values is %zu, where the columns take %u",
                    split.count, params->n_written);
  for (guint i = 0; i < params->n_written; i++)
    params->table[i].texts[number] = cells[i];
  return TRUE;
}

static gboolean
blame_row (MrStep *step, guint number)
{
  const FixedParams *params = mr_step_params (step);

  return mr_step_blame (step, ((const Row *) params->rows->pdata[number])->node);
}

static gboolean
read_column (MrStep *step, guint number, MrSchema *schema, MrArena *arena, GError **error)
{
  const FixedParams *params = mr_step_params (step);
  const MrComputed *column = params->columns->pdata[number];
  const MrCellReader *reader = mr_cell_column_bind (
      step, &(MrCellColumn){ column->node, column->declared, params->style }, &params->style, NULL, error);
  MrFaults faults = { 0 };

  if (!reader)
    return FALSE;
  if (mr_schema_find (schema, column->declared.name) >= 0) {
    mr_step_blame (step, column->node);
    return mr_fail (error, MR_ERROR_INVALID, "the name %s is used twice", column->declared.name);
  }
  mr_schema_add (schema, mr_field_ref (mr_cell_reader_field (reader)));
  params->table[number] =
      mr_cell_reader_read (reader, &params->table[number], mr_rows_all (params->rows->len), arena, &faults);
  if (faults.count == 0)
    return TRUE;
  blame_row (step, faults.items[0].row);
  return mr_fail (error, MR_ERROR_INVALID, "%s", faults.items[0].reason);
}

static gboolean
read_table (MrStep *step, MrSchema *schema, GError **error)
{
  FixedParams *params = mr_step_params (step);
  MrArena *arena = mr_step_own (step, mr_arena_new (), (GDestroyNotify) mr_arena_free);
  g_autofree char *separator = mr_separator_unescape (params->separator);
  MrDialect dialect;

  if (!mr_dialect_init (&dialect, separator, "\"", NULL, error))
    return FALSE;
  if (params->style.trim == MR_UNSET)
    params->style.trim = MR_STRIP_BOTH;
  params->table = mr_arena_array (arena, MrColumn, params->n_written);
  for (guint i = 0; i < params->n_written; i++)
    params->table[i] = mr_column_new (MR_TYPE_STRING, params->rows->len, arena);
  for (guint i = 0; i < params->rows->len; i++)
    if (!split_row (params, &dialect, i, arena, error))
      return blame_row (step, i);
  for (guint i = 0; i < params->n_written; i++)
    if (!read_column (step, i, schema, arena, error))
      return FALSE;
  return TRUE;
}

static gboolean
fixed_bind (MrStep *step, GError **error)
{
  FixedParams *params = mr_step_params (step);
  GPtrArray *computed = mr_step_own (step, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  for (guint i = 0; i < params->columns->len; i++) {
    MrComputed *column = params->columns->pdata[i];

    if (!column->source && computed->len) {
      mr_step_blame (step, column->node);
      return mr_fail (error, MR_ERROR_INVALID, "%s has no value; the columns that <row>s fill come first",
                      column->declared.name);
    }
    if (column->source)
      g_ptr_array_add (computed, column);
  }
  params->n_written = params->columns->len - computed->len;
  return read_table (step, schema, error)
         && mr_generator_bind (step, &params->generator, computed, schema, error);
}

static gboolean
fixed_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const FixedParams *params = mr_step_params (step);

  mr_generator_count_out (step, params->count * (params->n_written ? params->rows->len : 1), most, origin);
  return TRUE;
}

static void
fixed_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const FixedParams *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, params->columns->len);
  guint32 *written = mr_arena_array (arena, guint32, batch->length);

  for (guint32 row = 0; params->n_written && row < batch->length; row++)
    written[row] = (mr_task_origin (task)->first - 1 + row) % params->rows->len;
  for (guint i = 0; i < params->n_written; i++)
    columns[i] = mr_column_take (&params->table[i], written, batch->length, arena);
  mr_generator_emit (&params->generator, task, batch->rows, columns);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .doc = "An expression over row_number, which counts from 1, and the columns before this one. Without "
           "one, the column takes the next value of each <row>." },
  { .name = NULL },
};

static const MrParam row_params[] = {
  { .name = "values",
    MR_TEXT (Row, values),
    .required = TRUE,
    .doc = "The values, as a line of a delimited file has them. Spaces around them are dropped, unless "
           "`trim` says otherwise." },
  { .name = NULL },
};

static const MrParam fixed_params[] = {
  { .name = "count",
    MR_INTEGER (FixedParams, count, 0, G_MAXINT32),
    .fallback = "1",
    .doc = "How many times the row, or the whole table, is given." },
  { .name = "separator",
    MR_TEXT (FixedParams, separator),
    .fallback = ",",
    .early = TRUE,
    .doc = "The text between the values of a <row>." },
  { MR_INCLUDE (FixedParams, style, mr_cell_style_params) },
  { MR_INCLUDE (FixedParams, generator, mr_generator_params) },
  { .name = "column",
    MR_ELEMENTS (FixedParams, columns, MrComputed, column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column. If all have a value, they are one row." },
  { .name = "row",
    MR_ELEMENTS (FixedParams, rows, Row, row_params),
    .early = TRUE,
    .doc = "A row of the table." },
  { .name = NULL },
};

const MrComponent mr_fixed_rows = {
  .name = "fixed-rows",
  .summary = "Give rows that are written in the job.",
  .family = "rows",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows." }),
  .params_size = sizeof (FixedParams),
  .params = fixed_params,
  .state_size = sizeof (MrGeneratorState),
  .bind = fixed_bind,
  .frame = fixed_frame,
  .push = fixed_push,
};
