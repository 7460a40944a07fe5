#include "engine/store/sieve.h"

struct MrSieve {
  MrKeyTable *table;
  gsize key_memory;
  guint32 count;
  gboolean closed;
  MrSorter *deferred;
  GString *last_key; /* of the records read so far; NULL before the first */
};

MrSieve *
mr_sieve_new (MrWorkspace *workspace, gsize key_memory, gsize row_memory, GError **error)
{
  MrSorter *deferred = mr_sorter_new (workspace, row_memory, error);
  if (!deferred)
    return NULL;

  MrSieve *sieve = g_new (MrSieve, 1);
  *sieve =
      (MrSieve){ .table = mr_key_table_new (key_memory), .key_memory = key_memory, .deferred = deferred };
  return sieve;
}

void
mr_sieve_free (MrSieve *sieve)
{
  if (!sieve)
    return;
  mr_key_table_free (sieve->table);
  mr_sorter_free (sieve->deferred);
  if (sieve->last_key)
    g_string_free (sieve->last_key, TRUE);
  g_free (sieve);
}

void
mr_sieve_number (MrSieve *sieve, const MrText *keys, guint32 count, guint32 *numbers)
{
  guint32 done = 0;

  if (!sieve->closed) {
    done = mr_key_table_add (sieve->table, keys, count, numbers);
    sieve->count = mr_key_table_count (sieve->table);
    sieve->closed = done < count;
  }
  mr_key_table_find (sieve->table, keys + done, count - done, numbers + done);
}

guint32
mr_sieve_count (const MrSieve *sieve)
{
  return sieve->count;
}

gint64
mr_sieve_share (MrSieve *sieve, gsize taken)
{
  mr_key_table_limit (sieve->table, sieve->key_memory - MIN (taken, sieve->key_memory));
  return (gint64) (sieve->key_memory - taken - mr_key_table_size (sieve->table));
}

void
mr_sieve_close (MrSieve *sieve)
{
  sieve->closed = TRUE;
}

gboolean
mr_sieve_is_closed (const MrSieve *sieve)
{
  return sieve->closed;
}

void
mr_sieve_forget (MrSieve *sieve)
{
  mr_key_table_free (sieve->table);
  sieve->table = mr_key_table_new (0);
  sieve->closed = TRUE;
}

gboolean
mr_sieve_defer (MrSieve *sieve, const MrRecord *records, guint32 count, GError **error)
{
  return count == 0 || mr_sorter_add (sieve->deferred, records, count, error);
}

gboolean
mr_sieve_finish (MrSieve *sieve, GError **error)
{
  mr_sieve_forget (sieve);
  return mr_sorter_finish (sieve->deferred, error);
}

gboolean
mr_sieve_read (MrSieve *sieve, guint32 most, MrArena *arena, MrSifted *sifted, GError **error)
{
  MrSlice slice;

  *sifted = (MrSifted){ 0 };
  if (!mr_sorter_read (sieve->deferred, most, arena, &slice, error))
    return FALSE;
  if (slice.count == 0)
    return TRUE;

  const MrRecord *records = mr_slice_records (slice, arena);
  guint8 *firsts = mr_arena_array (arena, guint8, slice.count);
  GString *before = sieve->last_key;
  firsts[0] = !before || !mr_text_equal (records[0].key, (MrText){ before->str, before->len });
  for (guint32 i = 1; i < slice.count; i++)
    firsts[i] = !mr_text_equal (records[i].key, records[i - 1].key);

  MrText last = records[slice.count - 1].key;
  sieve->last_key = g_string_append_len (before ? g_string_truncate (before, 0) : g_string_new (NULL),
                                         last.data, (gssize) last.size);
  *sifted = (MrSifted){ records, firsts, slice.count };
  return TRUE;
}
