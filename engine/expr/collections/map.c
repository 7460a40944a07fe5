/* Maps and sets, and the views and entries of a map. */
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"

#define EACH_ENTRY(entry, map)                                                                               \
  for (MrMapEntry *entry = mr_map_after (map, NULL); entry; entry = mr_map_after (map, entry))

/* A Map.Entry. It is a copy, so that it outlasts its place in the map. */
typedef struct {
  MrObject object;
  MrMap *map;
  MrCell key, value;
} Pair;

static void
describe_pair (MrCall *call, const MrMap *map, const MrCell *key, const MrCell *value, MrBuilder *text)
{
  mr_value_describe (call, mr_cell_peek (key), text);
  mr_builder_add_char (text, '=');
  if (value->type == MR_TYPE_OBJECT && value->object == &map->object)
    mr_builder_add (text, mr_text_of ("(this Map)"));
  else
    mr_value_describe (call, mr_cell_peek (value), text);
}

static guint32
hash_pair (MrCall *call, const MrCell *key, const MrCell *value)
{
  return (guint32) (mr_value_hash (call, mr_cell_peek (key)) ^ mr_value_hash (call, mr_cell_peek (value)));
}

static gboolean
cells_equal (MrCall *call, const MrCell *a, const MrCell *b)
{
  return mr_value_equals (call, mr_cell_peek (a), mr_cell_peek (b));
}

static void
pair_clear (MrObject *object)
{
  Pair *pair = (Pair *) object;

  mr_object_unref (&pair->map->object);
  mr_cell_clear (&pair->key);
  mr_cell_clear (&pair->value);
}

static void
pair_describe (MrCall *call, MrObject *pair, MrBuilder *text)
{
  describe_pair (call, ((Pair *) pair)->map, &((Pair *) pair)->key, &((Pair *) pair)->value, text);
}

static gboolean
pair_equals (MrCall *call, MrObject *a, MrObject *b)
{
  return cells_equal (call, &((Pair *) a)->key, &((Pair *) b)->key)
         && cells_equal (call, &((Pair *) a)->value, &((Pair *) b)->value);
}

static gint32
pair_hash (MrCall *call, MrObject *pair)
{
  return (gint32) hash_pair (call, &((Pair *) pair)->key, &((Pair *) pair)->value);
}

static void
map_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  const MrMap *map = (MrMap *) object;
  const char *separator = "";

  mr_builder_add_char (text, '{');
  EACH_ENTRY (entry, map)
  {
    mr_builder_add (text, mr_text_of (separator));
    describe_pair (call, map, &entry->key, &entry->value, text);
    separator = ", ";
  }
  mr_builder_add_char (text, '}');
}

static gboolean
map_equals (MrCall *call, MrObject *a, MrObject *b)
{
  for (const MrMapEntry *entry = ((MrMap *) a)->first; entry; entry = entry->after) {
    const MrMapEntry *other = mr_map_find (call, (MrMap *) b, mr_cell_peek (&entry->key));

    if (!other || !cells_equal (call, &entry->value, &other->value))
      return FALSE;
  }
  return ((MrMap *) a)->count == ((MrMap *) b)->count;
}

static gint32
map_hash (MrCall *call, MrObject *map)
{
  guint32 hash = 0;

  for (const MrMapEntry *entry = ((MrMap *) map)->first; entry; entry = entry->after)
    hash += hash_pair (call, &entry->key, &entry->value);
  return (gint32) hash;
}

static gboolean
set_equals (MrCall *call, MrObject *a, MrObject *b)
{
  MR_EACH_ELEMENT (value, a)
  if (!mr_collection_has (call, b, value))
    return FALSE;
  return mr_collection_size (a) == mr_collection_size (b);
}

static gint32
set_hash (MrCall *call, MrObject *set)
{
  guint32 hash = 0;

  MR_EACH_ELEMENT (value, set)
  hash += (guint32) mr_value_hash (call, value);
  return (gint32) hash;
}

void
mr_view_clear (MrObject *view)
{
  mr_object_unref (&((MrMapView *) view)->map->object);
}

#define TABLE .size = sizeof (MrMap), .clear = mr_map_clear
#define VIEW .size = sizeof (MrMapView), .clear = mr_view_clear
#define MAP TABLE, .describe = map_describe, .equals = map_equals, .hash = map_hash
#define SET .describe = mr_collection_describe, .equals = set_equals, .hash = set_hash

