/* The first row of each key, apart from the others.
 *
 * Rows are sifted in order and then wait in a sorter, by their number. Those that the sieve had to defer join
 * them there at the end. Duplicates that nothing takes are only counted. */
#include "components/groups/unique-key.h"
#include "engine/run/exchange.h"
#include "engine/store/pack.h"
#include "engine/store/sieve.h"

typedef struct {
  MrPacker *packer;
  MrSieve *sieve;
  MrSorter *rows; /* a sequence number is twice the row's number, plus its port */
  gboolean keeps_duplicates;
  guint64 n_rows, n_given;
} UniqueState;

enum { N_PORTS = MR_UNIQUE_DUPLICATES + 1, UNSURE = N_PORTS };
enum { LATE_ROWS = 2048 };

typedef struct {
  const MrText *keys;
  guint8 *verdicts; /* a port, or UNSURE */
} Work;

static void
make_keys (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrUniqueKey *params = mr_step_params (inlet);
  MrArena *arena = mr_task_arena (task);
  Work *work = mr_arena_array (arena, Work, 1);

  *work = (Work){ mr_keys_encode (params->keys, batch->columns, batch->rows, arena),
                  mr_arena_array (arena, guint8, batch->rows.count) };
  *mr_task_slot (task) = work;
}

static void
judge_keys (UniqueState *state, Work work, guint32 count, MrArena *arena)
{
  guint32 *numbers = mr_arena_array (arena, guint32, count), next = mr_sieve_count (state->sieve);

  mr_sieve_number (state->sieve, work.keys, count, numbers);
  for (guint32 i = 0; i < count; i++) {
    work.verdicts[i] = numbers[i] == MR_NO_ROW ? UNSURE : numbers[i] != next;
    next += numbers[i] == next;
  }
  state->n_rows += count;
}

static void
sift (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  judge_keys (mr_step_state (inlet), *(Work *) *mr_task_slot (task), batch->rows.count, mr_task_arena (task));
}

static MrRecord
record_of (MrText key, guint64 number, MrText payload, guint8 verdict)
{
  return verdict == UNSURE ? (MrRecord){ key, number, payload }
                           : (MrRecord){ mr_text_empty, N_PORTS * number + verdict, payload };
}

static gboolean
keep_records (const UniqueState *state, const MrRecord *records, guint32 count, guint8 verdict,
              GError **error)
{
  return verdict == UNSURE ? mr_sieve_defer (state->sieve, records, count, error)
                           : mr_sorter_add (state->rows, records, count, error);
}

static gboolean
is_kept (const UniqueState *state, guint8 verdict)
{
  return verdict != MR_UNIQUE_DUPLICATES || state->keeps_duplicates;
}

static gboolean
keep_rows (const UniqueState *state, MrTask *task, const MrBatch *batch, guint8 verdict, GError **error)
{
  const Work *work = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  guint32 *places = mr_arena_array (arena, guint32, batch->rows.count), count = 0;

  for (guint32 i = 0; i < batch->rows.count; i++) {
    places[count] = i;
    count += work->verdicts[i] == verdict;
  }
  if (count == 0)
    return TRUE;

  MrRows rows = { batch->rows.index ? mr_rows_compose (batch->rows.index, places, count, arena) : places,
                  count };
  const MrText *packed = mr_pack (state->packer, batch->columns, rows, arena);
  MrRecord *records = mr_arena_array (arena, MrRecord, count);
  const guint64 first = mr_task_rows_before (task);
  for (guint32 i = 0; i < count; i++)
    records[i] = record_of (work->keys[places[i]], first + places[i], packed[i], verdict);
  return keep_records (state, records, count, verdict, error);
}

static void
keep (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const UniqueState *state = mr_step_state (inlet);
  GError *error = NULL;

  for (guint verdict = 0; verdict <= UNSURE && !error; verdict++)
    if (is_kept (state, verdict) && !keep_rows (state, task, batch, verdict, &error))
      mr_task_fail_with (task, error);
}

static gboolean
unique_bind (MrStep *step, GError **error)
{
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, make_keys);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, sift);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, keep);
  return mr_unique_key_bind (step, error);
}

static gboolean
unique_open (MrStep *step, GError **error)
{
  UniqueState *state = mr_step_state (step);
  const MrSchema *input = mr_step_input (step);
  MrWorkspace *workspace = mr_step_workspace (mr_step_inlet (step));
  g_autofree gboolean *needed = g_new0 (gboolean, input->count + 1);
  gsize third = workspace->memory / 3;

  for (guint i = 0; i < input->count; i++)
    needed[i] = mr_step_needed (step, MR_UNIQUE_OUT)[i] || mr_step_needed (step, MR_UNIQUE_DUPLICATES)[i];
  state->packer = mr_packer_new (input, needed);
  state->keeps_duplicates = mr_step_connected (step, MR_UNIQUE_DUPLICATES);
  state->sieve = mr_sieve_new (workspace, third, third, error);
  state->rows = state->sieve ? mr_sorter_new (workspace, third, error) : NULL;
  return state->rows != NULL;
}

static gboolean
keep_late_rows (const UniqueState *state, MrSifted sifted, MrArena *arena, GError **error)
{
  MrRecord *records = mr_arena_array (arena, MrRecord, sifted.count);
  guint32 count = 0;

  for (guint32 i = 0; i < sifted.count; i++) {
    const MrRecord *late = &sifted.records[i];

    records[count] = record_of (late->key, late->sequence, late->payload, !sifted.firsts[i]);
    count += is_kept (state, !sifted.firsts[i]);
  }
  return mr_sorter_add (state->rows, records, count, error);
}

