/* Computes variables, then gives each row to every output whose filter it passes. A row is all or nothing:
 * if any expression fails for it, it reaches no output. */
#include "components/rows/computed.h"

enum { SLOT_INPUT, SLOT_VARIABLES, N_SLOTS };
enum { CATCH_UNFILTERED };

typedef struct {
  const MrNode *node;
  char *name, *filter_source;
  int catches;
  GPtrArray *columns; /* of MrComputed; with none, the input row is passed on */

  const MrExpr *filter;
} Output;

typedef struct {
  GPtrArray *variables, *outputs;
} MapParams;

static gboolean
bind_output (MrStep *step, const MrScope *scope, Output *output, GError **error)
{
  g_autoptr (MrSchema) schema =
      output->columns->len ? mr_schema_new () : mr_schema_ref (mr_step_input (step));

  if (!mr_computed_bind_all (step, scope, output->columns, schema, error))
    return FALSE;
  if (output->filter_source) {
    MrExpr *filter = mr_expr_compile_as (scope, output->filter_source, MR_TYPE_BOOLEAN, error);

    if (!filter) {
      g_prefix_error (error, "filter: ");
      return mr_step_blame (step, output->node);
    }
    output->filter = mr_step_adopt (step, filter);
  }
  return mr_step_add_output (step, output->name, schema, error) >= 0 || mr_step_blame (step, output->node);
}

static gboolean
map_bind (MrStep *step, GError **error)
{
  const MapParams *params = mr_step_params (step);
  g_autoptr (MrScope) scope = mr_step_scope (step);
  MrSchema *variables = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);

  mr_scope_add_row (scope, "Var", variables);
  if (!mr_computed_bind_all (step, scope, params->variables, variables, error))
    return FALSE;
  for (guint port = 0; port < params->outputs->len; port++)
    if (!bind_output (step, scope, params->outputs->pdata[port], error))
      return FALSE;
  return TRUE;
}

static void
map_need (MrStep *step)
{
  const MapParams *params = mr_step_params (step);

  for (guint port = 0; port < params->outputs->len; port++)
    if (((const Output *) params->outputs->pdata[port])->columns->len == 0)
      mr_step_need_for (step, port);
}

static MrBatch
fill_output (const Output *output, MrFrame *frame, const MrBatch *input, MrRows rows)
{
  MrBatch batch = mr_batch_select (input, rows);

  if (output->filter && rows.count)
    batch.rows = mr_expr_test (output->filter, frame, rows).yes;
  if (output->columns->len) {
    MrColumn *columns = mr_arena_array0 (frame->arena, MrColumn, output->columns->len);

    batch.rows = mr_compute (output->columns, frame, batch.rows, columns);
    batch.columns = columns;
  }
  return batch;
}

/* Fills the outputs that catch, or those that do not. Gives the rows that none of them took. */
static MrRows
fill_outputs (const GPtrArray *outputs, int catches, MrFrame *frame, const MrBatch *input, MrRows rows,
              MrBatch *batches)
{
  MrRows left = rows;

  for (guint port = 0; port < outputs->len; port++) {
    const Output *output = outputs->pdata[port];
    guint32 known = frame->faults->count;

    if (output->catches != catches)
      continue;
    batches[port] = fill_output (output, frame, input, rows);
    left = batches[port].rows.count == rows.count ? mr_rows_all (0)
                                                  : mr_rows_except (left, batches[port].rows, frame->arena);
    rows = mr_faults_spare (frame->faults, known, rows, frame->arena);
  }
  return mr_faults_spare (frame->faults, 0, left, frame->arena);
}

static void
map_push (MrStep *step, MrTask *task, const MrBatch *input)
{
  const MapParams *params = mr_step_params (step);
  MrFrame *frame = mr_task_frame (task);
  MrColumn *variables = mr_arena_array0 (frame->arena, MrColumn, params->variables->len);
  const MrColumn **slots = mr_arena_array (frame->arena, const MrColumn *, N_SLOTS);
  MrBatch *batches = mr_arena_array0 (frame->arena, MrBatch, params->outputs->len);

  slots[SLOT_INPUT] = input->columns;
  slots[SLOT_VARIABLES] = variables;
  frame->slots = slots;

  MrRows rows = mr_compute (params->variables, frame, input->rows, variables);
  rows = fill_outputs (params->outputs, MR_UNSET, frame, input, rows, batches);
  rows = fill_outputs (params->outputs, CATCH_UNFILTERED, frame, input, rows, batches);
  mr_task_filter (task, rows);
  for (guint port = 0; port < params->outputs->len; port++)
    mr_task_emit (task, port,
                  mr_batch_select (&batches[port],
                                   mr_faults_spare (frame->faults, 0, batches[port].rows, frame->arena)));
}

static const MrParam variable_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .required = TRUE,
    .doc = "An expression over the input row and the variables before this one." },
  { .name = NULL },
};

static const MrParam column_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .doc = "An expression. Without one, the input column or variable of the same name." },
  { .name = NULL },
};

static const MrParam output_params[] = {
  { .name = "name",
    MR_TEXT (Output, name),
    .required = TRUE,
    .doc = "Other steps take it as from=\"MAP.NAME\"." },
  { .name = "filter",
    MR_SOURCE (Output, filter_source),
    .doc = "The output gets the rows for which this is true." },
  { .name = "catch",
    MR_CHOICE (Output, catches, MR_CHOICES ("unfiltered")),
    .doc = "Makes it an output for the rows that no ordinary one took." },
  { .name = "column",
    MR_ELEMENTS (Output, columns, MrComputed, column_params),
    .doc = "A column of the output. Without any, the input row is passed on." },
  { .name = NULL },
};

const MrComponent mr_map = {
  .name = "map",
  .summary = "Compute columns, and send rows to one or more filtered outputs.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (MapParams),
  .params = MR_PARAMS ({ .name = "variable",
                         MR_ELEMENTS (MapParams, variables, MrComputed, variable_params),
                         .early = TRUE,
                         .doc = "A value computed once for each row, known by its name or as Var.NAME." },
                       { .name = "output",
                         MR_ELEMENTS (MapParams, outputs, Output, output_params),
                         .required = TRUE,
                         .early = TRUE,
                         .doc = "An output. A row goes to each one whose filter it passes." }),
  .bind = map_bind,
  .need = map_need,
  .push = map_push,
};
