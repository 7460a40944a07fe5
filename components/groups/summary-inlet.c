/* How the rows of a summary get into its groups.
 *
 * A batch is prepared in parallel. Sifting, numbering and folding are an ordered stage each, so three batches
 * can be in them at once. What they leave is deferred in parallel.
 *
 * Folds skip nulls, so a value is kept from a measure by making it null there. That is how a pivot routes
 * rows, and how repeats are left out. A value whose first time the sieve cannot tell yet is made null too,
 * and comes back at the end as a row of its own, which has only the key and that value. */
#include "components/groups/summary.h"

enum { LATE_ROWS = 1024 };

/* The rows of a batch that are good, with all that can fail worked out. */
typedef struct {
  MrRows rows;
  MrColumn *columns;     /* with only those rows: the input's, and in a measure's place what it computes */
  const guint32 *routes; /* or NULL */
} Input;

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
  MrText *keys = mr_keys_encode (mr_summary_measure (summary, measure)->of, input, rows, arena);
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

static Input
evaluate (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummary *summary = mr_step_params (inlet);
  const guint first_value = summary->plan.first_value;
  MrArena *arena = mr_task_arena (task);
  Input input = { batch->rows, .columns = mr_arena_array0 (arena, MrColumn, summary->rows->count) };

  for (guint i = 0; i < first_value; i++)
    if (summary->needed[i])
      input.columns[i] = batch->columns[i];
  for (guint i = 0; i < summary->measures->len; i++)
    if (mr_summary_measure (summary, i)->value)
      input.columns[first_value + i] =
          mr_expr_eval (mr_summary_measure (summary, i)->value, mr_task_frame (task), &input.rows);
  input.routes = summary->route ? summary->route (inlet, task, batch->columns, input.rows) : NULL;
  for (guint i = 0; i < summary->rows->count && input.rows.index && input.rows.count < batch->length; i++)
    input.columns[i] = mr_column_take (&input.columns[i], input.rows.index, input.rows.count, arena);
  return input;
}

static Work *
work_new (const MrSummary *summary, Input input, MrArena *arena)
{
  const guint first_value = summary->plan.first_value;
  const guint32 count = input.rows.count;
  Work *work = mr_arena_array0 (arena, Work, 1);

  work->candidates = mr_arena_array0 (arena, Candidates, summary->measures->len);
  if (count == 0)
    return work;
  work->columns = memcpy (mr_arena_array (arena, MrColumn, summary->rows->count), input.columns,
                          summary->rows->count * sizeof (MrColumn));
  work->rows = (MrGroupRows){ work->columns,
                              mr_keys_encode (summary->plan.keys, work->columns, mr_rows_all (count), arena),
                              .count = count };
  for (guint i = 0; i < summary->measures->len; i++) {
    const MrMeasure *measure = mr_summary_measure (summary, i);
    MrColumn *values = &work->columns[first_value + i];

    /* A pivot's measures all have the same values. */
    *values =
        input.routes && i
            ? values[-1]
            : mr_measure_values (measure, &input.columns[measure->value ? first_value + i : 0], count, arena);
  }
  for (guint i = 0; i < summary->measures->len; i++) {
    const MrMeasure *measure = mr_summary_measure (summary, i);
    guint8 *nulls = input.routes ? own_nulls (&work->columns[first_value + i], count, arena) : NULL;

    for (guint32 row = 0; nulls && row < count; row++)
      nulls[row] |= input.routes[row] != i;
    if (measure->distinct)
      work->candidates[i] =
          find_candidates (summary, i, work, &input.columns[measure->value ? first_value + i : 0], arena);
  }
  return work;
}

