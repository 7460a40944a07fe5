/* A tournament: each inner node of a tree over the runs holds the loser of its match, so that replacing the
 * winner takes one comparison for each level. */
#include "engine/store/merge.h"

#include "engine/store/entry.h"
#include "engine/store/region.h"

enum { LEAST_BUFFER = 16 << 10, MOST_BUFFER = 256 << 10 };

typedef struct {
  guint64 prefix; /* of its run's current record, and the largest once there is none */
  gsize run;
} Player;

struct MrRunMerge {
  MrRegion buffers;
  MrRunReader *readers;
  Player *tree; /* the winner at 0; the children of node N are 2N and 2N + 1, and run R is node `count` + R */
  guint count;
};

void
mr_merge_free (MrRunMerge *merge)
{
  if (!merge)
    return;
  mr_region_clear (&merge->buffers);
  g_free (merge->readers);
  g_free (merge->tree);
  g_free (merge);
}

static inline Player
player_of (const MrRunMerge *merge, gsize run)
{
  MrText record = merge->readers[run].record;

  return (Player){ record.size ? mr_rank_word (mr_record_rank (record.data), 0) : G_MAXUINT64, run };
}

static gboolean
wins_tie (const MrRunMerge *merge, Player a, Player b)
{
  MrText record_a = merge->readers[a.run].record, record_b = merge->readers[b.run].record;

  if (!record_a.size || !record_b.size)
    return record_a.size != 0;

  return mr_key_compare (mr_record_rank (record_a.data), mr_record_rank (record_b.data)) < 0;
}

static inline gboolean
wins (const MrRunMerge *merge, Player a, Player b)
{
  return G_UNLIKELY (a.prefix == b.prefix) ? wins_tie (merge, a, b) : a.prefix < b.prefix;
}

/* Gives the winner below a node. */
static Player
play (MrRunMerge *merge, gsize node)
{
  if (node >= merge->count)
    return player_of (merge, node - merge->count);

  Player left = play (merge, 2 * node), right = play (merge, 2 * node + 1);
  gboolean left_wins = wins (merge, left, right);
  merge->tree[node] = left_wins ? right : left;
  return left_wins ? left : right;
}

MrText
mr_merge_record (const MrRunMerge *merge)
{
  return merge->readers[merge->tree[0].run].record;
}

gboolean
mr_merge_advance (MrRunMerge *merge, GError **error)
{
  Player *tree = merge->tree;
  MrRunReader *reader = &merge->readers[tree[0].run];

  if (!mr_run_reader_next (reader, error))
    return FALSE;
  __builtin_prefetch (reader->record.data + reader->record.size + MR_ALIGN);

  Player winner = player_of (merge, tree[0].run);
  for (gsize node = (merge->count + winner.run) / 2; node; node /= 2) {
    /* Who wins cannot be predicted, so the two change places without a branch. */
    guint64 swap = -(guint64) wins (merge, tree[node], winner);
    Player difference = { (tree[node].prefix ^ winner.prefix) & swap, (tree[node].run ^ winner.run) & swap };

    tree[node] = (Player){ tree[node].prefix ^ difference.prefix, tree[node].run ^ difference.run };
    winner = (Player){ winner.prefix ^ difference.prefix, winner.run ^ difference.run };
  }
  tree[0] = winner;
  return TRUE;
}

static gsize
least_buffer (MrSpilledRun run)
{
  return MAX (mr_run_reader_least (run), LEAST_BUFFER);
}

/* How many of the first runs can be read at once; at least two, or there would be no progress. */
static guint
count_fitting (const GArray *runs, gsize memory)
{
  gsize needed = 0;

  for (guint count = 0; count < runs->len; count++) {
    needed += least_buffer (g_array_index (runs, MrSpilledRun, count));
    if (needed > memory && count >= 2)
      return count;
  }
  return runs->len;
}

static MrRunMerge *
open_runs (const MrSpill *spill, const MrSpilledRun *runs, guint count, gsize memory, GError **error)
{
  g_autoptr (MrRunMerge) merge = g_new0 (MrRunMerge, 1);
  gsize least = 0;

  for (guint i = 0; i < count; i++)
    least += least_buffer (runs[i]);

  gsize extra = MIN ((memory - MIN (memory, least)) / MAX (count, 1), MOST_BUFFER - LEAST_BUFFER);
  if (!mr_region_init (&merge->buffers, least + extra * count, least + extra * count, error))
    return NULL;
  merge->count = count;
  merge->readers = g_new0 (MrRunReader, count);
  merge->tree = g_new (Player, count);

  char *buffer = merge->buffers.data;
  for (guint i = 0; i < count; i++) {
    merge->readers[i] = mr_run_reader (spill, runs[i], buffer, least_buffer (runs[i]) + extra);
    buffer += merge->readers[i].capacity;
    if (!mr_run_reader_next (&merge->readers[i], error))
      return NULL;
  }
  merge->tree[0] = play (merge, 1);
  return g_steal_pointer (&merge);
}

/* Replaces the first runs by one at the end. */
static gboolean
merge_first (MrSpill *spill, GArray *runs, guint count, gsize memory, GError **error)
{
  const MrSpilledRun *first = &g_array_index (runs, MrSpilledRun, 0);
  g_autoptr (MrRunMerge) merge = open_runs (spill, first, count, memory, error);
  g_autofree char *buffer = g_malloc (LEAST_BUFFER + MR_PAD);
  MrRunWriter writer = mr_run_writer (spill, buffer, LEAST_BUFFER);

  if (!merge)
    return FALSE;
  for (MrText record; (record = mr_merge_record (merge)).size;)
    if (!mr_run_writer_copy (&writer, record, error) || !mr_merge_advance (merge, error))
      return FALSE;
  if (!mr_run_writer_flush (&writer, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    mr_spill_discard (spill, first[i].offset, first[i].size);
  g_array_remove_range (runs, 0, count);
  g_array_append_val (runs, writer.run);
  return TRUE;
}

MrRunMerge *
mr_merge_new (MrSpill *spill, GArray *runs, gsize memory, GError **error)
{
  gsize for_readers = memory - MIN (memory, LEAST_BUFFER);

  /* Only so many are merged early that the rest fit. */
  for (guint count; (count = count_fitting (runs, for_readers)) < runs->len;)
    if (!merge_first (spill, runs, MIN (count, runs->len - count + 1), for_readers, error))
      return NULL;
  return open_runs (spill, &g_array_index (runs, MrSpilledRun, 0), runs->len, for_readers, error);
}
