/* Gives rows that are written in the job. A table of values is read once, in bind, so `check` finds its
 * faults. One of expressions is evaluated each time the step opens. */
#include "components/files/cell-params.h"
#include "components/rows/generator.h"
#include "engine/expr/syntax/list.h"
#include "formats/delimited/split.h"

typedef struct {
  const MrNode *node;
  char *values, *sources;

  GPtrArray *cells; /* of MrComputed, for `sources` */
} Row;

typedef struct {
  MrComputed computed;
  char *fallback;
} Column;

typedef struct {
  MrGeneratorState generator;
  MrArena *arena;
  const MrColumn *table;
} FixedState;

typedef struct {
  gint64 count;
  char *separator, *quote;
  MrCellSyntax style;
  MrGenerator generator;
  GPtrArray *columns; /* of Column */
  GPtrArray *rows;

  MrColumn *table; /* the first columns, which have no `value`; NULL if the rows are expressions */
  guint n_written;
} FixedParams;

#define ONE_KIND "either every <row> has \"values\", or every <row> has \"expressions\""

static gboolean
split_row (const FixedParams *params, const MrDialect *dialect, guint number, MrArena *arena, GError **error)
{
  const Row *row = params->rows->pdata[number];

  if (!row->values || row->sources)
    return mr_fail (error, MR_ERROR_INVALID, ONE_KIND);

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
  MrCellColumn cell = { column->node, column->declared, params->style };
  MrFaults faults = { 0 };

  cell.style.fallback = ((const Column *) column)->fallback;

  const MrCellReader *reader = mr_cell_column_bind (step, &cell, &params->style, NULL, error);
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

  if (!mr_dialect_init (&dialect, separator, params->quote, NULL, error))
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
compile_row (MrStep *step, Row *row, MrSchema *schema, GError **error)
{
  const FixedParams *params = mr_step_params (step);
  g_autoptr (MrScope) scope = mr_step_scope (step);

  if (!row->sources || row->values)
    return mr_fail (error, MR_ERROR_INVALID, ONE_KIND);

  char **sources = mr_step_own (step, mr_split_expressions (row->sources), (GDestroyNotify) g_strfreev);
  if (g_strv_length (sources) != params->n_written)
    return mr_fail (error, MR_ERROR_INVALID, "the number of expressions is %u, where the columns take %u",
                    g_strv_length (sources), params->n_written);
  row->cells =
      mr_step_own (step, g_ptr_array_new_with_free_func (g_free), (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < params->n_written; i++) {
    MrComputed *cell = g_memdup2 (params->columns->pdata[i], sizeof *cell);

    g_ptr_array_add (row->cells, cell);
    cell->source = sources[i];
    if (cell->declared.type == MR_UNSET)
      cell->declared.type = MR_TYPE_STRING;
    if (!mr_computed_bind (step, scope, cell, schema, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
compile_table (MrStep *step, MrSchema *schema, GError **error)
{
  const GPtrArray *rows = ((const FixedParams *) mr_step_params (step))->rows;

  for (guint i = 0; i < rows->len; i++)
    if (!compile_row (step, rows->pdata[i],
                      i ? mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref) : schema,
                      error))
      return blame_row (step, i);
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

  gboolean has_expressions = params->rows->len && ((const Row *) params->rows->pdata[0])->sources;
  return (has_expressions ? compile_table : read_table) (step, schema, error)
         && mr_generator_bind (step, &params->generator, computed, schema, error);
}

static gboolean
evaluate_row (MrStep *step, guint32 number, MrColumn *table, MrArena *arena, GError **error)
{
  const FixedParams *params = mr_step_params (step);
  const Row *row = params->rows->pdata[number];
  MrColumn *cells = mr_arena_array (arena, MrColumn, params->n_written);
  MrFrame frame = { .env = mr_step_env (step), .arena = arena, .length = 1, .faults = &(MrFaults){ 0 } };

  if (mr_compute (row->cells, &frame, mr_rows_all (1), cells).count == 0)
    return mr_fail (error, MR_ERROR_DATA, "row %u: %s", number + 1, frame.faults->items[0].reason);
  for (guint i = 0; i < params->n_written; i++) {
    MrValue value = mr_column_get (&cells[i], 0);

    value = mr_value_copy (&value, arena);
    if (number == 0)
      table[i] = mr_column_new (cells[i].type, params->rows->len, arena);
    mr_column_set (&table[i], number, &value, arena);
  }
  return TRUE;
}

static gboolean
fixed_open (MrStep *step, GError **error)
{
  const FixedParams *params = mr_step_params (step);
  FixedState *state = mr_step_state (step);

  state->table = params->table;
  if (state->table)
    return TRUE;
  state->arena = mr_arena_new ();

  MrColumn *table = mr_arena_array (state->arena, MrColumn, params->n_written);
  state->table = table;
  for (guint32 i = 0; i < params->rows->len; i++)
    if (!evaluate_row (step, i, table, state->arena, error))
      return FALSE;
  return TRUE;
}

static void
fixed_close (MrStep *step)
{
  mr_arena_free (((FixedState *) mr_step_state (step))->arena);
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
  const FixedState *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, params->columns->len);
  guint32 *written = mr_arena_array (arena, guint32, batch->length);

  for (guint32 row = 0; params->n_written && row < batch->length; row++)
    written[row] = (mr_task_origin (task)->first - 1 + row) % params->rows->len;
  for (guint i = 0; i < params->n_written; i++)
    columns[i] = mr_column_take (&state->table[i], written, batch->length, arena);
  mr_generator_emit (&params->generator, task, batch->rows, columns);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .main = TRUE,
    .doc = "An expression over row_number, which counts from 1, and the columns before this one. Without "
           "one, the column takes the next value of each <row>." },
  { .name = "default", MR_TEXT (Column, fallback), .doc = "What stands in for an empty one of `values`." },
  { .name = NULL },
};

static const MrParam row_params[] = {
  { .name = "values",
    MR_TEXT (Row, values),
    .main = TRUE,
    .doc = "The values, as a line of a delimited file has them. Spaces around them are dropped, unless "
           "`trim` says otherwise." },
  { .name = "expressions",
    MR_SOURCE (Row, sources),
    .doc = "In place of `values`: expressions with commas between them, evaluated before the first row is "
           "given." },
  { .name = NULL },
};

static const MrParam fixed_params[] = {
  { .name = "count",
    MR_INTEGER (FixedParams, count, 0, G_MAXINT32),
    .fallback = "1",
    .main = TRUE,
    .doc = "How many times the row, or the whole table, is given." },
  { .name = "separator",
    MR_TEXT (FixedParams, separator),
    .fallback = ",",
    .early = TRUE,
    .doc = "The text between the values of a <row>." },
  { .name = "quote",
    MR_TEXT (FixedParams, quote),
    .fallback = "\"",
    .early = TRUE,
    .doc = "What a value that holds the separator is enclosed in. Empty for none." },
  { MR_INCLUDE (FixedParams, style, mr_cell_style_params) },
  { MR_INCLUDE (FixedParams, generator, mr_generator_params) },
  { .name = "column",
    MR_ELEMENTS (FixedParams, columns, Column, column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column. If all have a value, they are one row." },
  { .name = "row",
    MR_ELEMENTS (FixedParams, rows, Row, row_params),
    .early = TRUE,
    .main = TRUE,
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
  .state_size = sizeof (FixedState),
  .bind = fixed_bind,
  .open = fixed_open,
  .frame = fixed_frame,
  .push = fixed_push,
  .close = fixed_close,
};