static gboolean
unique_collected (MrStep *inlet, GError **error)
{
  UniqueState *state = mr_step_state (inlet);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrSifted sifted;

  if (!mr_sieve_finish (state->sieve, error))
    return FALSE;
  do {
    mr_arena_reset (arena);
    if (!mr_sieve_read (state->sieve, LATE_ROWS, arena, &sifted, error)
        || !keep_late_rows (state, sifted, arena, error))
      return FALSE;
  } while (sifted.count);
  g_clear_pointer (&state->sieve, mr_sieve_free);
  return mr_sorter_finish (state->rows, error);
}

/* The duplicates that were not kept come last, as rows without a slice, to be accounted for. */
static gboolean
unique_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  UniqueState *state = mr_step_state (step);
  guint64 count = MIN (most, state->n_rows - state->n_given);

  if (state->n_given < mr_sorter_count (state->rows)) {
    MrSlice *slice = mr_arena_array (mr_task_arena (task), MrSlice, 1);

    if (!mr_sorter_read (state->rows, most, mr_task_arena (task), slice, error))
      return FALSE;
    *mr_task_slot (task) = slice;
    count = slice->count;
  }
  *origin = (MrOrigin){ .first = state->n_given + 1, .count = (guint32) count };
  state->n_given += count;
  return TRUE;
}

static void
unique_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const UniqueState *state = mr_step_state (step);
  const MrSlice *slice = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);

  if (!slice) {
    mr_task_filter (task, batch->rows);
    return;
  }

  const MrRecord *records = mr_slice_records (*slice, arena);
  MrText *packed = mr_arena_array (arena, MrText, slice->count);
  guint8 *ports = mr_arena_array (arena, guint8, slice->count);
  for (guint32 i = 0; i < slice->count; i++) {
    packed[i] = records[i].payload;
    ports[i] = records[i].sequence % N_PORTS;
  }

  MrBatch all = { mr_unpack (state->packer, packed, slice->count, arena), slice->count, .rows = batch->rows };
  if (state->keeps_duplicates) {
    mr_task_emit (task, MR_UNIQUE_DUPLICATES,
                  mr_batch_select (&all, mr_rows_where (batch->rows, ports, TRUE, arena)));
    all.rows = mr_rows_where (batch->rows, ports, FALSE, arena);
  }
  mr_task_emit (task, MR_UNIQUE_OUT, all);
}

static void
unique_close (MrStep *step)
{
  UniqueState *state = mr_step_state (step);

  g_clear_pointer (&state->sieve, mr_sieve_free);
  g_clear_pointer (&state->rows, mr_sorter_free);
  g_clear_pointer (&state->packer, mr_packer_free);
}

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrUniqueKey *params = mr_step_params (inlet);
  const UniqueState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);

  return (MrPacked){ batch->rows, mr_keys_encode (params->keys, batch->columns, batch->rows, arena),
                     .payloads = mr_pack (state->packer, batch->columns, batch->rows, arena) };
}

static gboolean
add_records (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  UniqueState *state = mr_step_state (inlet);
  const Work work = { mr_records_keys (records, count, arena), mr_arena_array (arena, guint8, count) };
  MrRecord *alike = mr_arena_array (arena, MrRecord, count);

  judge_keys (state, work, count, arena);
  for (guint verdict = 0; verdict <= UNSURE; verdict++) {
    guint32 n = 0;

    for (guint32 i = 0; i < count && is_kept (state, verdict); i++)
      if (work.verdicts[i] == verdict)
        alike[n++] = record_of (records[i].key, records[i].sequence / N_PORTS, records[i].payload, verdict);
    if (n && !keep_records (state, alike, n, verdict, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
drain (MrStep *inlet, MrOutbox *outbox, GError **error)
{
  const UniqueState *state = mr_step_state (inlet);
  g_autoptr (MrArena) arena = mr_arena_new ();

  mr_step_count_filtered (inlet, state->n_rows - mr_sorter_count (state->rows));
  for (MrSlice slice; mr_sorter_read (state->rows, LATE_ROWS, arena, &slice, error); mr_arena_reset (arena)) {
    if (slice.count == 0)
      return TRUE;

    const MrRecord *records = mr_slice_records (slice, arena);
    for (guint32 i = 0; i < slice.count; i++)
      if (!mr_outbox_put (outbox, records[i].sequence, &records[i], error))
        return FALSE;
  }
  return FALSE;
}

static gboolean
restore (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  UniqueState *state = mr_step_state (inlet);

  state->n_rows += count;
  return mr_sorter_add (state->rows, records, count, error);
}

static const MrExchange unique_exchange = {
  MR_BY_KEY_AND_BACK, .n_tags = N_PORTS, .pack = pack_rows,
  .add = add_records, .drain = drain,    .restore = restore,
};

const MrComponent mr_unique = {
  .name = "unique",
  .summary = "Keep the first row of each key.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),
  .outputs = mr_unique_outputs,
  .params_size = sizeof (MrUniqueKey),
  .params = mr_unique_key_params,
  .state_size = sizeof (UniqueState),
  .bind = unique_bind,
  .need = mr_unique_key_need,
  .open = unique_open,
  .collected = unique_collected,
  .frame = unique_frame,
  .push = unique_push,
  .close = unique_close,
  .exchange = &unique_exchange,
};
