#include "components/groups/unique-key.h"

static MrKeys *
all_columns (const MrSchema *input, MrKeyFlags flags, GError **error)
{
  g_autoptr (MrKeys) keys = mr_keys_new ();

  for (guint i = 0; i < input->count; i++)
    if (!mr_keys_add (keys, i, input->fields[i], flags, error))
      return NULL;
  return g_steal_pointer (&keys);
}

gboolean
mr_unique_key_bind (MrStep *step, GError **error)
{
  MrUniqueKey *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  MrKeyFlags flags = params->ignore_case ? MR_KEY_IGNORE_CASE : 0;
  MrKeys *keys =
      params->by ? mr_keys_parse (params->by, input, FALSE, flags, error) : all_columns (input, flags, error);
  if (!keys) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  params->keys = mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);
  return TRUE;
}

void
mr_unique_key_need (MrStep *step)
{
  const MrUniqueKey *params = mr_step_params (step);

  mr_step_need_for (step, MR_UNIQUE_OUT);
  mr_step_need_for (step, MR_UNIQUE_DUPLICATES);
  for (guint i = 0; i < mr_keys_count (params->keys); i++)
    mr_step_need (step, mr_keys_column (params->keys, i));
}

const MrParam mr_unique_key_params[] = {
  { .name = "by",
    MR_TEXT (MrUniqueKey, by),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "The columns that make the key, with commas between them. By default, all." },
  { .name = "ignore-case",
    MR_BOOLEAN (MrUniqueKey, ignore_case),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether text that differs only in case is the same. For one column, write ignore-case after its "
           "name." },
  { .name = NULL },
};

const MrPort mr_unique_outputs[] = {
  [MR_UNIQUE_OUT] = { .name = "out", .doc = "The first row of each key, in input order." },
  [MR_UNIQUE_DUPLICATES] = { .name = "duplicates", .doc = "The other rows, in input order." },
  { .name = NULL },
};
