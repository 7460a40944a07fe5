#include "engine/expr/env.h"

#include "engine/expr/collections/collection.h"
#include "engine/expr/objects/heap.h"
#include "engine/expr/puts.h"
#include "engine/expr/routine.h"

enum { USUAL_OBJECT_MEMORY = 1 << 30 };

struct MrEnv {
  MrEnvSettings settings;
  MrSequences *own_sequences;
  GHashTable *contexts, *properties; /* of MrValue, by name */
  MrObject *globals;
  MrPuts *puts;
  MrArena *scratch; /* or NULL */
  GHashTable *context_types;
  MrHeap *heap;
  MrRoutines *routines;
};

static MrObject *
new_globals (MrEnv *env)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  return mr_object_ref (mr_object_allocate (MR_CALL_APART (env, arena), mr_class_find ("HashMap")));
}

MrEnv *
mr_env_new (const MrEnvSettings *settings)
{
  MrEnv *env = g_new0 (MrEnv, 1);

  env->settings = *settings;
  env->settings.job_name = g_strdup (settings->job_name ? settings->job_name : "");
  if (!settings->sequences)
    env->settings.sequences = env->own_sequences = mr_sequences_new ();
  if (settings->zone)
    g_time_zone_ref (settings->zone);
  env->contexts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) mr_value_free);
  env->properties = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) mr_value_free);
  env->context_types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  env->heap = mr_heap_new (settings->object_memory ? settings->object_memory : USUAL_OBJECT_MEMORY);
  env->globals = new_globals (env);
  env->puts = mr_puts_new ();
  return env;
}

void
mr_env_free (MrEnv *env)
{
  if (!env)
    return;
  g_free ((char *) env->settings.job_name);
  g_clear_pointer (&env->settings.zone, g_time_zone_unref);
  g_hash_table_unref (env->contexts);
  g_hash_table_unref (env->properties);
  mr_object_unref (env->globals);
  mr_puts_free (env->puts);
  mr_arena_free (env->scratch);
  g_hash_table_unref (env->context_types);
  g_clear_pointer (&env->routines, mr_routines_free);
  mr_heap_release (env->heap);
  g_clear_pointer (&env->own_sequences, mr_sequences_free);
  g_free (env);
}

void
mr_env_restart (MrEnv *env, MrSequences *sequences)
{
  g_hash_table_remove_all (env->properties);
  mr_object_unref (env->globals);
  env->globals = new_globals (env);
  g_clear_pointer (&env->own_sequences, mr_sequences_free);
  env->own_sequences = sequences ? NULL : mr_sequences_new ();
  env->settings.sequences = sequences ? sequences : env->own_sequences;
}

const MrEnvSettings *
mr_env_settings (const MrEnv *env)
{
  return &env->settings;
}

gboolean
mr_env_add_routine (MrEnv *env, MrText source, GError **error)
{
  if (!env->routines)
    env->routines = mr_routines_new ();
  return mr_routines_add (env->routines, source, error);
}

MrRoutines *
mr_env_routines (const MrEnv *env)
{
  return env->routines;
}

MrHeap *
mr_env_heap (const MrEnv *env)
{
  return env->heap;
}

MrType
mr_env_context_type (const MrEnv *env, const char *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (env->context_types, name));
}

void
mr_env_set_context (MrEnv *env, const char *name, const MrValue *value)
{
  if (!value) {
    g_hash_table_remove (env->context_types, name);
    g_hash_table_remove (env->contexts, name);
    return;
  }

  MrValue *copy = mr_value_dup (value);
  if (!mr_env_context (env, name))
    g_hash_table_insert (env->context_types, g_strdup (name), GUINT_TO_POINTER (value->type));
  if (value->null)
    copy->type = mr_env_context_type (env, name);
  g_hash_table_insert (env->contexts, g_strdup (name), copy);
}

const MrValue *
mr_env_context (const MrEnv *env, const char *name)
{
  return g_hash_table_lookup (env->contexts, name);
}

const char **
mr_env_context_names (const MrEnv *env)
{
  return (const char **) g_hash_table_get_keys_as_array (env->contexts, NULL);
}

void
mr_env_put (MrEnv *env, const char *key, const MrValue *value)
{
  MrArena *arena = env->scratch ? env->scratch : (env->scratch = mr_arena_new ());
  MrCall *call = MR_CALL_APART (env, arena);
  MrMapEntry *entry =
      mr_map_enter (call, (MrMap *) env->globals, mr_text_value (mr_text_copy (mr_text_of (key), arena)));

  if (entry)
    mr_cell_set (call, env->globals, &entry->value, *value);
  mr_arena_reset (arena);
}

MrObject *
mr_env_globals (const MrEnv *env)
{
  return env->globals;
}

MrPuts *
mr_env_puts (const MrEnv *env)
{
  return env->puts;
}

const char **
mr_env_property_names (const MrEnv *env)
{
  return (const char **) g_hash_table_get_keys_as_array (env->properties, NULL);
}

const MrValue *
mr_env_property (const MrEnv *env, const char *name)
{
  return g_hash_table_lookup (env->properties, name);
}

void
mr_env_set_property (MrEnv *env, const char *name, const MrValue *value)
{
  g_hash_table_insert (env->properties, g_strdup (name), mr_value_dup (value));
}
