/* Joins lookups, computes variables, then gives each row to every output whose filter it passes. A row is all
 * or nothing: if any expression fails for it, it reaches no output but those that catch failed rows. */
#include "components/rows/join.h"
#include "components/rows/outputs.h"
#include "components/rows/variables.h"
#include "engine/run/trace.h"

typedef struct {
  GPtrArray *lookups, *outputs;
  MrMapVariables variables; /* outputs that catch failed rows have the error in their slot */

  gboolean catches_failed;
} MapParams;

static void map_push (MrStep *step, MrTask *task, const MrBatch *input);

static gboolean
bind_lookups (MrStep *step, MrScope *scope, MrScope *failed_scope, MrScope *spare_scope, GError **error)
{
  const GPtrArray *lookups = ((const MapParams *) mr_step_params (step))->lookups;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_add (names, (char *) mr_step_row_name (step));
  for (guint i = 0; i < lookups->len; i++) {
    MrLookup *lookup = lookups->pdata[i];
    const char *name = mr_step_row_name (lookup->inlet);

    if (!g_hash_table_add (names, (char *) name)) {
      mr_fail (error, MR_ERROR_INVALID, "two rows would be called %s; give this lookup as=\"NAME\"", name);
      return mr_step_blame (step, lookup->node);
    }
    if (!mr_lookup_bind (step, lookup, scope, error))
      return FALSE;
    mr_scope_add_row (failed_scope, name, mr_step_input (lookup->inlet));
    mr_scope_add_row (spare_scope, name, mr_step_input (lookup->inlet));
  }
  return TRUE;
}

static gboolean
has_inner_lookup (const MapParams *params)
{
  for (guint i = 0; i < params->lookups->len; i++)
    if (((const MrLookup *) params->lookups->pdata[i])->is_inner)
      return TRUE;
  return FALSE;
}

static gboolean
map_bind (MrStep *step, GError **error)
{
  MapParams *params = mr_step_params (step);
  g_autoptr (MrScope) scope = mr_step_scope (step), failed_scope = mr_step_scope (step),
                      spare_scope = mr_step_scope (step);
  MrSchema *failure = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);

  if (!bind_lookups (step, scope, failed_scope, spare_scope, error))
    return FALSE;
  mr_schema_add (failure, mr_field_new ("reason", MR_TYPE_STRING));
  mr_scope_add_fallback (failed_scope);
  mr_scope_add_row (failed_scope, "Error", failure);
  if (!mr_map_variables_bind (step, &params->variables, scope, spare_scope, error))
    return FALSE;
  mr_step_add_stage (step, mr_map_variables_carry (&params->variables) ? MR_STAGE_ORDERED : MR_STAGE_PARALLEL,
                     map_push);

  for (guint i = 0; i < params->outputs->len; i++) {
    MrMapOutput *output = params->outputs->pdata[i];

    if (mr_map_output_takes_unmatched (output) && !has_inner_lookup (params)) {
      mr_fail (error, MR_ERROR_INVALID, "no row can be unmatched unless a <lookup> has join=\"inner\"");
      return mr_step_blame (step, output->node);
    }
    if (!mr_map_output_bind (step, output->catches == MR_CATCH_FAILED ? failed_scope : scope, output, error))
      return FALSE;
    params->catches_failed |= output->catches == MR_CATCH_FAILED;
  }
  return mr_map_outputs_add_ports (step, params->outputs, error);
}

static void
need_lookup (const MapParams *params, MrLookup *lookup)
{
  g_autofree gboolean *used = g_new0 (gboolean, mr_step_input (lookup->inlet)->count + 1);

  lookup->shows_misses = !lookup->is_inner;
  for (guint i = 0; i < params->outputs->len; i++) {
    const MrMapOutput *output = params->outputs->pdata[i];

    mr_map_output_mark_used (output, lookup->slot, used);
    lookup->shows_misses |= output->catches >= MR_CATCH_UNMATCHED && (output->filter || output->columns->len);
  }
  mr_map_variables_mark_used (&params->variables, lookup->slot, used);
  for (guint i = 0; i < params->variables.all->len; i++)
    lookup->shows_misses |= params->variables.for_unmatched[i];
  for (guint i = 0; i < params->lookups->len; i++)
    mr_lookup_mark_used (params->lookups->pdata[i], lookup->slot, used);
  mr_lookup_need (lookup, used);
}

