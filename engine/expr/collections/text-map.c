#include "engine/expr/collections/text-map.h"

#include "engine/expr/collections/collection.h"
#include "engine/expr/objects/heap.h"

static const char NOTE[] = "text-map";

void
mr_text_map_declare (MrField *field)
{
  mr_field_set_note (field, NOTE, "");
}

gboolean
mr_text_map_is_declared (const MrField *field)
{
  return field && field->type == MR_TYPE_OBJECT && mr_field_note (field, NOTE);
}

MrValue
mr_text_map_new (MrEnv *env, MrArena *arena)
{
  MrMap *map = mr_object_allocate (MR_CALL_APART (env, arena), mr_class_find ("LinkedHashMap"));

  map->order = MR_ORDER_OF_PUTTING;
  return mr_object_value (map);
}

void
mr_text_map_put (MrEnv *env, MrValue map, MrText key, MrText value, MrArena *arena)
{
  mr_map_put (MR_CALL_APART (env, arena), (MrMap *) map.object, key.data ? mr_text_value (key) : MR_NULL,
              value.data ? mr_text_value (value) : MR_NULL, TRUE);
}

gboolean
mr_map_list_pairs (MrValue value, MrArena *arena, const MrValue **pairs, guint *n_pairs)
{
  *n_pairs = 0;
  if (value.null || !mr_kind_is_a (mr_value_kind (&value), mr_class_find ("Map")))
    return value.null;

  const MrMap *map = (const MrMap *) value.object;
  MrValue *next = mr_arena_array (arena, MrValue, 2 * map->count);

  *pairs = next;
  *n_pairs = (guint) map->count;
  for (const MrMapEntry *entry = NULL; (entry = mr_map_after (map, entry));) {
    *next++ = mr_cell_get (&entry->key, arena);
    *next++ = mr_cell_get (&entry->value, arena);
  }
  return TRUE;
}
