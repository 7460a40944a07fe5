/* The inside of a map: buckets that grow just as those of Java's HashMap or Hashtable do, or a balanced tree.
 */
#include "engine/expr/collections/collection.h"
#include "engine/expr/objects/blocks.h"

enum { USUAL_BUCKETS = 16, MOST_PLANNED = 1 << 30, LONGEST_CHAIN = 8, FEWEST_WITH_LONG_CHAINS = 64 };
/* With its place in a tree, and what the allocator adds. */
enum { ENTRY_SIZE = sizeof (MrMapEntry) + 48 };

static void
entry_free (MrMapEntry *entry)
{
  mr_cell_clear (&entry->key);
  mr_cell_clear (&entry->value);
  mr_block_free (entry, sizeof *entry);
}

void
mr_map_clear (MrObject *object)
{
  MrMap *map = (MrMap *) object;

  for (MrMapEntry *entry = map->first, *after; entry; entry = after) {
    after = entry->after;
    entry_free (entry);
  }
  mr_block_free (map->buckets, map->n_buckets * sizeof (MrMapEntry *));
  g_clear_pointer (&map->tree, g_tree_unref);
}

static guint32
spread_hash (MrCall *call, const MrMap *map, MrValue key)
{
  guint32 hash = (guint32) mr_value_hash (call, key);

  return map->order == MR_ORDER_OF_REMAINDERS ? hash & G_MAXINT32 : hash ^ hash >> 16;
}

static MrMapEntry **
bucket_of (const MrMap *map, guint32 hash)
{
  return &map->buckets[map->order == MR_ORDER_OF_REMAINDERS ? hash % map->n_buckets
                                                            : hash & (map->n_buckets - 1)];
}

typedef struct MrProbe {
  MrCall *call;
  guint manner;
  MrValue key;
} Probe;

static int
seek (gconstpointer entry, gconstpointer data)
{
  const Probe *probe = data;

  return mr_compare_in_manner (probe->call, probe->manner, probe->key,
                               mr_cell_peek (&((const MrMapEntry *) entry)->key));
}

/* GTree gives the entry that comes or goes first. */
static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const MrMapEntry *entry = a;

  return a == b ? 0 : seek (b, entry->probe);
}

static MrMapEntry *
find_hashed (MrCall *call, const MrMap *map, MrValue key, guint32 hash)
{
  MrMapEntry *entry = map->buckets ? *bucket_of (map, hash) : NULL;

  while (entry && (entry->hash != hash || !mr_value_equals (call, key, mr_cell_peek (&entry->key))))
    entry = entry->next;
  return entry;
}

MrMapEntry *
mr_map_find (MrCall *call, const MrMap *map, MrValue key)
{
  if (map->order != MR_ORDER_OF_KEYS)
    return find_hashed (call, map, key, spread_hash (call, map, key));
  /* A key that has no order fails even in an empty map. */
  mr_value_compare (call, key, key);
  return map->tree ? g_tree_search (map->tree, seek, &(Probe){ call, map->manner, key }) : NULL;
}

/* Gives the length of the chain before it. */
static guint
append_to_bucket (MrMap *map, MrMapEntry *entry)
{
  MrMapEntry **end = bucket_of (map, entry->hash);
  guint length = 0;

  for (; *end; end = &(*end)->next)
    length++;
  *end = entry;
  entry->next = NULL;
  return length;
}

static void
prepend_to_bucket (MrMap *map, MrMapEntry *entry)
{
  entry->next = *bucket_of (map, entry->hash);
  *bucket_of (map, entry->hash) = entry;
}

static gboolean
resize (MrCall *call, MrMap *map, gsize n_buckets)
{
  if (!mr_object_charge (
          call, &map->object,
          (gssize) ((n_buckets - (map->buckets ? map->n_buckets : 0)) * sizeof (MrMapEntry *))))
    return FALSE;

  const MrMap old = *map;
  gboolean reverses = map->order == MR_ORDER_OF_REMAINDERS;
  map->buckets = mr_block_new0 (n_buckets * sizeof (MrMapEntry *));
  map->n_buckets = n_buckets;
  for (MrMapEntry *entry = reverses ? mr_map_after (&old, NULL) : old.last, *next; entry; entry = next) {
    next = reverses ? mr_map_after (&old, entry) : entry->before;
    prepend_to_bucket (map, entry);
  }
  mr_block_free (old.buckets, old.n_buckets * sizeof (MrMapEntry *));
  return TRUE;
}

void
mr_map_plan (MrMap *map, gint64 capacity)
{
  gsize n_buckets = map->order == MR_ORDER_OF_REMAINDERS ? CLAMP (capacity, 1, MOST_PLANNED) : 1;

  while ((gint64) n_buckets < MIN (capacity, MOST_PLANNED))
    n_buckets *= 2;
  map->n_buckets = MAX (map->n_buckets, n_buckets);
}