static void
map_need (MrStep *step)
{
  MapParams *params = mr_step_params (step);

  for (guint i = 0; i < params->outputs->len; i++) {
    const MrMapOutput *output = params->outputs->pdata[i];

    mr_map_output_need (step, output);
    if (mr_map_output_takes_unmatched (output))
      mr_map_output_mark_used (output, params->variables.slot, params->variables.for_unmatched);
  }
  mr_map_variables_need (&params->variables);
  for (guint i = 0; i < params->lookups->len; i++)
    need_lookup (params, params->lookups->pdata[i]);
}

static gboolean
map_open (MrStep *step, GError **error)
{
  const MapParams *params = mr_step_params (step);

  for (guint i = 0; i < params->lookups->len; i++)
    if (!mr_lookup_open (step, params->lookups->pdata[i], error))
      return FALSE;
  return TRUE;
}

static void
map_close (MrStep *step)
{
  const MapParams *params = mr_step_params (step);

  for (guint i = 0; i < params->lookups->len; i++)
    mr_lookup_close (params->lookups->pdata[i]);
  mr_map_variables_reset (&params->variables);
}

/* One batch or piece on its way to the outputs. */
typedef struct {
  const MrStep *step;
  const MapParams *params;
  MrFrame *frame;
  const MrJoined *joined;
  MrBatch *batches; /* for each output */
} Work;

/* Gives an output those of `offered` that are not bad yet, and takes those that it wants out of `*left`. */
static void
fill_output (const Work *work, guint number, MrRows offered, MrRows *left)
{
  MrFrame *frame = work->frame;
  MrRows rows = mr_faults_spare (frame->faults, 0, offered, frame->arena);

  if (rows.count == 0)
    return;
  work->batches[number] = mr_map_output_fill (work->step, work->params->outputs->pdata[number], frame,
                                              &work->joined->batch, rows);
  rows = work->batches[number].rows;
  *left = rows.count == work->joined->batch.rows.count ? mr_rows_all (0)
                                                       : mr_rows_except (*left, rows, frame->arena);
}

/* Fills the outputs of one kind. */
static void
fill_outputs (const Work *work, int catches, MrRows offered, MrRows *left)
{
  const GPtrArray *outputs = work->params->outputs;

  for (guint i = 0; i < outputs->len && offered.count; i++)
    if (((const MrMapOutput *) outputs->pdata[i])->catches == catches)
      fill_output (work, i, offered, left);
}

static void
fill_variables (const MrMapVariables *variables, MrFrame *frame, const MrJoined *joined)
{
  MrColumn *columns = mr_arena_array0 (frame->arena, MrColumn, variables->all->len);

  joined->slots[variables->slot] = columns;
  mr_map_variables_fill (variables, frame, joined->matched,
                         mr_rows_union (joined->matched, joined->unmatched, frame->arena), columns);
}

/* Gives the bad rows to the outputs that catch them. Those that none takes stay bad. */
static void
fill_failed (const Work *work)
{
  MrFrame *frame = work->frame;
  MrFaults failed = *frame->faults;
  MrColumn *reasons = mr_arena_array (frame->arena, MrColumn, 1);
  guint32 *rows = mr_arena_array (frame->arena, guint32, failed.count);

  mr_faults_settle (&failed);
  *frame->faults = (MrFaults){ 0 };
  *reasons = mr_column_new (MR_TYPE_STRING, frame->length, frame->arena);
  for (guint32 i = 0; i < failed.count; i++)
    reasons->texts[rows[i] = failed.items[i].row] =
        mr_text_copy (mr_text_of (failed.items[i].reason), frame->arena);
  work->joined->slots[work->params->variables.slot] = reasons;

  MrRows left = { rows, failed.count };
  fill_outputs (work, MR_CATCH_FAILED, left, &left);
  left = mr_faults_spare (frame->faults, 0, left, frame->arena);
  for (guint32 i = 0, k = 0; k < left.count; i++)
    if (failed.items[i].row == mr_rows_at (left, k)) {
      mr_faults_add (frame->faults, frame->arena, failed.items[i]);
      k++;
    }
}

static void
drop_faulty (const Work *work)
{
  for (guint i = 0; i < work->params->outputs->len; i++)
    work->batches[i].rows =
        mr_faults_spare (work->frame->faults, 0, work->batches[i].rows, work->frame->arena);
}

