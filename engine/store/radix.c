/* Sorts entries by radix, from the most significant end.
 *
 * A pass spreads a range of entries into buckets by the leading bits in which their prefixes differ, moving
 * them from one array to the same range of the other. Small buckets are finished by insertion. Where all
 * prefixes are equal, they are replaced by the next bytes in which the records differ, and put back
 * afterwards. The threads share each pass over a large range, and then take whole buckets. */
#include "engine/store/entry.h"
#include "engine/store/parallel.h"

#include <stdlib.h>

enum {
  FEW = 24,               /* entries that insertion sorts faster */
  MOST_BITS = 11,         /* more buckets than this are slow to write to */
  THREAD_SHARE = 1 << 15, /* the fewest entries that are worth a thread */
  /* Keys such as b, ab, aab, ... could otherwise take a pass, and a frame of the stack, for each few. */
  MOST_PASSES = 40,
  MOST_THREADS = 64,
};

typedef struct {
  const char *base;
  MrSortEntry *at;    /* where the entries are */
  MrSortEntry *other; /* the same range of the other array */
  MrSortEntry *home;  /* which of the two they must end up in */
  gsize count;
  gsize depth; /* the ranks agree before this byte, and the prefixes start at it */
  guint passes;
  guint threads;
} Range;

typedef struct {
  guint64 least, most;
} Bounds;

/* How prefixes map to buckets. */
typedef struct {
  guint64 least;
  guint shift, buckets;
} Digit;

/* A pass over a range, in one share for each thread. */
typedef struct {
  Range range;
  Bounds *bounds; /* of each share */
  gsize
      *shared; /* for each share, the bytes past the depth that all its ranks have in common with the first */
  MrText first;
  Digit digit;
  gsize *next; /* for each share and bucket, a count and then a position */
} Pass;

static void sort_range (Range range);

static Range
part_of (const Range *range, gsize start, gsize end)
{
  return (Range){ range->base, range->at + start, range->other + start, range->home + start,
                  end - start, range->depth,      range->passes,        1 };
}

static Range
share_of (const Range *range, gsize share)
{
  return part_of (range, range->count * share / range->threads, range->count * (share + 1) / range->threads);
}

static inline MrText
rank_of (const char *base, MrSortEntry entry)
{
  return mr_record_rank (mr_entry_start (base, entry));
}

static int
compare_entries (const void *a, const void *b, void *data)
{
  const MrSortEntry *entry_a = a, *entry_b = b;
  const Range *range = data;

  if (entry_a->prefix != entry_b->prefix)
    return entry_a->prefix < entry_b->prefix ? -1 : 1;

  MrText rank_a = rank_of (range->base, *entry_a), rank_b = rank_of (range->base, *entry_b);
  gsize size = MIN (rank_a.size, rank_b.size);
  return size > range->depth
             ? memcmp (rank_a.data + range->depth, rank_b.data + range->depth, size - range->depth)
             : 0;
}

static void
sort_by_insertion (Range *range)
{
  MrSortEntry *home = range->home;
  const MrSortEntry *at = range->at;

  for (gsize i = 0, count = range->count; i < count; i++) {
    MrSortEntry entry = at[i];
    gsize to = i;

    for (; to && home[to - 1].prefix >= entry.prefix; to--) {
      if (G_UNLIKELY (home[to - 1].prefix == entry.prefix)
          && compare_entries (&home[to - 1], &entry, range) <= 0)
        break;
      home[to] = home[to - 1];
    }
    home[to] = entry;
  }
}

static void
go_home (const Range *range)
{
  if (range->at != range->home)
    memcpy (range->home, range->at, range->count * sizeof (MrSortEntry));
}

