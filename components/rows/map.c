/* Joins lookups, computes variables, then gives each row to every output whose filter it passes. A row is all
 * or nothing: if any expression fails for it, it reaches no output but those that catch failed rows. */
#include "components/rows/computed.h"
#include "components/rows/join.h"

enum { CATCH_UNFILTERED, CATCH_UNMATCHED, CATCH_FAILED };

typedef struct {
  const MrNode *node;
  char *name, *filter_source;
  int catches;
  GPtrArray *columns; /* of MrComputed; with none, the input row is passed on */

  const MrExpr *filter;
} Output;

typedef struct {
  GPtrArray *lookups, *variables, *outputs;

  guint last_slot;         /* of the variables; or of the error, for outputs that catch failed rows */
  gboolean *for_unmatched; /* the variables that outputs of unmatched rows read */
  gboolean catches_failed;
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
bind_lookups (MrStep *step, MrScope *scope, MrScope *failed_scope, GError **error)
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
  g_autoptr (MrScope) scope = mr_step_scope (step), failed_scope = mr_step_scope (step);
  MrSchema *variables = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  MrSchema *failure = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);

  if (!bind_lookups (step, scope, failed_scope, error))
    return FALSE;
  mr_schema_add (failure, mr_field_new ("reason", MR_TYPE_STRING));
  mr_scope_add_fallback (failed_scope);
  mr_scope_add_row (failed_scope, "Error", failure);
  params->last_slot = mr_scope_add_row (scope, "Var", variables);
  if (!mr_computed_bind_all (step, scope, params->variables, variables, error))
    return FALSE;

  for (guint port = 0; port < params->outputs->len; port++) {
    Output *output = params->outputs->pdata[port];

    if (output->catches == CATCH_UNMATCHED && !has_inner_lookup (params)) {
      mr_fail (error, MR_ERROR_INVALID, "no row can be unmatched unless a <lookup> has join=\"inner\"");
      return mr_step_blame (step, output->node);
    }
    if (!bind_output (step, output->catches == CATCH_FAILED ? failed_scope : scope, output, error))
      return FALSE;
    if (output->catches == CATCH_FAILED) {
      params->catches_failed = TRUE;
      mr_step_catch_bad_rows (step, port);
    }
  }
  return TRUE;
}

static void
mark_output (const Output *output, guint slot, gboolean *used)
{
  if (output->filter)
    mr_expr_mark_used (output->filter, slot, used);
  for (guint i = 0; i < output->columns->len; i++)
    mr_expr_mark_used (((const MrComputed *) output->columns->pdata[i])->expr, slot, used);
}

static void
need_lookup (const MapParams *params, MrLookup *lookup)
{
  g_autofree gboolean *used = g_new0 (gboolean, mr_step_input (lookup->inlet)->count + 1);

  lookup->shows_misses = !lookup->is_inner;
  for (guint port = 0; port < params->outputs->len; port++) {
    const Output *output = params->outputs->pdata[port];

    mark_output (output, lookup->slot, used);
    lookup->shows_misses |= output->catches >= CATCH_UNMATCHED && (output->filter || output->columns->len);
  }
  for (guint i = 0; i < params->variables->len; i++)
    mr_expr_mark_used (((const MrComputed *) params->variables->pdata[i])->expr, lookup->slot, used);
  for (guint i = 0; i < params->lookups->len; i++) {
    const MrLookup *other = params->lookups->pdata[i];

    if (other->pair_filter)
      mr_expr_mark_used (other->pair_filter, lookup->slot, used);
    for (guint part = 0; part < other->keys->len; part++)
      mr_expr_mark_used (((const MrLookupKey *) other->keys->pdata[part])->value, lookup->slot, used);
  }
  mr_lookup_need (lookup, used);
}

static void
map_need (MrStep *step)
{
  MapParams *params = mr_step_params (step);

  params->for_unmatched = mr_step_own (step, g_new0 (gboolean, params->variables->len + 1), g_free);
  for (guint port = 0; port < params->outputs->len; port++) {
    const Output *output = params->outputs->pdata[port];

    if (output->columns->len == 0)
      mr_step_need_for (step, port);
    if (output->catches == CATCH_UNMATCHED)
      mark_output (output, params->last_slot, params->for_unmatched);
  }
  for (guint i = params->variables->len; i-- > 0;)
    if (params->for_unmatched[i])
      mr_expr_mark_used (((const MrComputed *) params->variables->pdata[i])->expr, params->last_slot,
                         params->for_unmatched);
  for (guint i = 0; i < params->lookups->len; i++)
    need_lookup (params, params->lookups->pdata[i]);
}

static gboolean
map_open (MrStep *step, GError **error)
{
  const MapParams *params = mr_step_params (step);

  for (guint i = 0; i < params->lookups->len; i++)
    if (!mr_lookup_open (params->lookups->pdata[i], error))
      return FALSE;
  return TRUE;
}