static void
map_joined (MrStep *step, MrTask *task, const MrJoined *joined)
{
  const MapParams *params = mr_step_params (step);
  MrFrame *frame = mr_task_frame (task);
  const Work work = { step, params, frame, joined,
                      mr_arena_array0 (frame->arena, MrBatch, params->outputs->len) };
  MrRows unfiltered = joined->matched;

  frame->slots = joined->slots;
  if (params->variables.all->len)
    fill_variables (&params->variables, frame, joined);
  fill_outputs (&work, MR_UNSET, joined->matched, &unfiltered);

  MrRows both = mr_rows_union (unfiltered, joined->unmatched, frame->arena), left = both;
  fill_outputs (&work, MR_CATCH_UNMATCHED, joined->unmatched, &left);
  fill_outputs (&work, MR_CATCH_UNFILTERED, unfiltered, &left);
  fill_outputs (&work, MR_CATCH_BOTH, both, &left);
  left = mr_faults_spare (frame->faults, 0, left, frame->arena);
  mr_task_filter (task, mr_rows_union (left, joined->dropped, frame->arena));
  drop_faulty (&work);
  if (params->catches_failed && frame->faults->count) {
    fill_failed (&work);
    drop_faulty (&work);
  }
  mr_map_outputs_emit (step, task, params->outputs, &joined->batch, work.batches);
}

static void
map_push (MrStep *step, MrTask *task, const MrBatch *input)
{
  mr_join (step, task, ((const MapParams *) mr_step_params (step))->lookups, input, map_joined);
}

/* `variables` marks those that the value is known to read, which are followed in their turn. */
static void
trace_value (const MapParams *params, const MrComputed *value, gboolean *variables, MrReads *reads)
{
  guint count = params->variables.all->len;
  g_autofree gboolean *used = g_new0 (gboolean, count + 1);

  g_string_append_printf (reads->code, " %s", value->source ? value->source : value->declared.name);
  reads->is_computed |= value->source && !g_regex_match_simple ("^\\s*[\\w.]+\\s*$", value->source, 0, 0);
  mr_expr_mark_used (value->expr, 0, reads->input);
  for (guint i = 0; i < params->lookups->len; i++) {
    const MrLookup *lookup = params->lookups->pdata[i];
    guint width = mr_step_input (lookup->inlet)->count;
    g_autofree gboolean *columns = g_new0 (gboolean, width + 1);

    mr_expr_mark_used (value->expr, lookup->slot, columns);
    for (guint k = 0; k < width; k++)
      reads->lookup = columns[k] ? mr_step_row_name (lookup->inlet) : reads->lookup;
  }
  if (variables)
    mr_expr_mark_used (value->expr, params->variables.slot, used);
  for (guint i = 0; variables && i < count; i++)
    if (used[i] && !variables[i]) {
      variables[i] = TRUE;
      trace_value (params, params->variables.all->pdata[i], variables, reads);
    }
}

static void
map_trace (const MrStep *step, guint port, guint column, MrReads *reads)
{
  const MapParams *params = mr_step_params (step);
  g_autofree gboolean *variables = g_new0 (gboolean, params->variables.all->len + 1);

  for (guint i = 0; i < params->outputs->len; i++) {
    const MrMapOutput *output = params->outputs->pdata[i];
    guint own = 0;

    while (own < output->columns->len && output->places[own] != column)
      own++;
    if (output->port == port && own == output->columns->len)
      reads->input[column] = TRUE;
    else if (output->port == port)
      trace_value (params, output->columns->pdata[own], output->catches == MR_CATCH_FAILED ? NULL : variables,
                   reads);
  }
}

const MrComponent mr_map = {
  .name = "map",
  .summary = "Look rows up, compute columns, and send rows to one or more filtered outputs.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (MapParams),
  .params = MR_PARAMS ({ .name = "lookup",
                         MR_ELEMENTS (MapParams, lookups, MrLookup, mr_lookup_params),
                         .early = TRUE,
                         .main = TRUE,
                         .doc = "Rows to join to the input by key. They are read first." },
                       { .name = "variable",
                         MR_ELEMENTS (MapParams, variables.all, MrMapVariable, mr_map_variable_params),
                         .early = TRUE,
                         .main = TRUE,
                         .doc = "A value computed once for each row, known by its name or as Var.NAME." },
                       { .name = "output",
                         MR_ELEMENTS (MapParams, outputs, MrMapOutput, mr_map_output_params),
                         .required = TRUE,
                         .early = TRUE,
                         .doc = "An output. A row goes to each one whose filter it passes." }),
  .bind = map_bind,
  .need = map_need,
  .on_demand = mr_lookup_is_on_demand,
  .open = map_open,
  .collected = mr_lookup_collected,
  .close = map_close,
  .exchange = &mr_lookup_exchange,
  .trace = map_trace,
};
