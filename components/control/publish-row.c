/* Puts each row's values in globalMap, where they outlast the row's turn. */
#include "engine/run/component.h"

typedef struct {
  const MrNode *node;
  char *key;
  int column;
} Entry;

typedef struct {
  char *prefix;
  GPtrArray *entries; /* of Entry */
} PublishParams;

typedef struct {
  guint64 turns;
} PublishState;

static gboolean
check_column (const MrStep *step, guint column, GError **error)
{
  const MrField *field = mr_step_input (step)->fields[column];

  return mr_type_storage (field->type) != MR_STORAGE_NESTED
         || mr_fail (error, MR_ERROR_INVALID,
                     "%s is a %s, which globalMap cannot hold; pick its members in a map", field->name,
                     mr_type_name (field->type));
}

static gboolean
publish_bind (MrStep *step, GError **error)
{
  const PublishParams *params = mr_step_params (step);

  for (guint i = 0; i < mr_step_input (step)->count && mr_step_written (step, "prefix"); i++)
    if (!check_column (step, i, error))
      return FALSE;
  for (guint i = 0; i < params->entries->len; i++)
    if (!check_column (step, ((const Entry *) params->entries->pdata[i])->column, error))
      return FALSE;
  mr_step_change_state (step);
  return TRUE;
}

static void
put (MrStep *step, const char *key, const MrColumn *column, guint32 row)
{
  MrValue value = mr_column_get (column, row);

  mr_env_put (mr_step_env (step), key, &value);
}

static void
publish_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const PublishParams *params = mr_step_params (step);
  PublishState *state = mr_step_state (step);
  const MrSchema *input = mr_step_input (step);
  guint32 row = mr_rows_at (batch->rows, 0);

  if (!mr_task_fill (task, row))
    return;
  for (guint i = 0; i < input->count && params->prefix; i++) {
    g_autofree char *key = g_strconcat (params->prefix, input->fields[i]->name, NULL);

    put (step, key, &batch->columns[i], row);
  }
  for (guint i = 0; i < params->entries->len; i++) {
    const Entry *entry = params->entries->pdata[i];

    put (step, entry->key, &batch->columns[entry->column], row);
  }
  mr_step_publish_count (step, "CURRENT_ITERATION", ++state->turns);
  mr_task_emit (task, 0, *batch);
}

static const MrParam entry_params[] = {
  { .name = "key", MR_TEXT (Entry, key), .required = TRUE, .doc = "The key. `${...}` can read the row." },
  { .name = "column", MR_COLUMN (Entry, column), .required = TRUE, .doc = "The column that has the value." },
  { .name = NULL },
};

const MrComponent mr_publish_row = {
  .name = "publish-row",
  .summary = "Put each row's values in globalMap.",
  .family = "control",
  .publishes = MR_CHOICES ("Integer CURRENT_ITERATION"),
  .fills_by_row = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows, each once its values are there." }),
  .params_size = sizeof (PublishParams),
  .params = MR_PARAMS ({ .name = "prefix",
                         MR_TEXT (PublishParams, prefix),
                         .doc = "Puts every column there, under this text and its name." },
                       { .name = "entry",
                         MR_ELEMENTS (PublishParams, entries, Entry, entry_params),
                         .doc = "Puts one column there." }),
  .state_size = sizeof (PublishState),
  .bind = publish_bind,
  .push = publish_push,
};