const MrClass mr_properties_class = { "java.util", "Properties", { "Map" }, MAP };

static const MrClass map_class = { "java.util", .name = "Map" },
                     hash_map_class = { "java.util", "HashMap", { "Map" }, MAP },
                     linked_map_class = { "java.util", "LinkedHashMap", { "HashMap" }, MAP },
                     table_class = { "java.util", "Hashtable", { "Map" }, MAP },
                     concurrent_class = { "java.util.concurrent", "ConcurrentHashMap", { "Map" }, MAP },
                     sorted_map_class = { "java.util", "SortedMap", .parents = { "Map" } },
                     tree_map_class = { "java.util", "TreeMap", { "SortedMap" }, MAP },
                     set_class = { "java.util", "Set", { "Collection" }, VIEW, SET },
                     hash_set_class = { "java.util", "HashSet", { "Set" }, TABLE, SET },
                     linked_set_class = { "java.util", "LinkedHashSet", { "HashSet" }, TABLE, SET },
                     sorted_set_class = { "java.util", "SortedSet", .parents = { "Set" } },
                     tree_set_class = { "java.util", "TreeSet", { "SortedSet" }, TABLE, SET },
                     values_class = { "java.util",
                                      "HashMap.Values",
                                      { "Collection" },
                                      VIEW,
                                      .describe = mr_collection_describe },
                     pair_class = { "java.util",
                                    "Map.Entry",
                                    .size = sizeof (Pair),
                                    .clear = pair_clear,
                                    .describe = pair_describe,
                                    .equals = pair_equals,
                                    .hash = pair_hash };

MrValue
mr_entry_value (MrCall *call, MrMap *map, const MrMapEntry *entry)
{
  Pair *pair = mr_object_new (call, &pair_class);

  pair->map = (MrMap *) mr_object_ref (&map->object);
  mr_cell_set (call, &pair->object, &pair->key, mr_cell_peek (&entry->key));
  mr_cell_set (call, &pair->object, &pair->value, mr_cell_peek (&entry->value));
  return mr_object_value (pair);
}

MrValue
mr_map_put (MrCall *call, MrMap *map, MrValue key, MrValue value, gboolean replaces)
{
  MrMapEntry *entry = mr_map_enter (call, map, key);
  MrValue before = entry ? mr_cell_get (&entry->value, call->arena) : MR_NULL;

  if (entry && (replaces || before.null))
    mr_cell_set (call, &map->object, &entry->value, value);
  return before;
}

static void
put_all (MrCall *call, MrMap *map, const MrMap *from)
{
  mr_map_expect (call, map, from->count);
  EACH_ENTRY (entry, from)
  mr_map_put (call, map, mr_cell_peek (&entry->key), mr_cell_peek (&entry->value), TRUE);
}

static MrMap *
created (MrCall *call)
{
  enum { LEAST_FOR_A_SET = 16, LEAST_FOR_A_TABLE = 11 };
  MrMap *map = mr_object_allocate (call, call->kind);
  const MrClass *class = mr_kind_description (call->kind);

  map->order = class == &tree_map_class || class == &tree_set_class       ? MR_ORDER_OF_KEYS
               : class == &linked_map_class || class == &linked_set_class ? MR_ORDER_OF_PUTTING
               : class == &table_class                                    ? MR_ORDER_OF_REMAINDERS
                                                                          : MR_ORDER_OF_HASHES;
  if (class == &table_class && (call->n_args == 0 || call->args[0].column.type == MR_TYPE_OBJECT))
    mr_map_plan (map, MAX (call->n_args ? 2 * (gint64) MR_OBJECT (MrMap, 0)->count : 0, LEAST_FOR_A_TABLE));
  if (call->n_args == 0)
    return map;
  if (call->args[0].column.type != MR_TYPE_OBJECT) {
    mr_map_plan (map, MR_INT (0) >= 0
                          ? MR_INT (0)
                          : mr_call_fail (call, "Illegal initial capacity: %d", (int) MR_INT (0)));
  } else if (class->equals == map_equals) {
    put_all (call, map, MR_OBJECT (MrMap, 0));
  } else {
    mr_map_plan (map, LEAST_FOR_A_SET);
    mr_map_expect (call, map, mr_collection_size (MR_OBJECT (MrObject, 0)));
    mr_collection_add_all (call, &map->object, MR_OBJECT (MrObject, 0));
  }
  return map;
}

