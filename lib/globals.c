#include "lib/globals.h"

#include "engine/data/convert.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/objects/heap.h"
#include "formats/json/writer.h"

#include <math.h>

static char *
text_of (const MrEnv *env, MrValue value)
{
  if (value.null)
    return NULL;

  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText text = mr_value_format (&value, &(MrSpelling){ .zone = mr_env_settings (env)->zone }, arena);
  return g_utf8_make_valid (mr_text_to_string (text, arena), text.size);
}

char *
mr_global_text (const MrEnv *env, const char *key)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrMapEntry *entry = mr_map_find (MR_CALL_APART ((MrEnv *) env, arena), (MrMap *) mr_env_globals (env),
                                         mr_text_value (mr_text_copy (mr_text_of (key), arena)));

  return entry ? text_of (env, mr_cell_peek (&entry->value)) : NULL;
}

static gboolean
is_literal (MrValue value)
{
  return !value.null
         && (value.type == MR_TYPE_BOOLEAN || mr_type_is_whole (value.type) || value.type == MR_TYPE_DECIMAL
             || ((value.type == MR_TYPE_FLOAT || value.type == MR_TYPE_DOUBLE) && isfinite (value.real)));
}

char *
mr_globals_json (const MrEnv *env)
{
  const MrMap *globals = (MrMap *) mr_env_globals (env);
  GString *json = g_string_new ("{");

  for (const MrMapEntry *entry = globals->first; entry; entry = entry->after) {
    MrValue value = mr_cell_peek (&entry->value);
    g_autofree char *key = text_of (env, mr_cell_peek (&entry->key)), *text = text_of (env, value);

    g_string_append (json, entry == globals->first ? "" : ", ");
    mr_json_append_string (json, key ? key : "null");
    g_string_append (json, ": ");
    if (is_literal (value))
      g_string_append (json, text);
    else
      mr_json_append_string (json, text);
  }
  return g_string_free (g_string_append_c (json, '}'), FALSE);
}