static void
prepare (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  *mr_task_slot (task) =
      work_new (mr_step_params (inlet), evaluate (inlet, task, batch), mr_task_arena (task));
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
sift_work (MrStep *inlet, Work *work, MrArena *arena)
{
  const MrSummary *summary = mr_step_params (inlet);
  MrSummaryState *state = mr_step_state (inlet);

  for (guint i = 0; i < summary->measures->len; i++)
    if (work->candidates[i].rows.count)
      sift_values (state->repeats, &work->candidates[i], &work->columns[summary->plan.first_value + i],
                   work->rows.count, arena);
  state->n_rows += work->rows.count;
}

static void
sift (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  sift_work (inlet, *mr_task_slot (task), mr_task_arena (task));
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

/* `first` is the number of rows before it. */
static gboolean
defer_work (MrStep *inlet, Work *work, guint64 first, MrArena *arena, GError **error)
{
  const MrSummary *summary = mr_step_params (inlet);
  const MrSummaryState *state = mr_step_state (inlet);
  guint64 *sequences = mr_arena_array (arena, guint64, work->rows.left.count ? work->rows.count : 0);

  MR_EACH_ROW (row, work->rows.left)
    sequences[row] = first + row;
  work->rows.sequences = sequences;

  gboolean ok = mr_grouping_defer (state->grouping, &work->rows, arena, error);
  for (guint i = 0; ok && i < summary->measures->len; i++)
    ok = work->candidates[i].rows.count == 0 || defer_unsure (inlet, work, i, first, arena, error);
  return ok;
}

static void
defer (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  GError *error = NULL;

  if (!defer_work (inlet, *mr_task_slot (task), mr_task_rows_before (task), mr_task_arena (task), &error))
    mr_task_fail_with (task, error);
}

void
mr_summary_add_stages (MrStep *inlet)
{
  mr_step_add_stage (inlet, MR_STAGE_PARALLEL, prepare);
  if (mr_summary_has_distinct (mr_step_params (inlet), FALSE))
    mr_step_add_stage (inlet, MR_STAGE_ORDERED, sift);
  mr_step_add_stage (inlet, MR_STAGE_ORDERED, number);
  mr_step_add_stage (inlet, MR_STAGE_ORDERED, fold);
  mr_step_add_stage (inlet, MR_STAGE_PARALLEL, defer);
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
      || (mr_summary_has_distinct (summary, TRUE) && !mr_grouping_evict (state->grouping, error)))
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

/* On a cluster. The last column is a row's route while it travels, and then its number. */

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrSummary *summary = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  Input input = evaluate (inlet, task, batch);
  const MrRows all = mr_rows_all (input.rows.count);
  MrColumn *routes = &input.columns[summary->rows->count - 1];

  if (all.count == 0)
    return (MrPacked){ 0 };
  *routes = mr_column_new (MR_TYPE_LONG, all.count, arena);
  for (guint32 i = 0; input.routes && i < all.count; i++)
    routes->ints[i] = input.routes[i];
  return (MrPacked){ input.rows, mr_keys_encode (summary->plan.keys, input.columns, all, arena),
                     .payloads = mr_pack (summary->travel_packer, input.columns, all, arena) };
}

static gboolean
add_records (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const MrSummary *summary = mr_step_params (inlet);
  const MrSummaryState *state = mr_step_state (inlet);
  const guint64 first = state->n_rows;
  MrColumn *columns =
      mr_unpack (summary->travel_packer, mr_records_payloads (records, count, arena), count, arena);
  MrColumn *last = &columns[summary->rows->count - 1];
  guint32 *routes = summary->route ? mr_arena_array (arena, guint32, count) : NULL;

  for (guint32 i = 0; routes && i < count; i++)
    routes[i] = (guint32) last->ints[i];
  *last = mr_column_new (MR_TYPE_LONG, count, arena);
  for (guint32 i = 0; i < count; i++)
    last->ints[i] = (gint64) records[i].sequence;

  Work *work = work_new (summary, (Input){ mr_rows_all (count), columns, routes }, arena);
  sift_work (inlet, work, arena);
  mr_grouping_number (state->grouping, &work->rows, arena);
  return mr_grouping_fold (state->grouping, &work->rows, arena, error)
         && defer_work (inlet, work, first, arena, error);
}

/* The order of a hash map follows from all of its keys. */
static gboolean
is_whole (const MrStep *inlet)
{
  const MrSummary *summary = mr_step_params (inlet);

  return mr_keys_count (summary->plan.keys) == 0 || summary->plan.order.order != MR_ORDER_FIRST_SEEN;
}

static gboolean
drain (MrStep *inlet, MrOutbox *outbox, GError **error)
{
  const GArray *folds = ((const MrSummary *) mr_step_params (inlet))->plan.folds;
  MrGrouping *grouping = ((const MrSummaryState *) mr_step_state (inlet))->grouping;
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (MrGroupRun run; mr_grouping_read (grouping, LATE_ROWS, arena, &run, error); mr_arena_reset (arena)) {
    if (run.count == 0)
      return TRUE;

    const MrGroups groups = mr_grouping_open (grouping, &run, arena);
    MrColumn firsts = mr_fold_result (&g_array_index (folds, MrFold, folds->len - 1), &groups, arena, NULL);
    for (guint32 i = 0; i < run.count; i++) {
      guint64 first = mr_column_is_null (&firsts, i) ? 0 : (guint64) firsts.ints[i];

      if (!mr_outbox_put (outbox, first,
                          &(MrRecord){ mr_text_empty, first, mr_groups_save (&groups, i, arena) }, error))
        return FALSE;
    }
  }
  return FALSE;
}

static gboolean
restore (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const MrSummaryState *state = mr_step_state (inlet);

  return mr_grouping_restore (state->grouping, records, count, error);
}

const MrExchange mr_summary_exchange = {
  MR_BY_KEY_AND_BACK,   .n_tags = 1,    .pack = pack_rows,  .add = add_records,
  .is_whole = is_whole, .drain = drain, .restore = restore,
};
