#include "engine/expr/env.h"

struct MrEnv {
  MrEnvSettings settings;
  GHashTable *contexts, *globals; /* of MrValue, by name */
};

MrEnv *
mr_env_new (const MrEnvSettings *settings)
{
  MrEnv *env = g_new (MrEnv, 1);

  env->settings = *settings;
  env->settings.job_name = g_strdup (settings->job_name ? settings->job_name : "");
  if (settings->zone)
    g_time_zone_ref (settings->zone);
  env->contexts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  env->globals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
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
  g_hash_table_unref (env->globals);
  g_free (env);
}

const MrEnvSettings *
mr_env_settings (const MrEnv *env)
{
  return &env->settings;
}

void
mr_env_set_context (MrEnv *env, const char *name, const MrValue *value)
{
  const MrValue *declared = mr_env_context (env, name);
  MrValue *copy = mr_value_dup (value);

  if (declared && value->null)
    copy->type = declared->type;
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
  g_hash_table_insert (env->globals, g_strdup (key), mr_value_dup (value));
}

const MrValue *
mr_env_get (const MrEnv *env, const char *key)
{
  return g_hash_table_lookup (env->globals, key);
}

void
mr_env_remove (MrEnv *env, const char *key)
{
  g_hash_table_remove (env->globals, key);
}