static MrMap *
created_sorted (MrCall *call)
{
  MrMap *map = mr_object_allocate (call, call->kind);

  map->order = MR_ORDER_OF_KEYS;
  map->manner = mr_comparator_manner (MR_OBJECT (MrObject, 0));
  return map;
}

#define SELF MR_OBJECT (MrMap, 0)

static MrValue
found (MrCall *call)
{
  const MrMapEntry *entry = mr_map_find (call, SELF, MR_VALUE (1));

  return entry ? mr_cell_get (&entry->value, call->arena) : call->n_args > 2 ? MR_VALUE (2) : MR_NULL;
}

/* Replaces the value with argument 2, or with none removes the key. */
static MrValue
changed (MrCall *call)
{
  MrMapEntry *entry = mr_map_find (call, SELF, MR_VALUE (1));

  if (!entry || mr_call_has_failed (call))
    return MR_NULL;

  MrValue before = mr_cell_get (&entry->value, call->arena);
  if (call->n_args > 2)
    mr_cell_set (call, &SELF->object, &entry->value, MR_VALUE (2));
  else
    mr_map_remove (call, SELF, entry);
  return before;
}

static gboolean
has_value (MrCall *call)
{
  for (const MrMapEntry *entry = SELF->first; entry; entry = entry->after)
    if (mr_value_equals (call, MR_VALUE (1), mr_cell_peek (&entry->value)))
      return TRUE;
  return FALSE;
}

static MrMapView *
view_of (MrCall *call)
{
  MrMapView *view =
      mr_object_new (call, call->function->variant == MR_PART_VALUES ? &values_class : &set_class);

  view->map = (MrMap *) mr_object_ref (&SELF->object);
  view->part = call->function->variant;
  return view;
}

static MrValue
key_at_end (MrCall *call)
{
  const MrMapEntry *entry = call->function->variant ? SELF->last : SELF->first;

  if (entry)
    return mr_cell_get (&entry->key, call->arena);
  mr_call_throw (call, "NoSuchElementException", "%s", "");
  return MR_NULL;
}

static MrValue
set_pair (MrCall *call, Pair *pair)
{
  MrValue before = mr_cell_get (&pair->value, call->arena);
  MrMapEntry *entry = mr_map_find (call, pair->map, mr_cell_peek (&pair->key));

  if (entry)
    mr_cell_set (call, &pair->map->object, &entry->value, MR_VALUE (1));
  mr_cell_set (call, &pair->object, &pair->value, MR_VALUE (1));
  return before;
}

MR_VALUE_FUNCTION (create_sorted, mr_object_value (created_sorted (call)))
MR_VALUE_FUNCTION (create, mr_object_value (created (call)))
MR_VALUE_FUNCTION (get, found (call))
MR_VALUE_FUNCTION (put, mr_map_put (call, SELF, MR_VALUE (1), MR_VALUE (2), call->function->variant))
MR_VOID_FUNCTION (put_map, put_all (call, SELF, MR_OBJECT (MrMap, 1)))
MR_VALUE_FUNCTION (change, changed (call))
MR_FUNCTION (contains_key, flags, mr_map_find (call, SELF, MR_VALUE (1)) != NULL)
MR_FUNCTION (contains_value, flags, has_value (call))
MR_VALUE_FUNCTION (view, mr_object_value (view_of (call)))
MR_VALUE_FUNCTION (enumerate, mr_iterator_value (call, &view_of (call)->object))
MR_VALUE_FUNCTION (end_key, key_at_end (call))
MR_VALUE_FUNCTION (get_key, mr_cell_get (&MR_OBJECT (Pair, 0)->key, call->arena))
MR_VALUE_FUNCTION (get_value, mr_cell_get (&MR_OBJECT (Pair, 0)->value, call->arena))
MR_VALUE_FUNCTION (set_value, set_pair (call, MR_OBJECT (Pair, 0)))

#define MAPS .types = "HashMap LinkedHashMap TreeMap Hashtable ConcurrentHashMap"
#define OLD_MAPS .types = "Hashtable Properties"
#define SETS .types = "HashSet LinkedHashSet TreeSet"

