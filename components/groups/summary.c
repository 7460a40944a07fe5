/* A batch is prepared in parallel. Sifting, numbering and folding are an ordered stage each, so three batches
 * can be in them at once. What they leave is deferred in parallel.
 *
 * Folds skip nulls, so a value is kept from a measure by making it null there. That is how a pivot routes
 * rows, and how repeats are left out. A value whose first time the sieve cannot tell yet is made null too,
 * and comes back at the end as a row of its own, which has only the key and that value. */
#include "components/groups/summary.h"

enum { LATE_ROWS = 1024 };

typedef struct {
  gboolean is_key;
  guint number; /* of the key's part, or of the measure */
} Source;

/* The values of one measure that may be repeats. */
typedef struct {
  MrColumn values; /* before any were made null */
  MrRows rows;     /* once sifted, those that are still unsure */
  MrText *keys;    /* for each of `rows` in turn */
} Candidates;

typedef struct {
  MrColumn *columns;
  MrGroupRows rows;
  Candidates *candidates; /* for each measure */
} Work;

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

  for (guint earlier = 0; earlier < part; earlier++)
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
  mr_schema_add (summary->rows, mr_field_new (name, measure->fold.type));
  mr_fold_place (&measure->fold, &summary->plan.layout);
  g_array_append_val (summary->plan.folds, measure->fold);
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

static const MrMeasure *
measure_at (const MrSummary *summary, guint i)
{
  return summary->measures->pdata[i];
}

/* Gives a column nulls of its own, so that more can be added. */
static guint8 *
own_nulls (MrColumn *column, guint32 count, MrArena *arena)
{
  const guint8 *shared = column->nulls;

  column->nulls = mr_arena_alloc0 (arena, count);
  return shared ? memcpy (column->nulls, shared, count) : column->nulls;
}

static Candidates
find_candidates (const MrSummary *summary, guint32 measure, const Work *work, const MrColumn *input,
                 MrArena *arena)
{
  MrColumn values = work->columns[summary->plan.first_value + measure];
  MrRows rows = mr_column_present (&values, mr_rows_all (work->rows.count), arena);
  MrText *keys = mr_keys_encode (measure_at (summary, measure)->of, input, rows, arena);
  gsize prefix = summary->measures->len > G_MAXUINT8 ? sizeof measure : 1;

  MR_EACH_ROW (row, rows) {
    gsize size = prefix + work->rows.keys[row].size + keys[row_i].size;
    char *start = mr_arena_bytes (arena, size);

    mr_store_64 (start, measure);
    mr_copy_over (mr_copy_over (start + prefix, work->rows.keys[row]), keys[row_i]);
    keys[row_i] = (MrText){ start, size };
  }
  return (Candidates){ values, rows, .keys = keys };
}

/* The needed columns with only the batch's rows, and room for the measures' values. */
static MrColumn *
gather_columns (const MrSummary *summary, const MrBatch *batch, MrArena *arena)
{
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, summary->rows->count);
  gboolean whole = !batch->rows.index || batch->rows.count == batch->length;

  for (guint i = 0; i < summary->plan.first_value; i++)
    if (summary->needed[i])
      columns[i] = whole ? batch->columns[i]
                         : mr_column_take (&batch->columns[i], batch->rows.index, batch->rows.count, arena);
  return columns;
}

/* A column for each measure that has an expression, with only the rows for which all could be evaluated. */
static const MrColumn *
evaluate_measures (const MrSummary *summary, MrTask *task, MrRows *rows)
{
  MrArena *arena = mr_task_arena (task);
  MrColumn *computed = mr_arena_array0 (arena, MrColumn, summary->measures->len);

  for (guint i = 0; i < summary->measures->len; i++)
    if (measure_at (summary, i)->value)
      computed[i] = mr_expr_eval (measure_at (summary, i)->value, mr_task_frame (task), rows);
  for (guint i = 0; i < summary->measures->len && rows->index; i++)
    computed[i] = mr_column_take (&computed[i], rows->index, rows->count, arena);
  return computed;
}