static void
find_bounds (gpointer data, gsize share, guint worker)
{
  Pass *pass = data;
  Range range = share_of (&pass->range, share);
  Bounds bounds = { G_MAXUINT64, 0 };

  for (gsize i = 0; i < range.count; i++) {
    bounds.least = MIN (bounds.least, range.at[i].prefix);
    bounds.most = MAX (bounds.most, range.at[i].prefix);
  }
  pass->bounds[share] = bounds;
}

static void
count_buckets (gpointer data, gsize share, guint worker)
{
  Pass *pass = data;
  Range range = share_of (&pass->range, share);
  Digit digit = pass->digit;
  gsize *counts = memset (pass->next + share * digit.buckets, 0, digit.buckets * sizeof (gsize));

  for (gsize i = 0; i < range.count; i++)
    counts[(range.at[i].prefix - digit.least) >> digit.shift]++;
}

static void
spread (gpointer data, gsize share, guint worker)
{
  Pass *pass = data;
  Range range = share_of (&pass->range, share);
  Digit digit = pass->digit;
  gsize *next = pass->next + share * digit.buckets;
  MrSortEntry *to = pass->range.other;

  for (gsize i = 0; i < range.count; i++) {
    MrSortEntry *place = &to[next[(range.at[i].prefix - digit.least) >> digit.shift]++];

    *place = range.at[i];
    __builtin_prefetch (place + MR_ALIGN / sizeof *place, 1);
  }
}

/* Notes how far the ranks agree while they are at hand, so that a long common start takes two passes. */
static void
load_prefixes (gpointer data, gsize share, guint worker)
{
  Pass *pass = data;
  Range range = share_of (&pass->range, share);
  MrText first = pass->first;
  gsize shared = first.size - range.depth;

  for (gsize i = 0; i < range.count; i++) {
    if (i + MR_ENTRY_LOOKAHEAD < range.count)
      __builtin_prefetch (mr_entry_start (range.base, range.at[i + MR_ENTRY_LOOKAHEAD]) + range.depth);

    MrText rank = rank_of (range.base, range.at[i]);
    gsize same = 0;
    range.at[i].prefix = mr_rank_word (rank, range.depth);
    while (same < shared
           && mr_rank_word (rank, range.depth + same) == mr_rank_word (first, range.depth + same))
      same += sizeof (guint64);
    shared = MIN (shared, same);
  }
  pass->shared[share] = shared;
}

static void
each_share (Pass *pass, MrTurnFunc func)
{
  if (pass->range.threads > 1)
    mr_parallel_for (pass->range.threads, pass->range.threads, func, pass);
  else
    func (pass, 0, 0);
}

/* Gives how many more bytes the ranks have in common, to within a word. */
static gsize
descend (Pass *pass, gsize bytes)
{
  gsize shared = G_MAXSIZE;

  pass->range.depth += bytes;
  each_share (pass, load_prefixes);
  for (guint share = 0; share < pass->range.threads; share++)
    shared = MIN (shared, pass->shared[share]);
  return shared;
}

static void
sort_ties (Pass *pass)
{
  Range *range = &pass->range;
  guint64 prefix = range->at[0].prefix;
  gsize size = (pass->first = rank_of (range->base, range->at[0])).size;

  /* No rank is the start of another, so where one has ended they are all the same. */
  if (range->depth + sizeof prefix >= size) {
    go_home (range);
    return;
  }

  gsize shared = descend (pass, sizeof prefix);
  if (shared && range->depth + shared < size)
    descend (pass, shared);
  range->passes++;
  sort_range (*range);
  for (gsize i = 0; i < range->count; i++)
    range->home[i].prefix = prefix;
}

static Digit
choose_digit (Bounds bounds, gsize count)
{
  guint span = 64 - (guint) __builtin_clzll (bounds.most - bounds.least);
  guint bits = MIN (MIN (span, MOST_BITS), g_bit_storage (count));

  return (Digit){ bounds.least, span - bits, (guint) ((bounds.most - bounds.least) >> (span - bits)) + 1 };
}

