/* It goes by entries, so records in memory whose keys differ early are not touched until they are opened. */
#include "engine/store/pairing.h"

#include "engine/store/entry.h"

enum { SLICE_RECORDS = 4096 };

typedef struct {
  MrSorter *sorter;
  MrArena *arena; /* of the slice */
  MrSlice slice;  /* what is left of it; empty only at the start and the end */
  gboolean spilled;
} Side;

struct MrPairing {
  Side sides[2];
  gboolean has_twins;
  MrTwins twins;
};

MrPairing *
mr_pairing_new (MrSorter *first, MrSorter *second)
{
  MrPairing *pairing = g_new0 (MrPairing, 1);

  pairing->sides[0] = (Side){ first, mr_arena_new (), .spilled = mr_sorter_has_spilled (first) };
  pairing->sides[1] = (Side){ second, mr_arena_new (), .spilled = mr_sorter_has_spilled (second) };
  return pairing;
}

void
mr_pairing_free (MrPairing *pairing)
{
  mr_arena_free (pairing->sides[0].arena);
  mr_arena_free (pairing->sides[1].arena);
  g_free (pairing);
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

static void
note_twins (MrPairing *pairing, guint number, MrText first)
{
  Side *side = &pairing->sides[number];

  if (!pairing->has_twins)
    pairing->twins = (MrTwins){ number, mr_record_read (mr_text_copy (first, side->arena).data),
                                mr_record_read (current (side)) };
  pairing->has_twins = TRUE;
}

/* Moves a side's current record into the pair, and adds its size to `bytes`. */
static inline gboolean
take (MrPairing *pairing, guint number, MrPair *pair, gsize *bytes, MrArena *arena, GError **error)
{
  Side *side = &pairing->sides[number];
  MrEntry entry = side->slice.entries[0];
  MrText record = mr_entry_record (side->slice.base, entry);

  if (side->spilled)
    record = mr_text_copy (record, arena);
  else if ((guint8) entry.place > sizeof entry.prefix && side->slice.count > MR_ENTRY_LOOKAHEAD)
    mr_entry_prefetch (side->slice.base, side->slice.entries[MR_ENTRY_LOOKAHEAD]);
  pair->sides[number] = record.data;
  *bytes += record.size;
  side->slice.entries++;
  side->slice.count--;
  if (!refill (side, error))
    return FALSE;
  if (side->slice.count
      && mr_entry_compare_keys (entry, record.data, side->slice.entries[0], current (side)) == 0)
    note_twins (pairing, number, record);
  return TRUE;
}

MrPair *
mr_pairing_read (MrPairing *pairing, guint32 most, MrArena *arena, guint32 *count, GError **error)
{
  MrPair *pairs = mr_arena_array0 (arena, MrPair, most);
  Side *sides = pairing->sides;
  guint32 n = 0;

  if (!refill (&sides[0], error) || !refill (&sides[1], error))
    return NULL;
  for (gsize bytes = 0; n < most && bytes < MR_READ_BYTES && !pairing->has_twins
                        && (sides[0].slice.count || sides[1].slice.count);
       n += !pairing->has_twins) {
    int order = compare_sides (&sides[0], &sides[1]);

    if ((order <= 0 && !take (pairing, 0, &pairs[n], &bytes, arena, error))
        || (order >= 0 && !take (pairing, 1, &pairs[n], &bytes, arena, error)))
      return NULL;
  }
  *count = n;
  return pairs;
}

const MrTwins *
mr_pairing_twins (const MrPairing *pairing)
{
  return pairing->has_twins ? &pairing->twins : NULL;
}

void
mr_pairs_payloads (const MrPair *pairs, guint32 count, MrArena *arena, MrText *payloads[2])
{
  for (guint side = 0; side < 2; side++) {
    MrText *texts = payloads[side] = mr_arena_array (arena, MrText, count);

    for (guint32 i = 0; i < count; i++) {
      const char *ahead = pairs[MIN (i + MR_ENTRY_LOOKAHEAD, count - 1)].sides[side];

      if (ahead) {
        __builtin_prefetch (ahead);
        __builtin_prefetch (ahead + MR_ALIGN);
      }
      texts[i] = pairs[i].sides[side] ? mr_record_read (pairs[i].sides[side]).payload : (MrText){ 0 };
    }
  }
}