static void
prepare (MrStep *inlet, MrTask *task, const MrBatch *input)
{
  const MrSummary *summary = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  MrBatch batch = *input;
  const MrColumn *computed = evaluate_measures (summary, task, &batch.rows);
  const guint32 count = batch.rows.count;
  const guint32 *routes = summary->route ? summary->route (inlet, task, batch.columns, batch.rows) : NULL;
  Work *work = mr_arena_array0 (arena, Work, 1);

  *mr_task_slot (task) = work;
  work->candidates = mr_arena_array0 (arena, Candidates, summary->measures->len);
  if (count == 0)
    return;
  work->columns = gather_columns (summary, &batch, arena);
  work->rows = (MrGroupRows){ work->columns,
                              mr_keys_encode (summary->plan.keys, work->columns, mr_rows_all (count), arena),
                              .count = count };
  for (guint i = 0; i < summary->measures->len; i++) {
    const MrMeasure *measure = measure_at (summary, i);
    MrColumn *values = &work->columns[summary->plan.first_value + i];

    /* A pivot's measures all have the same values. */
    *values = routes && i
                  ? values[-1]
                  : mr_measure_values (measure, measure->value ? &computed[i] : work->columns, count, arena);
  }
  for (guint i = 0; i < summary->measures->len; i++) {
    guint8 *nulls = routes ? own_nulls (&work->columns[summary->plan.first_value + i], count, arena) : NULL;

    for (guint32 row = 0; nulls && row < count; row++)
      nulls[row] |= routes[row] != i;
    if (measure_at (summary, i)->distinct)
      work->candidates[i] = find_candidates (
          summary, i, work, measure_at (summary, i)->value ? &computed[i] : work->columns, arena);
  }
}

/* Makes every value null but those that are known to come for the first time. */
static void
sift_values (MrSieve *repeats, Candidates *candidates, MrColumn *values, guint32 count, MrArena *arena)
{
  const MrRows rows = candidates->rows;
  guint32 *numbers = mr_arena_array (arena, guint32, rows.count),
          *unsure = mr_arena_array (arena, guint32, rows.count);
  guint32 next = mr_sieve_count (repeats), n_unsure = 0;
  guint8 *nulls = own_nulls (values, count, arena);

  mr_sieve_number (repeats, candidates->keys, rows.count, numbers);
  MR_EACH_ROW (row, rows) {
    nulls[row] = numbers[row_i] != next;
    next += !nulls[row];
    unsure[n_unsure] = row;
    candidates->keys[n_unsure] = candidates->keys[row_i];
    n_unsure += numbers[row_i] == MR_NO_ROW;
  }
  candidates->rows = (MrRows){ unsure, n_unsure };
}

static void
sift (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummary *summary = mr_step_params (inlet);
  MrSummaryState *state = mr_step_state (inlet);
  Work *work = *mr_task_slot (task);

  for (guint i = 0; i < summary->measures->len; i++)
    if (work->candidates[i].rows.count)
      sift_values (state->repeats, &work->candidates[i], &work->columns[summary->plan.first_value + i],
                   work->rows.count, mr_task_arena (task));
  state->n_rows += work->rows.count;
}

static void
number (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummaryState *state = mr_step_state (inlet);
  Work *work = *mr_task_slot (task);

  if (work->rows.count)
    mr_grouping_number (state->grouping, &work->rows, mr_task_arena (task));
}

static void
fold (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummaryState *state = mr_step_state (inlet);
  const Work *work = *mr_task_slot (task);
  GError *error = NULL;

  if (!mr_grouping_fold (state->grouping, &work->rows, mr_task_arena (task), &error))
    mr_task_fail_with (task, error);
}

static gboolean
defer_unsure (const MrStep *inlet, const Work *work, guint measure, guint64 first, MrArena *arena,
              GError **error)
{
  const MrSummary *summary = mr_step_params (inlet);
  const MrSummaryState *state = mr_step_state (inlet);
  const Candidates *unsure = &work->candidates[measure];
  const guint first_value = summary->plan.first_value;
  MrColumn *columns = mr_arena_array (arena, MrColumn, summary->rows->count);
  guint8 *all_null = memset (mr_arena_alloc (arena, work->rows.count), TRUE, work->rows.count);

  memcpy (columns, work->columns, summary->rows->count * sizeof *columns);
  for (guint i = first_value; i < summary->rows->count; i++)
    columns[i].nulls = all_null;
  columns[first_value + measure] = unsure->values;

  const MrText *packed = mr_pack (summary->plan.row_packer, columns, unsure->rows, arena);
  MrRecord *records = mr_arena_array (arena, MrRecord, unsure->rows.count);
  MR_EACH_ROW (row, unsure->rows)
    records[row_i] = (MrRecord){ unsure->keys[row_i], first + row, packed[row_i] };
  return mr_sieve_defer (state->repeats, records, unsure->rows.count, error);
}

