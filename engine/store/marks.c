/* A hash table leads to a mark, which until it is set says where its record is. Each is a wait for memory, so
 * a band of records takes each of these steps together. */
#include "engine/store/marks.h"

#include "engine/data/hash-seed.h"
#include "engine/store/entry.h"
#include "engine/store/parallel.h"
#include "engine/store/region.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  MOST_PROBES = 16, /* past which a record is missed, so that no keys can make it slow */
  BAND = 256,
  TURN = 256 * BAND, /* entries that a thread takes at a time */
};

struct MrMarks {
  MrSlice sorted;
  MrRegion region;
  guint64 *marks;
  guint32 *slots; /* 0, or 1 more than the number of an entry, below some bits of its hash */
  guint64 n_slots;
  guint32 number_mask;
  guint64 factor; /* of hashes: 1, or 0 to have all collide. With a seed, spills would vary in size. */
};

/* A key of up to 8 bytes is known from its entry alone. */
static inline guint64
hash_of (const MrMarks *marks, MrText key, guint64 prefix)
{
  if (key.size > sizeof prefix)
    return XXH3_64bits (key.data, key.size) * marks->factor;
  prefix &= mr_prefix_mask (key.size);
  return XXH3_64bits (&prefix, sizeof prefix) * marks->factor;
}

static inline guint32 *
first_slot (const MrMarks *marks, guint64 hash)
{
  return &marks->slots[(hash >> 32) * marks->n_slots >> 32];
}

static inline guint32
tag_of (const MrMarks *marks, guint64 hash)
{
  return (guint32) hash & ~marks->number_mask;
}

static inline gboolean
repeats_key (MrSlice sorted, guint32 number)
{
  const MrSortEntry *entry = &sorted.entries[number];

  return number
         && mr_entry_compare_keys (entry[-1], mr_entry_start (sorted.base, entry[-1]), entry[0],
                                   mr_entry_start (sorted.base, entry[0]))
                == 0;
}

static void
index_band (MrMarks *marks, guint32 first, guint32 count)
{
  const MrSortEntry *entries = marks->sorted.entries + first;
  const char *base = marks->sorted.base;
  guint64 hashes[BAND];

  for (guint32 i = 0; i < count; i++)
    if (mr_entry_key_size (entries[i]) > sizeof entries->prefix)
      mr_entry_prefetch (base, entries[i]);
  for (guint32 i = 0; i < count; i++) {
    MrText key = { NULL, mr_entry_key_size (entries[i]) };

    hashes[i] = hash_of (
        marks, key.size > sizeof entries->prefix ? mr_record_key (mr_entry_start (base, entries[i])) : key,
        entries[i].prefix);
    __builtin_prefetch (first_slot (marks, hashes[i]), 1);
    marks->marks[first + i] = entries[i].place >> 1;
  }
  for (guint32 i = 0; i < count; i++) {
    guint32 *slot = first_slot (marks, hashes[i]), *last = slot + MOST_PROBES - 1;

    if (repeats_key (marks->sorted, first + i))
      continue;
    while (slot < last && __atomic_load_n (slot, __ATOMIC_RELAXED))
      slot++;
    /* Two threads may take one slot, and one of the records is then missed. */
    __atomic_store_n (slot, tag_of (marks, hashes[i]) | (first + i + 1), __ATOMIC_RELAXED);
  }
}

static void
index_turn (gpointer data, gsize turn, guint worker)
{
  MrMarks *marks = data;
  gsize end = MIN ((turn + 1) * TURN, marks->sorted.count);

  for (gsize first = turn * TURN; first < end; first += BAND)
    index_band (marks, (guint32) first, (guint32) MIN (BAND, end - first));
}

MrMarks *
mr_marks_new (MrSlice sorted, guint threads)
{
  gsize n_slots = 2 * (gsize) sorted.count;
  gsize size = sorted.count * sizeof (guint64) + (n_slots + MOST_PROBES) * sizeof (guint32);
  MrRegion region;

  if (!sorted.count || sorted.count > G_MAXINT32 || !mr_region_init (&region, size, size, NULL))
    return NULL;

  MrMarks *marks = g_new (MrMarks, 1);
  guint64 *start = (void *) region.data;
  *marks = (MrMarks){ sorted,
                      region,
                      start,
                      (void *) (start + sorted.count),
                      n_slots,
                      (1U << g_bit_storage (sorted.count)) - 1,
                      mr_hash_seed () & 1 };
  mr_parallel_for (threads, (sorted.count + (gsize) TURN - 1) / TURN, index_turn, marks);
  return marks;
}

void
mr_marks_free (MrMarks *marks)
{
  if (marks)
    mr_region_clear (&marks->region);
  g_free (marks);
}

/* The entry that most likely has the key, or any. */
static inline guint32
likely_number (const MrMarks *marks, guint64 hash)
{
  const guint32 *slot = first_slot (marks, hash), *last = slot + MOST_PROBES - 1;

  while (slot < last && *slot && (*slot & ~marks->number_mask) != tag_of (marks, hash))
    slot++;
  return *slot ? (*slot & marks->number_mask) - 1 : 0;
}

/* Enough of an entry to find its record by. */
static inline MrSortEntry
entry_of (guint64 unset)
{
  return (MrSortEntry){ .place = unset << 1 };
}

/* `seen` is what the mark held a while ago. */
static inline gboolean
mark (MrMarks *marks, guint32 number, guint64 seen, const MrRecord *record)
{
  if (seen & MR_MARKED)
    return FALSE;

  MrRecord held = mr_record_read (mr_entry_start (marks->sorted.base, entry_of (seen)));
  return mr_text_equal (held.payload, record->payload) && mr_text_equal (held.key, record->key)
         && __atomic_compare_exchange_n (&marks->marks[number], &seen, MR_MARKED | record->sequence, FALSE,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Gives the end of the records that are kept, from `kept` on. */
static MrRecord *
sift_band (MrMarks *marks, const MrRecord *records, guint32 count, MrRecord *kept)
{
  guint64 hashes[BAND], seen[BAND];
  guint32 numbers[BAND];

  for (guint32 i = 0; i < count; i++) {
    hashes[i] = hash_of (marks, records[i].key, GUINT64_FROM_BE (mr_load_64 (records[i].key.data)));
    __builtin_prefetch (first_slot (marks, hashes[i]));
  }
  for (guint32 i = 0; i < count; i++) {
    numbers[i] = likely_number (marks, hashes[i]);
    __builtin_prefetch (&marks->marks[numbers[i]], 1);
  }
  for (guint32 i = 0; i < count + MR_ENTRY_LOOKAHEAD; i++) {
    if (i < count) {
      seen[i] = __atomic_load_n (&marks->marks[numbers[i]], __ATOMIC_RELAXED);
      if (!(seen[i] & MR_MARKED))
        mr_entry_prefetch (marks->sorted.base, entry_of (seen[i]));
    }

    guint32 due = i - MR_ENTRY_LOOKAHEAD;
    if (due < count && !mark (marks, numbers[due], seen[due], &records[due]))
      *kept++ = records[due];
  }
  return kept;
}

guint32
mr_marks_sift (MrMarks *marks, MrRecord *records, guint32 count)
{
  MrRecord *kept = records;

  for (guint32 first = 0; first < count; first += BAND)
    kept = sift_band (marks, records + first, MIN (BAND, count - first), kept);
  return (guint32) (kept - records);
}

const guint64 *
mr_marks_all (const MrMarks *marks)
{
  return marks->marks;
}
