/* It goes by entries, so records in memory whose keys differ early are not touched until they are opened. */
#include "engine/store/pairing.h"

#include "engine/store/entry.h"
#include "engine/store/marks.h"

enum { SLICE_RECORDS = 4096 };

typedef struct {
  MrSorter *sorter;
  guint threads;
  _Atomic guint64 count;
  MrMarks *marks; /* that the other side leaves on this one's records */

  MrArena *arena; /* of the slice */
  MrSlice slice;  /* what is left of it; empty only at the start and the end */
  gboolean spilled;
  const guint64 *mark; /* of the current record, if there are marks */
  MrTwins twins;       /* if `first.key.data` is set */
} Side;

struct MrPairing {
  Side sides[2];
  gboolean may_mark; /* until a side is finished */
  gboolean has_twins;
};

MrPairing *
mr_pairing_new (MrWorkspace *const workspaces[2], gboolean share, GError **error)
{
  g_autoptr (MrPairing) pairing = g_new0 (MrPairing, 1);

  pairing->may_mark = share;
  for (guint number = 0; number < 2; number++) {
    Side *side = &pairing->sides[number];

    side->twins.side = number;
    side->threads = workspaces[number]->threads;
    side->arena = mr_arena_new ();
    side->sorter = mr_sorter_new (workspaces[number], workspaces[number]->memory, error);
    if (!side->sorter)
      return NULL;
  }
  return g_steal_pointer (&pairing);
}

void
mr_pairing_free (MrPairing *pairing)
{
  for (guint number = 0; pairing && number < 2; number++) {
    mr_marks_free (pairing->sides[number].marks);
    mr_sorter_free (pairing->sides[number].sorter);
    mr_arena_free (pairing->sides[number].arena);
  }
  g_free (pairing);
}

gboolean
mr_pairing_add (MrPairing *pairing, guint side, MrRecord *records, guint32 count, GError **error)
{
  MrMarks *marks = pairing->sides[!side].marks;

  pairing->sides[side].count += count;
  return mr_sorter_add (pairing->sides[side].sorter, records,
                        marks ? mr_marks_sift (marks, records, count) : count, error);
}

gboolean
mr_pairing_finish (MrPairing *pairing, guint side, GError **error)
{
  Side *self = &pairing->sides[side];

  if (!mr_sorter_finish (self->sorter, error))
    return FALSE;

  MrSlice held = mr_sorter_held (self->sorter);
  self->spilled = held.count < mr_sorter_count (self->sorter);
  if (pairing->may_mark && !self->spilled && !pairing->sides[!side].count)
    self->marks = mr_marks_new (held, self->threads);
  self->mark = self->marks ? mr_marks_all (self->marks) : NULL;
  pairing->may_mark = FALSE;
  return TRUE;
}

static inline gboolean
refill (Side *side, GError **error)
{
  if (G_LIKELY (side->slice.count))
    return TRUE;
  mr_arena_reset (side->arena);
  return mr_sorter_read (side->sorter, SLICE_RECORDS, side->arena, &side->slice, error);
}

static inline const char *
current (const Side *side)
{
  return mr_entry_start (side->slice.base, side->slice.entries[0]);
}

/* Which side has the lesser key. One that has ended has the greater. */
static inline int
compare_sides (const Side *a, const Side *b)
{
  if (!a->slice.count || !b->slice.count)
    return a->slice.count ? -1 : 1;
  return mr_entry_compare_keys (a->slice.entries[0], current (a), b->slice.entries[0], current (b));
}

/* Keeps the two earliest of the records that it is given. */
static void
note_twin (MrPairing *pairing, Side *side, MrRecord record)
{
  MrTwins *twins = &side->twins;

  record.key = mr_text_copy (record.key, side->arena);
  record.payload = mr_text_copy (record.payload, side->arena);
  if (!twins->first.key.data || record.sequence < twins->first.sequence) {
    twins->second = twins->first;
    twins->first = record;
  } else if (!twins->second.key.data || record.sequence < twins->second.sequence) {
    twins->second = record;
  }
  pairing->has_twins = TRUE;
}

