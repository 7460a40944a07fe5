/* Lists, maps and sets. A set is a map with no values, and a map's keys, values and entries are views of it.
 * A cursor goes over any of them. */
#pragma once

#include "engine/expr/library/values.h"
#include "engine/expr/objects/array.h"

typedef struct {
  MrObject object;
  MrCell *cells; /* in `block`, where taking the first leaves a gap; or those of `array` */
  gsize length;
  MrCell *block;
  gsize capacity;
  MrArray *array;  /* that it stands on, so that its length is fixed; or NULL */
  gboolean frozen; /* nothing can be changed */
  guint32 changes; /* of its length, so that an iterator can tell */
} MrList;

typedef struct MrMapEntry MrMapEntry;
struct MrMapEntry {
  MrCell key, value;
  guint32 hash;
  MrMapEntry *next;            /* in its bucket */
  MrMapEntry *before, *after;  /* in the order of putting, or of the keys if the map is sorted */
  const struct MrProbe *probe; /* while it is being compared */
};

/* The second is that of a Hashtable. */
typedef enum { MR_ORDER_OF_HASHES, MR_ORDER_OF_REMAINDERS, MR_ORDER_OF_PUTTING, MR_ORDER_OF_KEYS } MrMapOrder;

typedef struct {
  MrObject object;
  MrMapOrder order;
  gsize count;
  MrMapEntry *first, *last;
  MrMapEntry **buckets; /* NULL before the first entry */
  gsize n_buckets;      /* 0 until something decides it */
  GTree *tree;          /* in place of buckets, if it is sorted */
  guint manner;         /* of its comparator */
  guint32 changes;
} MrMap;

typedef enum { MR_PART_KEYS, MR_PART_VALUES, MR_PART_ENTRIES } MrMapPart;

typedef struct {
  MrObject object;
  MrMap *map;
  MrMapPart part;
} MrMapView;

/* arrays.c. The natural order has the manner 0. */
guint mr_comparator_manner (const MrObject *comparator);
int mr_compare_in_manner (MrCall *call, guint manner, MrValue x, MrValue y);

/* list.c */
void mr_list_clear (MrObject *list);
MrList *mr_list_on_array (MrCall *call, MrArray *array);
/* Each of these fails the row and gives FALSE if the list cannot be changed so. */
gboolean mr_list_insert (MrCall *call, MrList *list, gsize index, MrValue value);
gboolean mr_list_remove (MrCall *call, MrList *list, gsize index);
gboolean mr_list_is_open (MrCall *call, const MrList *list);

/* builder.c */
void mr_string_builder_append (MrCall *call, MrObject *builder, MrText text);

/* table.c */
void mr_map_clear (MrObject *map);
MrMapEntry *mr_map_find (MrCall *call, const MrMap *map, MrValue key);
/* The key's entry, which has no value if it is new. NULL if the row fails. */
MrMapEntry *mr_map_enter (MrCall *call, MrMap *map, MrValue key);
void mr_map_remove (MrCall *call, MrMap *map, MrMapEntry *entry);
/* In Java's order. With NULL, the first. */
MrMapEntry *mr_map_after (const MrMap *map, const MrMapEntry *entry);
/* Sizes a table that has no buckets yet as Java does, since the order follows from that. */
void mr_map_plan (MrMap *map, gint64 capacity);
/* The same before `count` entries are put at once. */
void mr_map_expect (MrCall *call, MrMap *map, gsize count);

/* map.c */
extern const MrClass mr_properties_class;
void mr_view_clear (MrObject *view);
/* Gives the value from before. Unless it `replaces`, one that is not null stays. */
MrValue mr_map_put (MrCall *call, MrMap *map, MrValue key, MrValue value, gboolean replaces);
MrValue mr_entry_value (MrCall *call, MrMap *map, const MrMapEntry *entry);

/* collection.c */
typedef struct {
  MrList *list; /* or else */
  MrMap *map;
  MrMapPart part;
  gsize index;
  MrMapEntry *current, *next;
} MrCursor;

MrCursor mr_cursor (MrObject *collection);
/* The value is as mr_cell_peek() gives it. */
gboolean mr_cursor_next (MrCall *call, MrCursor *cursor, MrValue *value);

#define MR_EACH_ELEMENT(value, collection)                                                                   \
  for (MrCursor value##_cursor = mr_cursor (collection); value##_cursor.index != G_MAXSIZE;                  \
       value##_cursor.index = G_MAXSIZE)                                                                     \
    for (MrValue value; mr_cursor_next (call, &value##_cursor, &value);)

gsize mr_collection_size (MrObject *collection);
/* Gives whether it changed. */
gboolean mr_collection_add (MrCall *call, MrObject *collection, MrValue value);
gboolean mr_collection_add_all (MrCall *call, MrObject *collection, MrObject *from);
gboolean mr_collection_has (MrCall *call, MrObject *collection, MrValue value);
MrValue mr_iterator_value (MrCall *call, MrObject *collection);
void mr_collection_describe (MrCall *call, MrObject *collection, MrBuilder *text);
/* The methods of lists, sets and maps alike. */
void mr_collection_count (MrCall *call);
void mr_collection_is_empty (MrCall *call);
void mr_collection_empty (MrCall *call);

#define MR_MUTATES .flags = MR_FUNCTION_MUTATES
#define MR_VIEWS .flags = MR_FUNCTION_VIEWS
#define MR_DECLARES(name, class) "class " name, .declares = &(class)