static void
map_close (MrStep *step)
{
  const MapParams *params = mr_step_params (step);

  for (guint i = 0; i < params->lookups->len; i++)
    mr_lookup_close (params->lookups->pdata[i]);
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

  for (guint port = 0; port < outputs->len && rows.count; port++) {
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

/* Gives the rows for which all could be computed. `wanted` is NULL, or says which variables to compute. */
static MrRows
fill_variables (const MapParams *params, const gboolean *wanted, MrFrame *frame, const MrJoined *joined,
                MrRows rows)
{
  MrColumn *variables = mr_arena_array0 (frame->arena, MrColumn, params->variables->len);

  joined->slots[params->last_slot] = variables;
  for (guint i = 0; i < params->variables->len; i++)
    if (!wanted || wanted[i])
      rows = mr_compute (&(GPtrArray){ params->variables->pdata + i, 1 }, frame, rows, variables + i);
  return rows;
}

/* Gives the bad rows to the outputs that catch them. Those that none takes stay bad. */
static void
fill_failed (const MapParams *params, MrFrame *frame, const MrJoined *joined, MrBatch *batches)
{
  MrFaults failed = *frame->faults;
  MrColumn *reasons = mr_arena_array (frame->arena, MrColumn, 1);
  guint32 *rows = mr_arena_array (frame->arena, guint32, failed.count);

  mr_faults_settle (&failed);
  *frame->faults = (MrFaults){ 0 };
  *reasons = mr_column_new (MR_TYPE_STRING, frame->length, frame->arena);
  for (guint32 i = 0; i < failed.count; i++)
    reasons->texts[rows[i] = failed.items[i].row] =
        mr_text_copy (mr_text_of (failed.items[i].reason), frame->arena);
  joined->slots[params->last_slot] = reasons;

  MrRows left = fill_outputs (params->outputs, CATCH_FAILED, frame, &joined->batch,
                              (MrRows){ rows, failed.count }, batches);
  for (guint32 i = 0, k = 0; k < left.count; i++)
    if (failed.items[i].row == mr_rows_at (left, k)) {
      mr_faults_add (frame->faults, frame->arena, failed.items[i]);
      k++;
    }
}

static void
drop_faulty (const MapParams *params, const MrFrame *frame, MrBatch *batches)
{
  for (guint port = 0; port < params->outputs->len; port++)
    batches[port].rows = mr_faults_spare (frame->faults, 0, batches[port].rows, frame->arena);
}

static void
map_joined (MrStep *step, MrTask *task, const MrJoined *joined)
{
  const MapParams *params = mr_step_params (step);
  MrFrame *frame = mr_task_frame (task);
  MrBatch *batches = mr_arena_array0 (frame->arena, MrBatch, params->outputs->len);

  frame->slots = joined->slots;

  MrRows left = fill_variables (params, NULL, frame, joined, joined->matched);
  left = fill_outputs (params->outputs, MR_UNSET, frame, &joined->batch, left, batches);
  left = fill_outputs (params->outputs, CATCH_UNFILTERED, frame, &joined->batch, left, batches);

  MrRows missed = fill_variables (params, params->for_unmatched, frame, joined, joined->unmatched);
  missed = fill_outputs (params->outputs, CATCH_UNMATCHED, frame, &joined->batch, missed, batches);
  mr_task_filter (task, mr_rows_union (left, missed, frame->arena));
  drop_faulty (params, frame, batches);
  if (params->catches_failed && frame->faults->count) {
    fill_failed (params, frame, joined, batches);
    drop_faulty (params, frame, batches);
  }
  for (guint port = 0; port < params->outputs->len; port++)
    mr_task_emit (task, port, batches[port]);
}

static void
map_push (MrStep *step, MrTask *task, const MrBatch *input)
{
  mr_join (step, task, ((const MapParams *) mr_step_params (step))->lookups, input, map_joined);
}

static const MrParam variable_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .required = TRUE,
    .doc = "An expression over the input row, the lookups and the variables before this one." },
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
    MR_CHOICE (Output, catches, MR_CHOICES ("unfiltered", "unmatched", "failed")),
    .doc = "Makes it an output for the rows that no ordinary one took, that an inner lookup had no match "
           "for, or for which an expression failed. The last also has Error.reason." },
  { .name = "column",
    MR_ELEMENTS (Output, columns, MrComputed, column_params),
    .doc = "A column of the output. Without any, the input row is passed on." },
  { .name = NULL },
};

const MrComponent mr_map = {
  .name = "map",
  .summary = "Look rows up, compute columns, and send rows to one or more filtered outputs.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (MapParams),
  .params = MR_PARAMS ({ .name = "lookup",
                         MR_ELEMENTS (MapParams, lookups, MrLookup, mr_lookup_params),
                         .early = TRUE,
                         .doc = "Rows to join to the input by key. They are read first." },
                       { .name = "variable",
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
  .open = map_open,
  .collected = mr_lookup_collected,
  .push = map_push,
  .close = map_close,
};
