#include "components/groups/summary.h"

typedef struct {
  gboolean is_key;
  guint number; /* of the key's part, or of the measure */
} Source;

const MrParam mr_group_plan_params[] = {
  { .name = "if-empty",
    MR_CHOICE (MrGroupPlan, none_if_empty, MR_CHOICES ("row", "nothing")),
    .fallback = "row",
    .doc = "What it gives if the key has no columns and no row comes." },
  { MR_INCLUDE (MrGroupPlan, order, mr_order_params) },
  { .name = NULL },
};

const MrParam mr_summary_params[] = {
  { .name = "by",
    MR_TEXT (MrSummary, by),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "The columns whose values make a group, with commas between them. Without any, all rows are one "
           "group." },
  { MR_INCLUDE (MrSummary, plan, mr_group_plan_params) },
  { .name = NULL },
};

void
mr_summary_begin (MrStep *step, MrKeys *keys)
{
  MrSummary *summary = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  const GDestroyNotify array_unref = (GDestroyNotify) g_array_unref;

  summary->plan.keys = mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);
  summary->plan.first_value = input->count;
  summary->plan.folds = mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (MrFold)), array_unref);
  summary->plan.layout.blob_offsets =
      mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (gsize)), array_unref);
  summary->measures = mr_step_own (step, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  summary->sources = mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (Source)), array_unref);
  summary->output = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  summary->rows = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  summary->needed = mr_step_own (step, g_new0 (gboolean, input->count + 1), g_free);
  for (guint i = 0; i < input->count; i++)
    mr_schema_add (summary->rows, mr_field_ref (input->fields[i]));
}

/* A column that `by` lists twice is given once. Members of two groups may only seem to be one column. */
static gboolean
add_listed_key (MrStep *step, guint part, GError **error)
{
  const MrSummary *summary = mr_step_params (step);
  const MrKeys *keys = summary->plan.keys;
  const MrField *field = mr_keys_field (keys, part);
  gboolean may_repeat = mr_schema_find (summary->output, field->name) >= 0;

  for (guint earlier = 0; may_repeat && earlier < part; earlier++)
    if (strcmp (mr_keys_field (keys, earlier)->name, field->name) == 0)
      return (mr_keys_column (keys, earlier) == mr_keys_column (keys, part)
              && field == mr_step_input (step)->fields[mr_keys_column (keys, part)])
             || mr_fail (error, MR_ERROR_INVALID,
                         "by: two columns would be named \"%s\". Rename one in a map first.", field->name);
  mr_summary_add_key (step, part);
  return TRUE;
}

gboolean
mr_summary_begin_by (MrStep *step, GError **error)
{
  const MrSummary *summary = mr_step_params (step);
  MrKeys *keys =
      summary->by ? mr_keys_parse (summary->by, mr_step_input (step), FALSE, 0, error) : mr_keys_new ();

  if (!keys) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  mr_summary_begin (step, keys);
  for (guint i = 0; i < mr_keys_count (keys); i++)
    if (!add_listed_key (step, i, error))
      return FALSE;
  return TRUE;
}

void
mr_summary_add_key (MrStep *step, guint part)
{
  MrSummary *summary = mr_step_params (step);

  mr_schema_add (summary->output, mr_field_ref (mr_keys_field (summary->plan.keys, part)));
  g_array_append_val (summary->sources, ((Source){ TRUE, part }));
  summary->needed[mr_keys_column (summary->plan.keys, part)] = TRUE;
}

static void
add_fold (MrSummary *summary, MrFold *fold, const char *name)
{
  mr_schema_add (summary->rows, mr_field_new (name, fold->type));
  mr_fold_place (fold, &summary->plan.layout);
  g_array_append_val (summary->plan.folds, *fold);
}

gboolean
mr_summary_add_measure (MrStep *step, MrMeasure *measure, GError **error)
{
  MrSummary *summary = mr_step_params (step);
  const char *name = measure->declared.name;
  MrField *field = NULL;

  if (mr_schema_find (summary->output, name) >= 0)
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "the name is used twice");
  else
    field = mr_measure_bind (measure, step, error);
  if (!field) {
    g_prefix_error (error, "%s: ", name);
    return mr_step_blame (step, measure->node);
  }
  mr_schema_add (summary->output, field);
  g_array_append_val (summary->sources, ((Source){ FALSE, summary->measures->len }));
  add_fold (summary, &measure->fold, name);
  g_ptr_array_add (summary->measures, measure);
  if (measure->of && !measure->value)
    summary->needed[mr_keys_column (measure->of, 0)] = TRUE;
  return TRUE;
}

void
mr_summary_need (MrStep *step)
{
  const MrSummary *summary = mr_step_params (step);

  for (guint i = 0; i < summary->plan.first_value; i++)
    if (summary->needed[i])
      mr_step_need (step, i);
}

static const MrPacker *
own_packer (MrStep *step, const MrSchema *schema, const gboolean *needed)
{
  return mr_step_own (step, mr_packer_new (schema, needed), (GDestroyNotify) mr_packer_free);
}

