#include "engine/run/step-paths.h"

#include "engine/io/input.h"
#include "engine/io/url.h"
#include "engine/run/split.h"
#include "engine/run/transaction.h"

const MrSetting *
mr_step_main_path (const MrStep *step)
{
  const MrSetting *found = NULL;

  for (guint i = 0; i < step->paths->len; i++) {
    const MrSetting *setting = step->paths->pdata[i];

    if (g_str_equal (setting->param->name, "file")
        || (!found && g_str_equal (setting->param->name, "folder")))
      found = setting;
  }
  return found;
}

GHashTable *
mr_run_context_values (const MrStep *step)
{
  GHashTable *values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree const char **names = mr_step_context_names (step);

  for (const char **name = names; *name; name++) {
    char *value = mr_step_spell_context (step, *name);

    if (value)
      g_hash_table_add (values, value);
  }
  return values;
}

/* NULL unless the path is computed. */
static char *
lead_of (const MrSetting *setting)
{
  const MrTransaction *transaction = setting->run->root->transaction;

  return setting->parts
             ? mr_template_lead (setting->parts, transaction ? mr_transaction_contexts (transaction) : NULL)
             : NULL;
}

/* The root confines nothing. */
static gboolean
names_folder (const char *lead)
{
  return strchr (lead + strspn (lead, "/"), '/') != NULL;
}

static char *
fixed_folder (const MrSetting *setting, const char *lead)
{
  g_autofree char *folder = names_folder (lead) ? g_strndup (lead, strrchr (lead, '/') - lead) : NULL;

  return folder ? mr_setting_resolve (setting, folder) : NULL;
}

static gboolean
fail_unconfined (const MrSetting *setting, const MrStep *source, GError **error)
{
  return mr_fail (
      error, MR_ERROR_INVALID,
      "%s: whoever sends a message to %s could make this any path. Name the folder that it must lie "
      "in, with under=\"FOLDER\"",
      setting->param->name, source->id);
}

static const MrStep *
foreign_source (const MrStep *step)
{
  const MrStep *source = mr_step_endless_source (step);

  return source && source->component->endless->foreign ? source : NULL;
}

static gboolean
check_folders_named (const MrStep *step, const MrStep *source, GHashTable *known, GError **error)
{
  for (guint i = 0; i < step->paths->len && !mr_step_written (step, "under"); i++) {
    const MrSetting *setting = step->paths->pdata[i];
    g_autofree char *lead = setting->parts ? mr_template_lead (setting->parts, known) : NULL;

    /* A context variable at its start may be blank until the job has set it. */
    if (lead && !names_folder (lead) && !(*lead == '/' && *setting->text == '$'))
      return fail_unconfined (setting, source, error);
  }
  return TRUE;
}

gboolean
mr_step_paths_bind (MrStep *step, GError **error)
{
  if (mr_step_written (step, "under") && step->paths->len == 0)
    return mr_fail (error, MR_ERROR_INVALID, "under: this step has no path to keep in a folder");
  return !foreign_source (step) || check_folders_named (step, foreign_source (step), NULL, error);
}

/* The paths that change with the variable are those that it is in. */
gboolean
mr_step_paths_bind_child (const MrStep *step, MrRun *child, const char *name, GError **error)
{
  const MrValue *usual = mr_env_context (child->env, name);

  if (!foreign_source (step) || !usual || usual->type != MR_TYPE_STRING)
    return TRUE;

  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  MrValue *kept = mr_value_dup (usual);
  gboolean ok = TRUE;
  mr_env_set_context (child->env, name,
                      &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of ("from a message") });
  for (guint i = 0; i < child->steps->len && ok; i++)
    if (!(ok = check_folders_named (child->steps->pdata[i], foreign_source (step), known, error)))
      g_prefix_error (error, "%s: ", mr_step_id (child->steps->pdata[i]));
  mr_env_set_context (child->env, name, kept);
  mr_value_free (kept);
  return ok;
}

static gboolean
has_computed_path (const MrStep *step)
{
  for (guint i = 0; i < step->paths->len; i++) {
    g_autofree char *lead = lead_of (step->paths->pdata[i]);

    if (lead)
      return TRUE;
  }
  return FALSE;
}

/* Only the job can make a pattern of a path. */
static gboolean
check_literal (const MrStep *step, const MrSetting *setting, GError **error)
{
  return !mr_step_is_reader (step) || !strpbrk (setting->string, "*?[\n") || strpbrk (setting->text, "*?[")
         || !mr_input_is_missing (setting->string)
         || mr_fail (error, MR_ERROR_IO, "%s: there is no such file, and a message cannot name several",
                     setting->string);
}

static gboolean
check_path (MrStep *step, const MrSetting *setting, GError **error)
{
  const MrTransaction *transaction = step->run->root->transaction;
  const gboolean is_main = setting == mr_step_main_path (step);
  g_autofree char *lead = lead_of (setting), *own = lead ? fixed_folder (setting, lead) : NULL;
  const gboolean is_foreign = lead && mr_step_serves_strangers (step);
  const gboolean is_under =
      step->common.under && (lead ? is_main || !own : is_main && !has_computed_path (step));
  /* The values in a URL are escaped, so its server is the job's choice. */
  const char *folder = is_under ? step->common.under : is_foreign && own && !mr_is_web_url (own) ? own : NULL;

  if (is_foreign && !is_under && !own)
    return fail_unconfined (setting, mr_transaction_source (transaction), error);
  if (folder
      && (!mr_fence_check (&(MrFence){ .folder = folder }, setting->string,
                           !g_str_equal (setting->param->name, "file"), error)
          || (is_foreign && !check_literal (step, setting, error)))) {
    g_prefix_error (error, "%s: ", setting->param->name);
    return FALSE;
  }
  if (is_main) {
    g_free ((char *) step->fence.folder);
    g_free (step->fixed_folder);
    step->fence = (MrFence){ g_strdup (folder), .is_fresh = transaction != NULL };
    step->fixed_folder = g_strdup (own ? own : folder);
    step->has_computed_path = lead != NULL;
  }
  return TRUE;
}

static void
name_parts (MrStep *step)
{
  for (guint i = 0; i < step->paths->len; i++) {
    MrSetting *setting = step->paths->pdata[i];
    g_autofree char *written = setting->string;

    if (!written)
      continue;
    *(char **) setting->member = setting->string = mr_step_name_part (step, written);
    step->names_parts |= strcmp (setting->string, written) != 0;
  }
}

gboolean
mr_step_paths_check (MrStep *step, GError **error)
{
  if (step->component->outside_effects && step->component->why_whole)
    name_parts (step);
  for (guint i = 0;
       i < step->paths->len && (step->common.under || step->run->root->transaction || step->fence.folder);
       i++)
    if (((const MrSetting *) step->paths->pdata[i])->string
        && !check_path (step, step->paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

const MrFence *
mr_step_fence (const MrStep *step)
{
  return &step->fence;
}