/* Moves a side's current record into the pair, and adds its size to `bytes`. */
G_ALWAYS_INLINE static inline gboolean
take (MrPairing *pairing, guint number, MrPair *pair, gsize *bytes, MrArena *arena, GError **error)
{
  Side *side = &pairing->sides[number];
  MrSortEntry entry = side->slice.entries[0];
  MrText record = mr_entry_record (side->slice.base, entry);

  if (side->spilled)
    record = mr_text_copy (record, arena);
  else if (mr_entry_key_size (entry) > sizeof entry.prefix && side->slice.count > MR_ENTRY_LOOKAHEAD)
    mr_entry_prefetch (side->slice.base, side->slice.entries[MR_ENTRY_LOOKAHEAD]);
  pair->sides[number] = record.data;
  *bytes += record.size;
  side->slice.entries++;
  side->slice.count--;
  if (!refill (side, error))
    return FALSE;
  if (side->slice.count
      && mr_entry_compare_keys (entry, record.data, side->slice.entries[0], current (side)) == 0) {
    note_twin (pairing, side, mr_record_read (record.data));
    note_twin (pairing, side, mr_record_read (current (side)));
  }
  return TRUE;
}

/* A mark on the record that was just taken from a side stands for a record of the other. */
static inline void
take_mark (MrPairing *pairing, guint number, MrPair *pair)
{
  guint64 mark = *pairing->sides[number].mark++;
  Side *other = &pairing->sides[!number];

  if (mark & MR_MARKED && G_UNLIKELY (pair->sides[!number])) {
    MrRecord marker = mr_record_read (pair->sides[number]);

    marker.sequence = mark - MR_MARKED;
    if (!other->twins.first.key.data)
      note_twin (pairing, other, mr_record_read (pair->sides[!number]));
    note_twin (pairing, other, marker);
  } else if (mark & MR_MARKED) {
    pair->sides[!number] = pair->sides[number];
  }
}

MrPair *
mr_pairing_read (MrPairing *pairing, guint32 most, MrArena *arena, guint32 *count, GError **error)
{
  MrPair *pairs = mr_arena_array0 (arena, MrPair, most);
  Side *sides = pairing->sides;
  guint marked = sides[1].marks != NULL;
  guint32 n = 0;

  if (!pairing->has_twins && (!refill (&sides[0], error) || !refill (&sides[1], error)))
    return NULL;
  for (gsize bytes = 0; n < most && bytes < MR_READ_BYTES && !pairing->has_twins
                        && (sides[0].slice.count || sides[1].slice.count);
       n += !pairing->has_twins) {
    int order = compare_sides (&sides[0], &sides[1]);

    if ((order <= 0 && !take (pairing, 0, &pairs[n], &bytes, arena, error))
        || (order >= 0 && !take (pairing, 1, &pairs[n], &bytes, arena, error)))
      return NULL;
    if (sides[marked].marks && pairs[n].sides[marked])
      take_mark (pairing, marked, &pairs[n]);
  }
  *count = n;
  return pairs;
}

const MrTwins *
mr_pairing_twins (const MrPairing *pairing)
{
  return pairing->has_twins ? &pairing->sides[!pairing->sides[0].twins.first.key.data].twins : NULL;
}

void
mr_pairs_payloads (const MrPair *pairs, MrRows rows, guint32 length, MrArena *arena, MrText *payloads[2])
{
  for (guint side = 0; side < 2; side++) {
    MrText *texts = payloads[side] = mr_arena_array (arena, MrText, length);

    MR_EACH_ROW (row, rows) {
      const char *ahead =
          pairs[mr_rows_at (rows, MIN (row_i + MR_ENTRY_LOOKAHEAD, rows.count - 1))].sides[side];

      if (ahead) {
        __builtin_prefetch (ahead);
        __builtin_prefetch (ahead + MR_ALIGN);
      }
      texts[row] = pairs[row].sides[side] ? mr_record_read (pairs[row].sides[side]).payload : (MrText){ 0 };
    }
  }
}
