/* A saved group's sequence number is its own number. No deferred row has one as low, since each held group
 * had a row before it. That puts the saved group first, and tells it from a row. */
#include "components/groups/grouping.h"

#include "engine/store/region.h"
#include "engine/store/sieve.h"
#include "engine/store/tape.h"

#include <malloc.h>

enum { RUN_ROWS = 2048, RUN_BYTES = 256 << 10, CACHED_BYTES = 256 << 10, MOST_FETCHED = 256 };

struct MrGrouping {
  const MrGroupPlan *plan;
  MrWorkspace *workspace;
  gsize half; /* of its memory: one for deferred rows, and one for the held groups and later the finished */
  MrSieve *sieve;

  /* Numbering adds the groups and their heads. Folding has a view of them with a heap of its own. */
  MrGroups held, folded;
  _Atomic gsize blob_bytes; /* of that heap */
  gboolean holding;         /* numbering has not called for eviction */
  MrRegion states, heads;
  gsize room;    /* for groups, in both regions */
  guint32 given; /* of the held groups */

  MrSorter *finished; /* NULL if all groups are held */
};

static void
drop_held (MrGrouping *grouping)
{
  mr_region_clear (&grouping->states);
  mr_region_clear (&grouping->heads);
  mr_arena_free (grouping->held.heap);
  mr_arena_free (grouping->folded.heap);
  grouping->held = grouping->folded = (MrGroups){ .layout = grouping->held.layout };
}

MrGrouping *
mr_grouping_new (const MrGroupPlan *plan, MrWorkspace *workspace, gsize memory, GError **error)
{
  MrGrouping *grouping = g_new (MrGrouping, 1);
  gsize half = memory / 2, stride = MAX (plan->layout.size, 1), most = half / (stride + sizeof (MrText)) + 1;

  *grouping = (MrGrouping){ plan, workspace, half, .sieve = mr_sieve_new (workspace, half, half, error) };
  if (!grouping->sieve || !mr_region_init (&grouping->states, most * stride, stride, error)
      || !mr_region_init (&grouping->heads, most * sizeof (MrText), sizeof (MrText), error)) {
    mr_grouping_free (grouping);
    return NULL;
  }
  grouping->room = MIN (grouping->states.size / stride, grouping->heads.size / sizeof (MrText));
  grouping->held = (MrGroups){ &plan->layout, grouping->states.data, (MrText *) grouping->heads.data,
                               .heap = mr_arena_new () };
  grouping->folded = (MrGroups){ &plan->layout, grouping->states.data, .heap = mr_arena_new () };
  grouping->holding = TRUE;
  return grouping;
}

void
mr_grouping_free (MrGrouping *grouping)
{
  if (!grouping)
    return;
  drop_held (grouping);
  mr_sieve_free (grouping->sieve);
  mr_sorter_free (grouping->finished);
  g_free (grouping);
}

static gsize
held_size (const MrGrouping *grouping)
{
  return mr_groups_size (&grouping->held) + grouping->blob_bytes;
}

/* How many of `count` groups, which take `size` together, make a run. */
static guint32
run_length (gsize size, guint32 count)
{
  return (guint32) CLAMP ((gsize) RUN_BYTES * count / MAX (size, 1), 1, RUN_ROWS);
}

static void
fold_rows (const MrGroupPlan *plan, MrGroups *groups, const MrColumn *columns, MrRows rows,
           const guint32 *numbers, MrArena *arena)
{
  for (guint i = 0; i < plan->folds->len; i++) {
    const MrColumn *values = &columns[plan->first_value + i];
    MrArenaMark mark = mr_arena_mark (arena);

    mr_fold_add (&g_array_index (plan->folds, MrFold, i), groups, values,
                 mr_column_present (values, rows, arena), numbers, arena);
    mr_arena_rewind (arena, mark);
  }
}

/* Adds the groups that have been numbered since, each with the key columns of its first row. */
static void
add_groups (MrGrouping *grouping, const MrColumn *columns, const guint32 *numbers, MrArena *arena)
{
  guint32 known = grouping->held.count, count = mr_sieve_count (grouping->sieve) - known;
  guint32 *firsts = mr_arena_array (arena, guint32, count);

  for (guint32 row = 0, found = 0; found < count; row++) {
    firsts[found] = row;
    found += numbers[row] == known + found;
  }
  if (count)
    mr_groups_add (&grouping->held,
                   mr_pack (grouping->plan->head_packer, columns, (MrRows){ firsts, count }, arena), count);
}

