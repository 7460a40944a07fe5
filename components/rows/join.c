/* A lookup that gives a row at most one match only adds columns. Any other pairs each row with its
 * candidates, a piece at a time, and the next lookup works on that piece. A row that has dropped out, by a
 * miss or a fault, stays in its place with its fate, so that all leave in input order. */
#include "components/rows/join.h"

#include "components/rows/reload.h"

typedef enum { MATCHED, UNMATCHED, DROPPED, FAILED, FATAL, VOID } Fate;

typedef struct {
  MrStep *map;
  MrTask *task;
  MrArena *arena;
  const GPtrArray *lookups;
  MrJoinedFunc func;
} Join;

/* Rows between two lookups. */
typedef struct {
  MrBatch batch;
  const MrColumn **slots;
  guint8 *fates;
  const char **reasons; /* of those that have FAILED or are FATAL */
} Rows;

/* Where the pairing of some rows has come to. */
typedef struct {
  const MrMatch *firsts; /* by row */
  guint32 next_row;      /* in the selection */
  guint64 next_match;    /* of that row, if it has been begun */
  gboolean decided;      /* a candidate of that row has passed or failed, in an earlier piece */
} Pairing;

static gboolean join_from (const Join *join, guint level, Rows rows);

static MrRows
with_fate (const Join *join, const Rows *rows, Fate fate)
{
  guint32 *index = mr_arena_array (join->arena, guint32, rows->batch.rows.count), count = 0;

  MR_EACH_ROW (row, rows->batch.rows) {
    index[count] = row;
    count += rows->fates[row] == fate;
  }
  return count == rows->batch.rows.count ? rows->batch.rows : (MrRows){ index, count };
}

static MrFrame
frame_of (const Join *join, const Rows *rows, MrFaults *faults)
{
  return (MrFrame){ .env = mr_step_env (join->map),
                    .arena = join->arena,
                    .length = rows->batch.length,
                    .slots = rows->slots,
                    .faults = faults };
}

static void
note_faults (const MrLookup *lookup, Rows *rows, const MrFaults *faults)
{
  for (guint32 i = faults->count; i-- > 0;) {
    rows->fates[faults->items[i].row] = lookup->errors_are_fatal ? FATAL : FAILED;
    rows->reasons[faults->items[i].row] = faults->items[i].reason;
  }
}

static gboolean
give_up (const Join *join, GError *error)
{
  mr_task_fail_with (join->task, error);
  return FALSE;
}

/* The first match of each row, by row number. NULL after an error. */
static MrMatch *
probe (const Join *join, MrLookup *lookup, Rows *rows, GError **error)
{
  MrArena *arena = join->arena;
  MrColumn *values = mr_arena_array0 (arena, MrColumn, lookup->keys->len);
  MrMatch *matches = mr_arena_array (arena, MrMatch, rows->batch.length);
  MrRows asking = with_fate (join, rows, MATCHED);
  MrFaults faults = { 0 };
  MrFrame frame = frame_of (join, rows, &faults);

  for (guint part = 0; part < lookup->keys->len && asking.count; part++)
    values[part] = mr_expr_eval (((const MrLookupKey *) lookup->keys->pdata[part])->value, &frame, &asking);
  asking = mr_lookup_matchable (lookup, lookup->probe_keys, values, asking, arena);

  const MrText *keys = asking.count ? mr_keys_encode (lookup->probe_keys, values, asking, arena) : NULL;
  if (keys && lookup->reload && !mr_lookup_reload (lookup, &frame, &asking, *keys, error))
    return NULL;
  note_faults (lookup, rows, &faults);
  if (!mr_task_ask (join->task, lookup->inlet, keys, asking.count)) {
    MR_EACH_ROW (row, rows->batch.rows)
      rows->fates[row] = rows->fates[row] == MATCHED ? DROPPED : rows->fates[row];
    asking.count = 0;
  }
  if (asking.count && !mr_index_find (lookup->index, keys, asking.count, matches, arena, error))
    return NULL;

  /* Spreads them out to their rows, from the back. */
  for (guint32 row = rows->batch.length, left = asking.count; row-- > 0 && left != row + 1;)
    matches[row] = left && mr_rows_at (asking, left - 1) == row ? matches[--left] : (MrMatch){ 0 };
  return matches;
}

/* Sets the lookup's columns from a match for each row. */
static void
attach (const Join *join, const MrLookup *lookup, Rows *rows, const MrMatch *matches)
{
  guint32 length = rows->batch.length, first = 0;
  MrText *payloads = mr_arena_array (join->arena, MrText, length);

  /* Columns without nulls are faster further on, so a miss that nothing looks at borrows a match. */
  while (!lookup->shows_misses && first < length && !matches[first].payload.data)
    first++;

  const MrText *filler =
      lookup->shows_misses || first == length ? &lookup->blank_row : &matches[first].payload;
  for (guint32 row = 0; row < length; row++)
    payloads[row] = *(matches[row].payload.data ? &matches[row].payload : filler);
  rows->slots[lookup->slot] = mr_unpack (lookup->packer, payloads, length, join->arena);
}

