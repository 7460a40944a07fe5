/* Maps in the object columns of components, such as the properties of a message. */
#pragma once

#include "engine/data/column.h"
#include "engine/expr/env.h"

/* Lets code call the methods of a Map<String, String> on the field's values without a cast. */
void mr_text_map_declare (MrField *field);
gboolean mr_text_map_is_declared (const MrField *field);

/* An empty one that keeps the order of putting. It lives as long as the arena, unless something keeps it. */
MrValue mr_text_map_new (MrEnv *env, MrArena *arena);

/* Text without `data` is a null. */
void mr_text_map_put (MrEnv *env, MrValue map, MrText key, MrText value, MrArena *arena);

/* Copies of the keys and values of any map, in turn. A null has none. FALSE if the value is no map. */
gboolean mr_map_list_pairs (MrValue map, MrArena *arena, const MrValue **pairs, guint *n_pairs);