static void
split_rows (const guint32 *numbers, guint32 count, MrArena *arena, MrRows *numbered, MrRows *left)
{
  guint32 *index = mr_arena_array (arena, guint32, count), found = 0;

  for (guint32 row = 0; row < count; row++) {
    index[found] = row;
    found += numbers[row] != MR_NO_ROW;
  }
  *numbered = (MrRows){ index, found };
  *left = mr_rows_except (mr_rows_all (count), *numbered, arena);
}

void
mr_grouping_number (MrGrouping *grouping, MrGroupRows *rows, MrArena *arena)
{
  rows->numbered = rows->left = mr_rows_all (0);
  if (!grouping->holding) {
    rows->left.count = rows->count;
    return;
  }
  rows->numbered.count = rows->count;
  if (mr_keys_count (grouping->plan->keys) == 0 && grouping->held.count) {
    rows->numbers = mr_arena_array0 (arena, guint32, rows->count);
    return;
  }
  /* An eighth is kept for the blobs of the held groups to grow in. */
  if ((gsize) grouping->held.count + rows->count > grouping->room
      || mr_sieve_share (grouping->sieve, held_size (grouping) + grouping->half / 8) < 0)
    mr_sieve_close (grouping->sieve);
  rows->numbers = mr_arena_array (arena, guint32, rows->count);
  mr_sieve_number (grouping->sieve, rows->keys, rows->count, rows->numbers);
  add_groups (grouping, rows->columns, rows->numbers, arena);
  rows->scattered = grouping->held.count * grouping->plan->layout.size > CACHED_BYTES;
  if (mr_sieve_is_closed (grouping->sieve))
    split_rows (rows->numbers, rows->count, arena, &rows->numbered, &rows->left);
  rows->evicts = mr_sieve_share (grouping->sieve, held_size (grouping)) < 0;
  if (rows->evicts) {
    grouping->holding = FALSE;
    mr_sieve_forget (grouping->sieve);
  }
}

gboolean
mr_grouping_defer (MrGrouping *grouping, const MrGroupRows *rows, MrArena *arena, GError **error)
{
  const MrRows left = rows->left;

  if (left.count == 0)
    return TRUE;

  const MrText *packed = mr_pack (grouping->plan->row_packer, rows->columns, left, arena);
  MrRecord *records = mr_arena_array (arena, MrRecord, left.count);
  MR_EACH_ROW (row, left)
    records[row_i] = (MrRecord){ rows->keys[row], rows->sequences[row], packed[row_i] };
  return mr_sieve_defer (grouping->sieve, records, left.count, error);
}

static gboolean
evict_run (MrGrouping *grouping, guint32 first, guint32 count, MrArena *arena, GError **error)
{
  const MrGroupPlan *plan = grouping->plan;
  const MrColumn *columns = mr_unpack (plan->head_packer, grouping->held.heads + first, count, arena);
  const MrText *keys = mr_keys_encode (plan->keys, columns, mr_rows_all (count), arena);
  MrRecord *records = mr_arena_array (arena, MrRecord, count);

  for (guint32 i = 0; i < count; i++)
    records[i] = (MrRecord){ keys[i], first + i, mr_groups_save (&grouping->held, first + i, arena) };
  return mr_sieve_defer (grouping->sieve, records, count, error);
}

static gboolean
save_held (MrGrouping *grouping, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  guint32 count = grouping->held.count, length = run_length (held_size (grouping), count);

  for (guint32 first = 0; first < count; first += length) {
    if (!evict_run (grouping, first, MIN (length, count - first), arena, error))
      return FALSE;
    mr_arena_reset (arena);
  }
  drop_held (grouping);
#ifdef __GLIBC__
  /* The sorters take their memory from the system, so what malloc kept of the heap would be of no use. */
  malloc_trim (0);
#endif
  return TRUE;
}

gboolean
mr_grouping_evict (MrGrouping *grouping, GError **error)
{
  grouping->holding = FALSE;
  mr_sieve_forget (grouping->sieve);
  return save_held (grouping, error);
}

/* Asks for the rows' states all at once, or else every fold that branches would wait for each in turn. */
G_ALWAYS_INLINE static inline void
fetch_states (const MrGroups *groups, MrRows rows, const guint32 *numbers)
{
  const gsize size = groups->layout->size;

  for (gsize at = 0; at < MIN (size, MOST_FETCHED); at += MR_ALIGN)
    MR_EACH_ROW (row, rows)
      __builtin_prefetch (groups->states + numbers[row] * size + at);
}