static gboolean
is_crowded (const MrMap *map, gsize count)
{
  return count > map->n_buckets * 3 / 4;
}

void
mr_map_expect (MrCall *call, MrMap *map, gsize count)
{
  if (map->order == MR_ORDER_OF_REMAINDERS)
    return;
  if (count && !map->buckets)
    mr_map_plan (map, (gint64) ((float) count / 0.75F + 1));
  while (map->buckets && is_crowded (map, count) && resize (call, map, map->n_buckets * 2))
    continue;
}

static void
link_after (MrMap *map, MrMapEntry *before, MrMapEntry *entry)
{
  entry->before = before;
  entry->after = before ? before->after : map->first;
  *(entry->after ? &entry->after->before : &map->last) = entry;
  *(before ? &before->after : &map->first) = entry;
  map->count++;
  map->changes++;
}

static void
add_sorted (MrCall *call, MrMap *map, MrMapEntry *entry)
{
  if (!map->tree)
    map->tree = g_tree_new (compare_entries);
  entry->probe = &(Probe){ call, map->manner, mr_cell_peek (&entry->key) };

  GTreeNode *before = g_tree_node_previous (g_tree_insert_node (map->tree, entry, entry));
  link_after (map, before ? g_tree_node_value (before) : NULL, entry);
}

static void
add_hashed (MrCall *call, MrMap *map, MrMapEntry *entry)
{
  link_after (map, map->last, entry);
  if (append_to_bucket (map, entry) >= LONGEST_CHAIN && map->n_buckets < FEWEST_WITH_LONG_CHAINS)
    resize (call, map, map->n_buckets * 2);
  if (is_crowded (map, map->count))
    resize (call, map, map->n_buckets * 2);
}

static void
add_by_remainder (MrCall *call, MrMap *map, MrMapEntry *entry)
{
  if (is_crowded (map, map->count + 1))
    resize (call, map, map->n_buckets * 2 + 1);
  link_after (map, map->last, entry);
  prepend_to_bucket (map, entry);
}

MrMapEntry *
mr_map_enter (MrCall *call, MrMap *map, MrValue key)
{
  gboolean is_sorted = map->order == MR_ORDER_OF_KEYS;
  guint32 hash = is_sorted ? 0 : spread_hash (call, map, key);
  MrMapEntry *entry = is_sorted ? mr_map_find (call, map, key) : find_hashed (call, map, key, hash);

  if (is_sorted && !key.null && key.type == MR_TYPE_OBJECT
      && !mr_kind_description (key.object->kind)->immutable)
    mr_call_fail (call, "a %s can change, so it cannot be a sorted key", mr_kind_class (key.object->kind));
  if (mr_call_has_failed (call))
    return NULL;
  if (entry)
    return entry;
  if ((!is_sorted && !map->buckets && !resize (call, map, map->n_buckets ? map->n_buckets : USUAL_BUCKETS))
      || !mr_object_charge (call, &map->object, ENTRY_SIZE))
    return NULL;
  entry = mr_block_new0 (sizeof *entry);
  entry->hash = hash;
  if (!mr_cell_set (call, &map->object, &entry->key, key)) {
    mr_block_free (entry, sizeof *entry);
    return NULL;
  }
  (is_sorted                              ? add_sorted
   : map->order == MR_ORDER_OF_REMAINDERS ? add_by_remainder
                                          : add_hashed) (call, map, entry);
  return entry;
}

void
mr_map_remove (MrCall *call, MrMap *map, MrMapEntry *entry)
{
  if (map->tree) {
    entry->probe = &(Probe){ call, map->manner, mr_cell_peek (&entry->key) };
    g_tree_remove (map->tree, entry);
  } else {
    MrMapEntry **place = bucket_of (map, entry->hash);

    while (*place != entry)
      place = &(*place)->next;
    *place = entry->next;
  }
  *(entry->before ? &entry->before->after : &map->first) = entry->after;
  *(entry->after ? &entry->after->before : &map->last) = entry->before;
  map->count--;
  map->changes++;
  mr_object_charge (call, &map->object, -(gssize) ENTRY_SIZE - entry->key.size - entry->value.size);
  entry_free (entry);
}

MrMapEntry *
mr_map_after (const MrMap *map, const MrMapEntry *entry)
{
  if (map->order == MR_ORDER_OF_PUTTING || map->order == MR_ORDER_OF_KEYS)
    return entry ? entry->after : map->first;
  if (entry && entry->next)
    return entry->next;

  gssize step = map->order == MR_ORDER_OF_REMAINDERS ? -1 : 1, end = (gssize) map->n_buckets;
  gssize first = entry ? bucket_of (map, entry->hash) - map->buckets + step : step < 0 ? end - 1 : 0;
  for (gssize i = first; map->count && i >= 0 && i < end; i += step)
    if (map->buckets[i])
      return map->buckets[i];
  return NULL;
}
