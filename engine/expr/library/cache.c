#include "engine/expr/library/cache.h"

/* Patterns that come from the data may all differ. When either limit is reached, all are forgotten. */
enum { MOST_ENTRIES = 2048, MOST_PATTERN_BYTES = 1 << 20 };

typedef struct {
  GHashTable *compiled; /* by GBytes */
  gsize pattern_bytes;
  MrText last_pattern;
  gpointer last;
} Entries;

void
mr_cache_entries_free (gpointer entries)
{
  g_hash_table_unref (((Entries *) entries)->compiled);
  g_free (entries);
}

static Entries *
entries_of (MrCache *cache)
{
  Entries *entries = g_private_get (&cache->entries);

  if (!entries) {
    entries = g_new0 (Entries, 1);
    entries->compiled =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, cache->free);
    g_private_set (&cache->entries, entries);
  }
  return entries;
}

static void
add_entry (Entries *entries, GBytes *key, gpointer compiled)
{
  if (g_hash_table_size (entries->compiled) >= MOST_ENTRIES || entries->pattern_bytes > MOST_PATTERN_BYTES) {
    g_hash_table_remove_all (entries->compiled);
    entries->pattern_bytes = 0;
  }
  entries->pattern_bytes += g_bytes_get_size (key);
  g_hash_table_insert (entries->compiled, g_bytes_ref (key), compiled);
}

gpointer
mr_cache_get (MrCache *cache, MrCall *call, MrText pattern)
{
  Entries *entries = entries_of (cache);

  if (entries->last && mr_text_equal (pattern, entries->last_pattern))
    return entries->last;

  g_autoptr (GBytes) wanted = g_bytes_new (pattern.data, pattern.size);
  g_autoptr (GError) error = NULL;
  gpointer key, compiled;
  if (!g_hash_table_lookup_extended (entries->compiled, wanted, &key, &compiled)) {
    if (!(compiled = cache->compile (pattern, &error))) {
      mr_call_fail (call, "%s", error->message);
      return NULL;
    }
    add_entry (entries, key = wanted, compiled);
  }
  entries->last_pattern =
      pattern.size ? (MrText){ g_bytes_get_data (key, NULL), pattern.size } : mr_text_empty;
  return entries->last = compiled;
}