gboolean
mr_grouping_fold (MrGrouping *grouping, const MrGroupRows *rows, MrArena *arena, GError **error)
{
  if (rows->numbered.count) {
    if (rows->scattered)
      fetch_states (&grouping->folded, rows->numbered, rows->numbers);
    fold_rows (grouping->plan, &grouping->folded, rows->columns, rows->numbered, rows->numbers, arena);
    grouping->blob_bytes = grouping->folded.heap_used;
  }
  return !rows->evicts || save_held (grouping, error);
}

/* The groups that deferred rows are being folded into. Only the last can have more rows to come. */
typedef struct {
  MrGrouping *grouping;
  MrGroups groups;
  guint64 *sequences; /* of each one's first record */
  guint32 room;
} Pending;

static void
fold_records (Pending *pending, const MrRecord *records, const guint8 *firsts, guint32 count, MrArena *arena)
{
  const MrGroupPlan *plan = pending->grouping->plan;
  MrGroups *groups = &pending->groups;
  const guint32 n_saved = mr_sieve_count (pending->grouping->sieve);
  MrText *packed = mr_arena_array (arena, MrText, count);
  guint32 *numbers = mr_arena_array (arena, guint32, count),
          *openers = mr_arena_array (arena, guint32, count);
  guint32 n_rows = 0, n_openers = 0, n_groups = groups->count;

  for (guint32 i = 0; i < count; i++) {
    if (firsts[i])
      pending->sequences[n_groups++] = records[i].sequence;
    if (records[i].sequence < n_saved)
      continue;
    openers[n_openers] = n_rows;
    n_openers += firsts[i];
    numbers[n_rows] = n_groups - 1;
    packed[n_rows++] = records[i].payload;
  }

  const MrColumn *columns = mr_unpack (plan->row_packer, packed, n_rows, arena);
  const MrText *heads = mr_pack (plan->head_packer, columns, (MrRows){ openers, n_openers }, arena);
  for (guint32 i = 0; i < count; i++)
    if (records[i].sequence < n_saved)
      mr_groups_restore (groups, records[i].payload);
    else if (firsts[i])
      mr_groups_add (groups, heads++, 1);
  fold_rows (plan, groups, columns, mr_rows_all (n_rows), numbers, arena);
}

static gboolean
pass_on (Pending *pending, MrArena *arena, GError **error)
{
  MrGroups *groups = &pending->groups;
  MrRecord *records = mr_arena_array (arena, MrRecord, groups->count);
  guint32 count = groups->count;

  for (guint32 i = 0; i < count; i++)
    records[i] = (MrRecord){ mr_text_empty, pending->sequences[i], mr_groups_save (groups, i, arena) };
  mr_arena_reset (groups->heap);
  *groups = mr_groups_new (groups->layout, pending->room, groups->heap);
  return mr_sorter_add (pending->grouping->finished, records, count, error);
}

static gboolean
fold_sifted (Pending *pending, MrSifted sifted, MrArena *arena, GError **error)
{
  const guint8 *last = memrchr (sifted.firsts, TRUE, sifted.count);
  guint32 complete = last ? (guint32) (last - sifted.firsts) : 0;

  fold_records (pending, sifted.records, sifted.firsts, complete, arena);
  if (last && !pass_on (pending, arena, error))
    return FALSE;
  fold_records (pending, sifted.records + complete, sifted.firsts + complete, sifted.count - complete, arena);
  return TRUE;
}

static gboolean
fold_deferred (MrGrouping *grouping, GError **error)
{
  const MrStateLayout *layout = &grouping->plan->layout;
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrArena) heap = mr_arena_new ();
  guint32 length = run_length (layout->size, 1);
  g_autofree guint64 *sequences = g_new (guint64, length + 1);
  Pending pending = { grouping, mr_groups_new (layout, length + 1, heap), sequences, length + 1 };

  for (MrSifted sifted;; mr_arena_reset (arena)) {
    if (!mr_sieve_read (grouping->sieve, length, arena, &sifted, error))
      return FALSE;
    if (sifted.count == 0)
      return pass_on (&pending, arena, error);
    if (!fold_sifted (&pending, sifted, arena, error))
      return FALSE;
  }
}

