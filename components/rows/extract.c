#include "components/rows/extract.h"

const MrParam mr_extract_params[] = {
  { .name = "field",
    MR_COLUMN (MrExtract, field),
    .required = TRUE,
    .doc = "The column of text. Where it is null, so is all that is extracted." },
  { .name = "keep-field",
    MR_BOOLEAN (MrExtract, keep_field),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether that column stays too." },
  { .name = "reject-values",
    MR_BOOLEAN (MrExtract, reject_values),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether a reject has the output's columns in place of the input's, null from the first bad one "
           "on." },
  { MR_INCLUDE (MrExtract, style, mr_cell_style_params) },
  { .name = NULL },
};

static guint
input_column (const MrExtract *extract, guint kept)
{
  return kept + (!extract->keep_field && kept >= (guint) extract->field);
}

gboolean
mr_extract_bind (MrStep *step, GError **error)
{
  MrExtract *extract = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  const MrField *field = input->fields[extract->field];
  g_autoptr (MrSchema) schema = mr_schema_new ();

  if (!mr_field_expect_text (field, "field", error))
    return FALSE;
  if (extract->columns->len == 0)
    return mr_fail (error, MR_ERROR_INVALID, "there is no <column> to extract");
  extract->n_kept = input->count - !extract->keep_field;
  for (guint i = 0; i < extract->n_kept; i++)
    mr_schema_add (schema, mr_field_ref (input->fields[input_column (extract, i)]));
  extract->readers = mr_step_own (step, g_new0 (const MrCellReader *, extract->columns->len), g_free);
  for (guint i = 0; i < extract->columns->len; i++) {
    const MrCellColumn *column = extract->columns->pdata[i];

    if (mr_schema_find (schema, column->declared.name) >= 0) {
      mr_step_blame (step, column->node);
      return mr_fail (error, MR_ERROR_INVALID, "the rows have a column %s already", column->declared.name);
    }
    extract->readers[i] = mr_cell_column_bind (step, column, &extract->style, NULL, error);
    if (!extract->readers[i])
      return FALSE;
    mr_schema_add (schema, mr_field_ref (mr_cell_reader_field (extract->readers[i])));
  }
  mr_step_set_schema (step, 0, schema);
  if (extract->reject_values)
    mr_step_show_values_in_rejects (step);
  return TRUE;
}

void
mr_extract_need (MrStep *step)
{
  const MrExtract *extract = mr_step_params (step);

  mr_step_need (step, extract->field);
  for (guint i = 0; i < extract->n_kept; i++)
    if (mr_step_needed (step, 0)[i])
      mr_step_need (step, input_column (extract, i));
}

void
mr_extract_keep_columns (const MrExtract *extract, const MrBatch *batch, MrColumn *columns)
{
  for (guint i = 0; i < extract->n_kept; i++)
    columns[i] = batch->columns[input_column (extract, i)];
}

/* A fault in the cutting is that of the column that was cut, unless it names one. */
static void
name_faults (MrFaults *faults, const char *name, MrArena *arena)
{
  for (MrFault *fault = faults->items; fault && fault < faults->items + faults->count; fault++)
    if (!fault->column) {
      fault->column = name;
      fault->reason = mr_arena_printf (arena, "%s: %s", name, fault->reason);
    }
}

void
mr_extract_push (MrStep *step, MrTask *task, const MrBatch *batch, MrExtractCut cut)
{
  const MrExtract *extract = mr_step_params (step);
  const MrColumn *texts = &batch->columns[extract->field];
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, extract->n_kept + extract->columns->len),
           *cells = columns + extract->n_kept;
  gboolean *wanted = mr_arena_array (arena, gboolean, extract->columns->len);
  MrRows present = mr_column_present (texts, batch->rows, arena),
         missing = mr_rows_except (batch->rows, present, arena);

  mr_extract_keep_columns (extract, batch, columns);
  for (guint i = 0; i < extract->columns->len; i++)
    wanted[i] =
        mr_step_needed (step, 0)[extract->n_kept + i] || mr_cell_reader_can_fail (extract->readers[i]);

  MrRows dropped = cut (step, task, texts, present, wanted, cells);
  name_faults (faults, mr_step_input (step)->fields[extract->field]->name, arena);

  MrRows rows = mr_faults_spare (faults, 0, mr_rows_except (batch->rows, dropped, arena), arena);
  mr_task_filter (task, mr_faults_spare (faults, 0, dropped, arena));
  for (guint i = 0; i < extract->columns->len; i++) {
    if (!wanted[i])
      continue;
    MR_EACH_ROW (row, missing)
      if (extract->null_is_empty)
        cells[i].texts[row] = mr_text_empty;
      else
        mr_column_set_null (&cells[i], row, arena);
    cells[i] = mr_cell_reader_read (extract->readers[i], &cells[i], rows, arena, faults);
    if (extract->reject_values && faults->count) {
      rows = mr_faults_spare (faults, 0, rows, arena);
      cells[i] = mr_column_only_at (&cells[i], rows, arena);
    }
  }
  mr_task_emit (
      task, 0, (MrBatch){ columns, batch->length, mr_faults_spare (faults, 0, rows, arena), batch->lineage });
}