/* After the spreading, when the last share's positions are the buckets' ends. */
static inline gsize
bucket_start (const Pass *pass, gsize bucket)
{
  return bucket ? pass->next[(gsize) (pass->range.threads - 1) * pass->digit.buckets + bucket - 1] : 0;
}

static gboolean
is_large (const Pass *pass, gsize count)
{
  return count >= 2 * THREAD_SHARE && count > pass->range.count / pass->range.threads / 4;
}

static void
sort_bucket (gpointer data, gsize bucket, guint worker)
{
  const Pass *pass = data;
  Range range = part_of (&pass->range, bucket_start (pass, bucket), bucket_start (pass, bucket + 1));

  if (!is_large (pass, range.count))
    sort_range (range);
}

static void
sort_buckets_together (Pass *pass)
{
  for (gsize bucket = 0; bucket < pass->digit.buckets; bucket++) {
    Range range = part_of (&pass->range, bucket_start (pass, bucket), bucket_start (pass, bucket + 1));

    range.threads = pass->range.threads;
    if (is_large (pass, range.count))
      sort_range (range);
  }
  mr_parallel_for (pass->range.threads, pass->digit.buckets, sort_bucket, pass);
}

/* Neighbouring small buckets take one insertion sort, in which no entry leaves its bucket. */
static void
sort_buckets_alone (const Pass *pass)
{
  gsize done = 0, start = 0;
  Range small;

  for (gsize bucket = 0; bucket < pass->digit.buckets; start = pass->next[bucket++]) {
    if (pass->next[bucket] - start <= FEW)
      continue;
    small = part_of (&pass->range, done, start);
    sort_by_insertion (&small);
    done = pass->next[bucket];
    sort_range (part_of (&pass->range, start, done));
  }
  small = part_of (&pass->range, done, pass->range.count);
  sort_by_insertion (&small);
}

static void
sort_by_digit (Pass *pass, Bounds bounds)
{
  Range *range = &pass->range;
  Digit digit = pass->digit = choose_digit (bounds, range->count);
  g_autofree gsize *next = pass->next = g_new (gsize, (gsize) range->threads * digit.buckets);
  gsize position = 0;

  each_share (pass, count_buckets);
  for (gsize bucket = 0; bucket < digit.buckets; bucket++) {
    for (gsize share = 0; share < range->threads; share++) {
      gsize count = next[share * digit.buckets + bucket];

      next[share * digit.buckets + bucket] = position;
      position += count;
    }
  }
  each_share (pass, spread);

  MrSortEntry *emptied = range->at;
  range->at = range->other;
  range->other = emptied;
  range->passes++;
  if (range->threads > 1)
    sort_buckets_together (pass);
  else
    sort_buckets_alone (pass);
}

static void
sort_range (Range range)
{
  if (range.count <= FEW) {
    sort_by_insertion (&range);
    return;
  }
  if (range.passes >= MOST_PASSES) {
    go_home (&range);
    qsort_r (range.home, range.count, sizeof (MrSortEntry), compare_entries, &range);
    return;
  }

  Bounds bounds[MOST_THREADS];
  gsize shared[MOST_THREADS];
  range.threads = (guint) CLAMP (range.count / THREAD_SHARE, 1, MIN (range.threads, MOST_THREADS));

  Pass pass = { .range = range, .bounds = bounds, .shared = shared };
  each_share (&pass, find_bounds);
  for (guint share = 1; share < range.threads; share++)
    bounds[0] =
        (Bounds){ MIN (bounds[0].least, bounds[share].least), MAX (bounds[0].most, bounds[share].most) };
  if (bounds[0].least == bounds[0].most)
    sort_ties (&pass);
  else
    sort_by_digit (&pass, bounds[0]);
}

void
mr_entries_sort (const char *base, MrSortEntry *entries, MrSortEntry *spare, gsize count, guint threads)
{
  sort_range ((Range){ base, entries, spare, entries, count, .threads = MAX (threads, 1) });
}