/* Moves all groups to the tape, and shows `order` their keys. */
static gboolean
tape_groups (MrGrouping *grouping, MrTape *tape, MrHashOrder *order, MrArena *arena, GError **error)
{
  for (MrGroupRun run; mr_grouping_read (grouping, RUN_ROWS, arena, &run, error); mr_arena_reset (arena)) {
    if (run.count == 0)
      return mr_tape_finish (tape, error);

    const MrGroups groups = mr_grouping_open (grouping, &run, arena);
    MrText *saved = mr_arena_array (arena, MrText, run.count);
    mr_hash_order_add (order, mr_unpack (grouping->plan->head_packer, groups.heads, run.count, arena),
                       run.count, arena);
    for (guint32 i = 0; i < run.count; i++)
      saved[i] = mr_groups_save (&groups, i, arena);
    if (!mr_tape_append (tape, saved, run.count, error))
      break;
  }
  return FALSE;
}

static gboolean
sort_by_rank (MrSorter *sorter, MrTape *tape, const guint32 *ranks, MrArena *arena, GError **error)
{
  guint32 count;

  for (const MrText *saved; (saved = mr_tape_read (tape, RUN_ROWS, arena, &count, error));
       mr_arena_reset (arena)) {
    if (count == 0)
      return mr_sorter_finish (sorter, error);

    MrRecord *records = mr_arena_array (arena, MrRecord, count);
    for (guint32 i = 0; i < count; i++)
      records[i] = (MrRecord){ mr_text_empty, *ranks++, saved[i] };
    if (!mr_sorter_add (sorter, records, count, error))
      break;
  }
  return FALSE;
}

/* The tape has the half of the memory that deferred rows had. */
static gboolean
reorder (MrGrouping *grouping, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrHashOrder) order = mr_hash_order_new (&grouping->plan->order);
  g_autoptr (MrTape) tape = mr_tape_new (grouping->workspace, grouping->half, error);

  if (!tape || !tape_groups (grouping, tape, order, arena, error))
    return FALSE;
  drop_held (grouping);
  mr_sorter_free (grouping->finished);
  grouping->finished = mr_sorter_new (grouping->workspace, grouping->half, error);

  g_autofree guint32 *ranks = mr_hash_order_ranks (order);
  return grouping->finished && sort_by_rank (grouping->finished, tape, ranks, arena, error);
}

gboolean
mr_grouping_restore (MrGrouping *grouping, const MrRecord *saved, guint32 count, GError **error)
{
  if (!grouping->finished)
    grouping->finished = mr_sorter_new (grouping->workspace, grouping->half, error);
  return grouping->finished && mr_sorter_add (grouping->finished, saved, count, error);
}

gboolean
mr_grouping_finish (MrGrouping *grouping, GError **error)
{
  gboolean ok = TRUE;

  if (mr_sieve_is_closed (grouping->sieve)) {
    ok = mr_grouping_evict (grouping, error) && mr_sieve_finish (grouping->sieve, error);
    grouping->finished = ok ? mr_sorter_new (grouping->workspace, grouping->half, error) : NULL;
    ok = grouping->finished && fold_deferred (grouping, error);
  } else if (grouping->held.count == 0 && mr_keys_count (grouping->plan->keys) == 0
             && !grouping->plan->none_if_empty) {
    mr_groups_add (&grouping->held, &mr_text_empty, 1);
  }
  g_clear_pointer (&grouping->sieve, mr_sieve_free);
  return ok && (!grouping->finished || mr_sorter_finish (grouping->finished, error))
         && (grouping->plan->order.order == MR_ORDER_FIRST_SEEN || reorder (grouping, error));
}

gboolean
mr_grouping_read (MrGrouping *grouping, guint32 most, MrArena *arena, MrGroupRun *run, GError **error)
{
  const MrGroups *held = &grouping->held;

  *run = (MrGroupRun){ .first = grouping->given };
  if (grouping->finished) {
    if (!mr_sorter_read (grouping->finished, most, arena, &run->saved, error))
      return FALSE;
    run->count = run->saved.count;
    return TRUE;
  }
  run->count = MIN (MIN (most, held->count - run->first), run_length (held_size (grouping), held->count));
  grouping->given += run->count;
  return TRUE;
}

MrGroups
mr_grouping_open (const MrGrouping *grouping, const MrGroupRun *run, MrArena *arena)
{
  const MrGroups *held = &grouping->held;

  if (!grouping->finished)
    return (MrGroups){ held->layout, held->states + run->first * held->layout->size, held->heads + run->first,
                       .count = run->count };

  const MrText *saved = mr_slice_payloads (run->saved, arena);
  MrGroups groups = mr_groups_new (held->layout, run->count, arena);
  for (guint32 i = 0; i < run->count; i++)
    mr_groups_restore (&groups, saved[i]);
  return groups;
}