/* Tests the matches that are attached, and takes back those that fail. */
static void
accept_matches (const Join *join, const MrLookup *lookup, Rows *rows, MrMatch *matches)
{
  guint32 *tested = mr_arena_array (join->arena, guint32, rows->batch.rows.count), count = 0;
  MrFaults faults = { 0 };
  MrFrame frame = frame_of (join, rows, &faults);

  MR_EACH_ROW (row, rows->batch.rows) {
    tested[count] = row;
    count += rows->fates[row] == MATCHED && matches[row].payload.data;
  }

  MrRows refused = mr_expr_test (lookup->accept, &frame, (MrRows){ tested, count }).no;
  note_faults (lookup, rows, &faults);
  MR_EACH_ROW (row, refused) {
    matches[row].payload.data = NULL;
    rows->fates[row] = lookup->drops_refused ? DROPPED : lookup->is_inner ? UNMATCHED : MATCHED;
  }
  if (refused.count && lookup->shows_misses && !lookup->drops_refused)
    attach (join, lookup, rows, matches);
}

static void
add_columns (const Join *join, const MrLookup *lookup, Rows *rows, MrMatch *matches)
{
  attach (join, lookup, rows, matches);
  if (lookup->accept)
    accept_matches (join, lookup, rows, matches);
  for (guint32 row = 0; row < rows->batch.length && lookup->is_inner; row++)
    rows->fates[row] |= (rows->fates[row] == MATCHED && !matches[row].payload.data) * UNMATCHED;
}

/* Lists the next pairs of a row and a candidate. A pair without one stands for the row's having none that
 * passes, and comes last. Gives their number, or 0 after an error. */
static guint32
list_pairs (const Join *join, const MrLookup *lookup, MrRows rows, Pairing *pairing, guint32 *parents,
            MrMatch *pairs, GError **error)
{
  const guint32 most = mr_step_goes_row_by_row (join->map) ? 1 : MR_PIECE_ROWS;
  guint32 count = 0;
  gsize bytes = 0;

  while (pairing->next_row < rows.count && count < most && bytes < MR_PIECE_BYTES) {
    guint32 row = mr_rows_at (rows, pairing->next_row), added = 1;

    if (pairing->next_match)
      added = mr_index_advance (lookup->index, pairing->next_match, most - count, MR_PIECE_BYTES - bytes,
                                pairs + count, join->arena, error);
    else
      pairs[count] = pairing->firsts[row];
    if (added == 0)
      return 0;
    for (; added--; count++) {
      parents[count] = row;
      bytes += pairs[count].payload.size;
    }
    pairing->next_match = pairs[count - 1].next;
    pairing->next_row += !pairing->next_match;
    if (!pairing->next_match && lookup->pair_filter && pairs[count - 1].payload.data) {
      parents[count] = row;
      pairs[count++] = (MrMatch){ 0 };
    }
  }
  return count;
}

static Rows
rows_new (const Join *join, MrBatch batch)
{
  Rows rows = { batch, mr_arena_array0 (join->arena, const MrColumn *, join->lookups->len + 2),
                mr_arena_alloc0 (join->arena, batch.length),
                mr_arena_array (join->arena, const char *, batch.length) };

  rows.slots[0] = batch.columns;
  return rows;
}

static const MrColumn *
take_columns (const MrColumn *columns, const MrStep *step, const guint32 *parents, guint32 count,
              MrArena *arena)
{
  guint n_columns = mr_step_input (step)->count;
  MrColumn *taken = mr_arena_array (arena, MrColumn, n_columns);

  for (guint i = 0; i < n_columns; i++)
    taken[i] = mr_column_take (&columns[i], parents, count, arena);
  return taken;
}

static Rows
repeat_rows (const Join *join, guint level, const Rows *rows, const guint32 *parents, guint32 count)
{
  const MrColumn *columns = take_columns (rows->batch.columns, join->map, parents, count, join->arena);
  Rows piece = rows_new (join, mr_batch_derive (&rows->batch, columns, parents, count, join->arena));

  for (guint earlier = 0; earlier < level; earlier++) {
    const MrLookup *lookup = join->lookups->pdata[earlier];
    piece.slots[lookup->slot] =
        take_columns (rows->slots[lookup->slot], lookup->inlet, parents, count, join->arena);
  }
  for (guint32 i = 0; i < count; i++) {
    piece.fates[i] = rows->fates[parents[i]];
    piece.reasons[i] = rows->reasons[parents[i]];
  }
  return piece;
}

/* Voids the candidates that the filter refuses. */
static void
filter_pairs (const Join *join, const MrLookup *lookup, Rows *piece, const MrMatch *pairs)
{
  guint32 *candidates = mr_arena_array (join->arena, guint32, piece->batch.length), count = 0;
  MrFaults faults = { 0 };
  MrFrame frame = frame_of (join, piece, &faults);

  for (guint32 i = 0; i < piece->batch.length; i++) {
    candidates[count] = i;
    count += pairs[i].payload.data != NULL;
  }

  MrRows refused = mr_expr_test (lookup->pair_filter, &frame, (MrRows){ candidates, count }).no;
  MR_EACH_ROW (row, refused)
    piece->fates[row] = VOID;
  note_faults (lookup, piece, &faults);
}