const MrFunction mr_map_functions[] = {
  { MR_DECLARES ("Map", map_class), .help = "Maps, which give their entries in the order that Java's do." },
  { MR_DECLARES ("HashMap", hash_map_class) },
  { MR_DECLARES ("LinkedHashMap", linked_map_class) },
  { MR_DECLARES ("SortedMap", sorted_map_class) },
  { MR_DECLARES ("TreeMap", tree_map_class) },
  { MR_DECLARES ("Hashtable", table_class) },
  { MR_DECLARES ("ConcurrentHashMap", concurrent_class),
    .help = "The same as a `HashMap`, also in its order." },
  { "new Box()", .run = create, MAPS, .help = "An empty one, or a copy." },
  { "new Box(int capacity)", .run = create, MAPS },
  { "new Box<K, V>(Map<K, V> entries)", .run = create, MAPS },
  { "new Box(Comparator order)", .run = create_sorted, .types = "TreeMap" },
  { "static HashMap<K, V> Collections.emptyMap()", .run = create },
  { "static HashSet<E> Collections.emptySet()", .run = create },
  { "int Map.size()", .run = mr_collection_count, .help = "What it holds." },
  { "boolean Map.isEmpty()", .run = mr_collection_is_empty },
  { "boolean Map.containsKey(Object? key)", .run = contains_key },
  { "boolean Map.containsValue(Object? value)", .run = contains_value },
  { "boolean Box.contains(Object? value)", .run = contains_value, OLD_MAPS },
  { "V Map.get(Object? key)", .run = get, .help = "The key's value, or else null or `otherwise`." },
  { "V Map.getOrDefault(Object? key, V? otherwise)", .run = get },
  { "V Map.put(K? key, V? value)", .run = put, MR_MUTATES, .variant = TRUE,
    .help = "Changes it, and gives the value from before." },
  { "V Map.putIfAbsent(K? key, V? value)", .run = put, MR_MUTATES, .variant = FALSE },
  { "V Map.replace(K? key, V? value)", .run = change, MR_MUTATES },
  { "V Map.remove(Object? key)", .run = change, MR_MUTATES },
  { "void Map.putAll(Map other)", .run = put_map, MR_MUTATES },
  { "void Map.clear()", .run = mr_collection_empty, MR_MUTATES },
  { "Set<K> Map.keySet()", .run = view, MR_VIEWS, .variant = MR_PART_KEYS,
    .help = "Views, which change with the map." },
  { "Set<Map.Entry<K, V>> Map.entrySet()", .run = view, MR_VIEWS, .variant = MR_PART_ENTRIES },
  { "Collection<V> Map.values()", .run = view, MR_VIEWS, .variant = MR_PART_VALUES },
  { "Enumeration<K> Box.keys()", .run = enumerate, OLD_MAPS, MR_VIEWS, .variant = MR_PART_KEYS },
  { "Enumeration<V> Box.elements()", .run = enumerate, OLD_MAPS, MR_VIEWS, .variant = MR_PART_VALUES },
  { "Enumeration<K> Properties.propertyNames()", .run = enumerate, MR_VIEWS, .variant = MR_PART_KEYS },
  { MR_DECLARES ("HashMap.Values", values_class) },
  { MR_DECLARES ("Map.Entry", pair_class), .help = "A key and its value." },
  { "K Map.Entry.getKey()", .run = get_key },
  { "V Map.Entry.getValue()", .run = get_value },
  { "V Map.Entry.setValue(V? value)", .run = set_value, .flags = MR_FUNCTION_MUTATES | MR_FUNCTION_VIEWS },
  { MR_DECLARES ("Set", set_class), .help = "Sets, likewise." },
  { MR_DECLARES ("HashSet", hash_set_class) },
  { MR_DECLARES ("LinkedHashSet", linked_set_class) },
  { MR_DECLARES ("SortedSet", sorted_set_class) },
  { MR_DECLARES ("TreeSet", tree_set_class) },
  { "new Box()", .run = create, SETS, .help = "An empty one, or a copy." },
  { "new Box(int capacity)", .run = create, SETS },
  { "new Box<E>(Collection<E> elements)", .run = create, SETS },
  { "K SortedMap.firstKey()", .run = end_key, .variant = FALSE, .help = "The least and the greatest." },
  { "K SortedMap.lastKey()", .run = end_key, .variant = TRUE },
  { "E SortedSet.first()", .run = end_key, .variant = FALSE },
  { "E SortedSet.last()", .run = end_key, .variant = TRUE },
  { 0 },
};