static void
defer (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummary *summary = mr_step_params (inlet);
  const MrSummaryState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);
  Work *work = *mr_task_slot (task);
  const guint64 first = mr_task_rows_before (task);
  guint64 *sequences = mr_arena_array (arena, guint64, work->rows.left.count ? work->rows.count : 0);
  GError *error = NULL;

  MR_EACH_ROW (row, work->rows.left)
    sequences[row] = first + row;
  work->rows.sequences = sequences;

  gboolean ok = mr_grouping_defer (state->grouping, &work->rows, arena, &error);
  for (guint i = 0; ok && i < summary->measures->len; i++)
    ok = work->candidates[i].rows.count == 0 || defer_unsure (inlet, work, i, first, arena, &error);
  if (!ok)
    mr_task_fail_with (task, error);
}

static const MrPacker *
own_packer (MrStep *step, const MrSchema *schema, const gboolean *needed)
{
  return mr_step_own (step, mr_packer_new (schema, needed), (GDestroyNotify) mr_packer_free);
}

/* Whether a measure leaves out repeats; with `in_order`, one whose result depends on the order of the rest.
 */
static gboolean
has_distinct (const MrSummary *summary, gboolean in_order)
{
  for (guint i = 0; i < summary->measures->len; i++)
    if (measure_at (summary, i)->distinct
        && !(in_order && measure_at (summary, i)->fold.kind == MR_FOLD_COUNT))
      return TRUE;
  return FALSE;
}

gboolean
mr_summary_end (MrStep *step, GError **error)
{
  MrSummary *summary = mr_step_params (step);
  MrGroupPlan *plan = &summary->plan;
  g_autofree gboolean *packed = g_new0 (gboolean, summary->rows->count);

  for (guint i = 0; i < mr_keys_count (plan->keys); i++)
    packed[mr_keys_column (plan->keys, i)] = TRUE;
  plan->head_packer = own_packer (step, summary->rows, packed);
  for (guint i = plan->first_value; i < summary->rows->count; i++)
    packed[i] = TRUE;
  plan->row_packer = own_packer (step, summary->rows, packed);

  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, prepare);
  if (has_distinct (summary, FALSE))
    mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, sift);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, number);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, fold);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, defer);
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

  if (has_distinct (summary, FALSE)) {
    memory /= 2;
    state->repeats = mr_sieve_new (workspace, memory / 2, memory / 2, error);
    if (!state->repeats)
      return FALSE;
  }
  state->grouping = mr_grouping_new (&summary->plan, workspace, memory, error);
  return state->grouping != NULL;
}

/* The values that turn out to have come for the first time, as rows that follow all of the input. */
static gboolean
add_late_rows (const MrSummary *summary, MrSummaryState *state, MrSifted sifted, MrArena *arena,
               GError **error)
{
  MrText *packed = mr_arena_array (arena, MrText, sifted.count);
  guint64 *sequences = mr_arena_array (arena, guint64, sifted.count);
  guint32 count = 0;

  for (guint32 i = 0; i < sifted.count; i++) {
    packed[count] = sifted.records[i].payload;
    sequences[count] = state->n_rows + sifted.records[i].sequence;
    count += sifted.firsts[i];
  }

  const MrColumn *columns = mr_unpack (summary->plan.row_packer, packed, count, arena);
  MrGroupRows rows = { columns, mr_keys_encode (summary->plan.keys, columns, mr_rows_all (count), arena),
                       sequences, .count = count };
  mr_grouping_number (state->grouping, &rows, arena);
  return mr_grouping_fold (state->grouping, &rows, arena, error)
         && mr_grouping_defer (state->grouping, &rows, arena, error);
}

static gboolean
settle_unsure (const MrSummary *summary, MrSummaryState *state, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  /* Late rows come by value, and only sorting puts them back in input order. */
  if (!mr_sieve_finish (state->repeats, error)
      || (has_distinct (summary, TRUE) && !mr_grouping_evict (state->grouping, error)))
    return FALSE;
  for (MrSifted sifted;; mr_arena_reset (arena)) {
    if (!mr_sieve_read (state->repeats, LATE_ROWS, arena, &sifted, error))
      return FALSE;
    if (sifted.count == 0)
      return TRUE;
    if (!add_late_rows (summary, state, sifted, arena, error))
      return FALSE;
  }
}

gboolean
mr_summary_collected (MrStep *inlet, GError **error)
{
  MrSummaryState *state = mr_step_state (inlet);

  if (state->repeats && mr_sieve_is_closed (state->repeats)
      && !settle_unsure (mr_step_params (inlet), state, error))
    return FALSE;
  g_clear_pointer (&state->repeats, mr_sieve_free);
  return mr_grouping_finish (state->grouping, error);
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

    columns[i] = source.is_key
                     ? mr_keys_values (plan->keys, source.number, heads, mr_rows_all (groups.count), arena)
                     : mr_measure_result (measure_at (summary, source.number), &groups, arena, faults);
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