/* Leaves only the pairs that are to go on. */
static void
choose_pairs (const Join *join, const MrLookup *lookup, Rows *piece, const MrMatch *pairs, Pairing *pairing)
{
  const guint32 *parents = piece->batch.lineage->parent_rows;
  guint32 *chosen = mr_arena_array (join->arena, guint32, piece->batch.length), count = 0;

  for (guint32 i = 0; i < piece->batch.length; i++) {
    gboolean is_candidate = pairs[i].payload.data != NULL;

    pairing->decided &= i == 0 || parents[i] == parents[i - 1];
    if (piece->fates[i] == VOID || (pairing->decided && !(is_candidate && lookup->mode == MR_MATCH_ALL)))
      continue;
    if (!is_candidate && lookup->is_inner && piece->fates[i] == MATCHED)
      piece->fates[i] = UNMATCHED;
    pairing->decided = TRUE;
    chosen[count++] = i;
  }
  piece->batch.rows = (MrRows){ count == piece->batch.length ? NULL : chosen, count };

  /* The piece has ended within a row, which may have all that it needs. */
  if (pairing->next_match && pairing->decided && lookup->mode != MR_MATCH_ALL) {
    pairing->next_match = 0;
    pairing->next_row++;
  }
  pairing->decided &= pairing->next_match != 0;
}

static gboolean
pair_rows (const Join *join, guint level, const Rows *rows, const MrMatch *firsts)
{
  const MrLookup *lookup = join->lookups->pdata[level];
  MrArenaMark mark = mr_arena_mark (join->arena);
  Pairing pairing = { .firsts = firsts };
  GError *error = NULL;

  for (;;) {
    guint32 *parents = mr_arena_array (join->arena, guint32, MR_PIECE_ROWS + 1);
    MrMatch *pairs = mr_arena_array (join->arena, MrMatch, MR_PIECE_ROWS + 1);

    mr_task_begin_piece (join->task, &rows->batch);
    guint32 count = list_pairs (join, lookup, rows->batch.rows, &pairing, parents, pairs, &error);
    if (count == 0)
      return give_up (join, error);

    Rows piece = repeat_rows (join, level, rows, parents, count);
    attach (join, lookup, &piece, pairs);
    if (lookup->pair_filter)
      filter_pairs (join, lookup, &piece, pairs);
    choose_pairs (join, lookup, &piece, pairs, &pairing);
    if (lookup->accept)
      accept_matches (join, lookup, &piece, pairs);
    mr_task_begin_piece (join->task, &piece.batch);
    if (piece.batch.rows.count && !join_from (join, level + 1, piece))
      return FALSE;
    if (pairing.next_row == rows->batch.rows.count)
      return TRUE;
    if (!mr_task_flush (join->task))
      return FALSE;
    mr_arena_rewind (join->arena, mark);
  }
}

static void
report_failures (const Join *join, const Rows *rows)
{
  MR_EACH_ROW (row, rows->batch.rows)
    if (rows->fates[row] == FATAL)
      mr_task_fail (join->task, row, 0, rows->reasons[row]);
    else if (rows->fates[row] == FAILED)
      mr_faults_add (mr_task_faults (join->task), join->arena,
                     (MrFault){ .row = row, .reason = rows->reasons[row] });
}

static void
hand_over (const Join *join, const Rows *rows)
{
  MrJoined joined = { rows->batch, rows->slots, rows->batch.rows, mr_rows_all (0), mr_rows_all (0) };

  if (join->lookups->len) {
    joined.matched = with_fate (join, rows, MATCHED);
    joined.unmatched = with_fate (join, rows, UNMATCHED);
  }
  if (joined.matched.count + joined.unmatched.count < rows->batch.rows.count) {
    joined.dropped = with_fate (join, rows, DROPPED);
    report_failures (join, rows);
  }
  join->func (join->map, join->task, &joined);
}

/* FALSE if the subjob is ending. */
static gboolean
join_from (const Join *join, guint level, Rows rows)
{
  for (; level < join->lookups->len; level++) {
    MrLookup *lookup = join->lookups->pdata[level];
    GError *error = NULL;
    MrMatch *matches = probe (join, lookup, &rows, &error);

    if (!matches)
      return give_up (join, error);
    if (lookup->mode == MR_MATCH_ALL || lookup->pair_filter)
      return pair_rows (join, level, &rows, matches);
    add_columns (join, lookup, &rows, matches);
  }
  hand_over (join, &rows);
  return TRUE;
}

void
mr_join (MrStep *map, MrTask *task, const GPtrArray *lookups, const MrBatch *input, MrJoinedFunc func)
{
  Join join = { map, task, mr_task_arena (task), lookups, func };

  join_from (&join, 0, rows_new (&join, *input));
}
