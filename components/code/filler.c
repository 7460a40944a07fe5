#include "components/code/filler.h"

#include "engine/data/convert.h"
#include "engine/run/declared.h"

typedef struct {
  const MrNode *node;
  MrDeclared declared;
} Column;

static const MrParam column_params[] = {
  { MR_INCLUDE (Column, declared, mr_declared_params) },
  { .name = NULL },
};

const MrParam mr_filler_params[] = {
  { .name = "column",
    MR_ELEMENTS (MrFiller, columns, Column, column_params),
    .holds = MR_HOLDS_COLUMN,
    .early = TRUE,
    .main = TRUE,
    .doc =
        "A column of the output, by default of the type that the input's has. With none, the output has the "
        "input's columns." },
  { .name = "output-as",
    MR_TEXT (MrFiller, output_as),
    .early = TRUE,
    .doc = "What the code calls the output row, beside output_row." },
  { .name = "pass-on",
    MR_BOOLEAN (MrFiller, passes_on),
    .fallback = "true",
    .early = TRUE,
    .main = TRUE,
    .doc = "Whether a column of the output starts as the input's of its name." },
  { .name = "keep-values",
    MR_BOOLEAN (MrFiller, keeps_values),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether any other column starts as the row before left it, and not as null. A required number or "
           "boolean is then a primitive, and at first 0 or false." },
  { .name = NULL },
};

static gboolean
add_column (MrStep *step, MrSchema *schema, const Column *column, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  int same = mr_schema_find (input, column->declared.name);
  gboolean is_like = same >= 0 && column->declared.type == MR_UNSET;
  MrField *field = mr_declared_field (&column->declared, is_like ? input->fields[same] : NULL, error);

  if (!field)
    return mr_step_blame (step, column->node);

  int twin = mr_schema_find (schema, field->name);
  mr_schema_add (schema, field);
  return twin < 0 || mr_fail (error, MR_ERROR_INVALID, "the column %s is declared twice", field->name)
         || mr_step_blame (step, column->node);
}

gboolean
mr_filler_bind (MrStep *step, MrFiller *filler, GError **error)
{
  MrSchema *schema = filler->columns->len ? mr_schema_new () : mr_schema_ref (mr_step_input (step));

  filler->schema = mr_step_own (step, schema, (GDestroyNotify) mr_schema_unref);
  filler->variables = mr_step_new_variables (step);
  for (guint i = 0; i < filler->columns->len; i++)
    if (!add_column (step, schema, filler->columns->pdata[i], error))
      return FALSE;
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

gboolean
mr_filler_compile (MrStep *step, MrFiller *filler, const char *source, MrCodeOptions options, GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (step);
  gboolean has_input = mr_step_row_name (step) != NULL;

  if (has_input)
    mr_scope_add_alias (scope, 0, "input_row");
  options.variables = filler->variables;
  options.output = filler->schema;
  options.output_names[0] = "output_row";
  options.output_names[1] = filler->output_as;
  options.passes_on = filler->passes_on && has_input;
  options.keeps_values = filler->keeps_values && !options.emits;
  options.has_primitives = filler->keeps_values;

  MrExpr *code = mr_code_compile (scope, source ? source : "", &options, error);
  if (!code)
    return FALSE;
  filler->code = mr_step_adopt (step, code);
  filler->sources = mr_step_own (step, g_new (int, filler->schema->count), g_free);
  for (guint i = 0; i < filler->schema->count; i++)
    filler->sources[i] = mr_code_gives (code, i) ? MR_FROM_CODE
                         : options.passes_on
                             ? mr_schema_find (mr_step_input (step), filler->schema->fields[i]->name)
                             : MR_FROM_NOWHERE;
  return TRUE;
}

/* Whether its values must be held to what the job declares of it. */
static gboolean
needs_fitting (const MrFiller *filler, guint column)
{
  const MrField *field = filler->schema->fields[column];

  return (filler->columns->len || filler->sources[column] < 0) && field->type < MR_TYPE_STRUCT
         && (field->required || field->length != MR_UNSET || field->scale != MR_UNSET);
}

void
mr_filler_need (MrStep *step, const MrFiller *filler)
{
  for (guint i = 0; i < filler->schema->count; i++)
    if (filler->sources[i] >= 0 && (mr_step_needed (step, 0)[i] || needs_fitting (filler, i)))
      mr_step_need (step, filler->sources[i]);
}

void
mr_filler_emit (const MrFiller *filler, MrTask *task, const MrBatch *batch, MrRows rows, MrColumn *columns)
{
  MrArena *arena = mr_task_arena (task);

  for (guint i = 0; i < filler->schema->count; i++) {
    if (filler->sources[i] >= 0)
      columns[i] = batch->columns[filler->sources[i]];
    else if (filler->sources[i] == MR_FROM_NOWHERE)
      columns[i] = mr_column_new_null (filler->schema->fields[i], batch->length, arena);
    if (needs_fitting (filler, i))
      rows = mr_column_fit (&columns[i], rows, filler->schema->fields[i], arena, mr_task_faults (task));
  }
  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, rows, batch->lineage });
}

void
mr_filler_add_stage (MrStep *step, const MrFiller *filler, MrStageFunc push)
{
  mr_step_add_stage (step, mr_code_keeps_state (filler->code) ? MR_STAGE_ORDERED : MR_STAGE_PARALLEL, push);
}

void
mr_filler_push (const MrFiller *filler, MrTask *task, const MrBatch *batch)
{
  MrColumn *columns = mr_arena_array0 (mr_task_arena (task), MrColumn, filler->schema->count);
  MrRows rows = batch->rows;

  mr_task_filter (task, mr_code_run (filler->code, mr_task_frame (task), &rows, columns, NULL));
  mr_filler_emit (filler, task, batch, rows, columns);
}