gboolean
mr_summary_has_distinct (const MrSummary *summary, gboolean in_order)
{
  for (guint i = 0; i < summary->measures->len; i++) {
    const MrMeasure *measure = mr_summary_measure (summary, i);

    if (measure->distinct && !(in_order && measure->fold.kind == MR_FOLD_COUNT))
      return TRUE;
  }
  return FALSE;
}

/* A row travels with what its measures compute, and its group remembers the number of its first. */
static void
bind_travel (MrStep *step, MrSummary *summary)
{
  g_autoptr (MrSchema) schema = mr_schema_new ();
  g_autofree gboolean *packed = g_new0 (gboolean, summary->rows->count + 1);

  for (guint i = 0; i < summary->rows->count; i++) {
    const MrExpr *value = i < summary->plan.first_value
                              ? NULL
                              : mr_summary_measure (summary, i - summary->plan.first_value)->value;

    mr_schema_add (schema, value ? mr_expr_field (value, "value") : mr_field_ref (summary->rows->fields[i]));
    packed[i] = i < summary->plan.first_value ? summary->needed[i] : value != NULL;
  }
  packed[schema->count] = summary->route != NULL;
  mr_schema_add (schema, mr_field_new ("route", MR_TYPE_LONG));
  summary->travel_packer = own_packer (step, schema, packed);
  add_fold (summary, &(MrFold){ MR_FOLD_FIRST, MR_TYPE_LONG, .name = "first row" }, "first row");
}

gboolean
mr_summary_end (MrStep *step, GError **error)
{
  MrSummary *summary = mr_step_params (step);
  MrGroupPlan *plan = &summary->plan;

  if (mr_step_is_in_task (step))
    bind_travel (step, summary);

  g_autofree gboolean *packed = g_new0 (gboolean, summary->rows->count);
  for (guint i = 0; i < mr_keys_count (plan->keys); i++)
    packed[mr_keys_column (plan->keys, i)] = TRUE;
  plan->head_packer = own_packer (step, summary->rows, packed);
  for (guint i = plan->first_value; i < summary->rows->count; i++)
    packed[i] = TRUE;
  plan->row_packer = own_packer (step, summary->rows, packed);

  mr_summary_add_stages (mr_step_inlet (step));
  mr_step_set_schema (step, 0, summary->output);
  return mr_order_plan_bind (&plan->order, step, plan->keys, error);
}

gboolean
mr_summary_open (MrStep *step, GError **error)
{
  const MrSummary *summary = mr_step_params (step);
  MrSummaryState *state = mr_step_state (step);
  MrWorkspace *workspace = mr_step_workspace (mr_step_inlet (step));
  gsize memory = workspace->memory;

  if (mr_summary_has_distinct (summary, FALSE)) {
    memory /= 2;
    state->repeats = mr_sieve_new (workspace, memory / 2, memory / 2, error);
    if (!state->repeats)
      return FALSE;
  }
  state->grouping = mr_grouping_new (&summary->plan, workspace, memory, error);
  return state->grouping != NULL;
}

gboolean
mr_summary_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  MrSummaryState *state = mr_step_state (step);
  MrGroupRun *run = mr_arena_array (mr_task_arena (task), MrGroupRun, 1);

  if (!mr_grouping_read (state->grouping, most, mr_task_arena (task), run, error))
    return FALSE;
  *mr_task_slot (task) = run;
  *origin = (MrOrigin){ .first = state->n_given + 1, .count = run->count };
  state->n_given += run->count;
  return TRUE;
}

void
mr_summary_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const MrSummary *summary = mr_step_params (step);
  const MrSummaryState *state = mr_step_state (step);
  const MrGroupPlan *plan = &summary->plan;
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  const MrGroups groups = mr_grouping_open (state->grouping, *mr_task_slot (task), arena);
  const MrColumn *heads = mr_unpack (plan->head_packer, groups.heads, groups.count, arena);
  MrColumn *columns = mr_arena_array (arena, MrColumn, summary->sources->len);

  for (guint i = 0; i < summary->sources->len; i++) {
    Source source = g_array_index (summary->sources, Source, i);

    columns[i] =
        source.is_key
            ? mr_keys_values (plan->keys, source.number, heads, mr_rows_all (groups.count), arena)
            : mr_measure_result (mr_summary_measure (summary, source.number), &groups, arena, faults);
  }
  /* A bad row has no columns to show, so its reason says which group it is. */
  for (guint32 i = 0; mr_keys_count (plan->keys) && i < faults->count; i++)
    faults->items[i].reason = mr_arena_printf (arena, "%s, for %s", faults->items[i].reason,
                                               mr_keys_show (plan->keys, heads, faults->items[i].row, arena));
  mr_task_emit (task, 0,
                (MrBatch){ columns, groups.count, .rows = mr_faults_spare (faults, 0, batch->rows, arena) });
}

void
mr_summary_close (MrStep *step)
{
  MrSummaryState *state = mr_step_state (step);

  g_clear_pointer (&state->grouping, mr_grouping_free);
  g_clear_pointer (&state->repeats, mr_sieve_free);
}
