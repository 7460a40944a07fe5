/* What stands for a record while it is sorted: 16 bytes that settle most comparisons without it. */
#pragma once

#include "engine/store/keys.h"
#include "engine/store/sorter.h"

struct MrSortEntry {
  guint64 prefix; /* the first 8 bytes of the record's rank, as a number */
  guint64 place;  /* where the record starts past some base, its size, and its key's */
};

enum { MR_ENTRY_OFFSET_BITS = 40 };

/* For the first `size` bytes of a prefix. */
static inline guint64
mr_prefix_mask (gsize size)
{
  return size >= 8 ? G_MAXUINT64 : ~(G_MAXUINT64 >> 8 * size);
}

/* Bytes `depth` to `depth + 7` of a rank, with zeros past its end. */
static inline guint64
mr_rank_word (MrText rank, gsize depth)
{
  if (depth >= rank.size)
    return 0;

  return GUINT64_FROM_BE (mr_load_64 (rank.data + depth)) & mr_prefix_mask (rank.size - depth);
}

/* Sizes that do not fit stop at the largest that does. */
static inline MrSortEntry
mr_entry_of (MrText record, gsize offset)
{
  return (MrSortEntry){ mr_rank_word (mr_record_rank (record.data), 0),
                        (guint64) offset << 24 | MIN (record.size, G_MAXUINT16) << 8
                            | MIN (mr_record_key (record.data).size, G_MAXUINT8) };
}

static inline const char *
mr_entry_start (const char *base, MrSortEntry entry)
{
  return base + (entry.place >> 24);
}

static inline gsize
mr_entry_key_size (MrSortEntry entry)
{
  return (guint8) entry.place;
}

static inline MrText
mr_entry_record (const char *base, MrSortEntry entry)
{
  MrText record = { mr_entry_start (base, entry), (guint16) (entry.place >> 8) };

  if (G_UNLIKELY (record.size == G_MAXUINT16))
    record.size = mr_record_stored_size (record.data);
  return record;
}

/* How many entries ahead a loop over scattered records asks for them. */
enum { MR_ENTRY_LOOKAHEAD = 24 };

static inline void
mr_entry_prefetch (const char *base, MrSortEntry entry)
{
  const char *start = mr_entry_start (base, entry);

  __builtin_prefetch (start);
  __builtin_prefetch (start + MIN ((guint16) (entry.place >> 8) - 1, MR_ALIGN));
}

/* Compares the keys alone, of the records that start at `start_a` and `start_b`. */
static inline int
mr_entry_compare_keys (MrSortEntry a, const char *start_a, MrSortEntry b, const char *start_b)
{
  gsize known = MIN (mr_entry_key_size (a), mr_entry_key_size (b));
  guint64 mask = mr_prefix_mask (known);
  guint64 word_a = a.prefix & mask, word_b = b.prefix & mask;

  if (word_a != word_b || known <= 8)
    return (word_a > word_b) - (word_a < word_b);
  return mr_key_compare (mr_record_key (start_a), mr_record_key (start_b));
}

/* Sorts entries by their records' ranks, with the help of as many `spare` ones. */
void mr_entries_sort (const char *base, MrSortEntry *entries, MrSortEntry *spare, gsize count, guint threads);
