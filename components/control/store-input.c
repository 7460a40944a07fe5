/* Gives the rows that a store has when the first is asked for. */
#include "components/control/store.h"

typedef struct {
  char *name;
  MrStoreReading reading;
  gboolean clear;
  int allows_missing;

  MrStores *stores;
} InputParams;

typedef struct {
  MrStoreReader *reader;
} InputState;

static gboolean
input_bind (MrStep *step, GError **error)
{
  InputParams *params = mr_step_params (step);

  params->stores = mr_stores_of_step (step);
  return mr_store_reading_bind (step, &params->reading, error)
         && (params->reading.schema
             || mr_fail (error, MR_ERROR_INVALID, "<store-input> needs a <column> or \"schema-of\""));
}

static gboolean
input_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const InputParams *params = mr_step_params (step);
  InputState *state = mr_step_state (step);

  if (!state->reader && !params->allows_missing && !mr_stores_have (params->stores, params->name))
    return mr_fail (error, MR_ERROR_DATA, "no step has written the store \"%s\" yet, or it has been cleared",
                    params->name);
  if (!state->reader)
    state->reader = mr_store_reader_new (params->stores, params->name);
  *mr_task_slot (task) =
      mr_store_reader_next (state->reader, most, mr_task_arena (task), &origin->count, error);
  return *mr_task_slot (task) != NULL;
}

static void
input_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const InputParams *params = mr_step_params (step);

  mr_stored_rows_emit (*mr_task_slot (task), &params->reading, task, batch);
}

static gboolean
input_finish (MrStep *step, GError **error)
{
  const InputParams *params = mr_step_params (step);

  if (params->clear)
    mr_stores_remove (params->stores, params->name);
  return TRUE;
}

static void
input_close (MrStep *step)
{
  g_clear_pointer (&((InputState *) mr_step_state (step))->reader, mr_store_reader_free);
}

const MrComponent mr_store_input = {
  .name = "store-input",
  .summary = "Give the rows that store-output has kept.",
  .family = "control",
  .shares = "store",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows, in the order in which they were kept." }),
  .params_size = sizeof (InputParams),
  .params =
      MR_PARAMS ({ .name = "store",
                   MR_TEXT (InputParams, name),
                   .fallback = MR_USUAL_STORE,
                   .main = TRUE,
                   .doc = "The name of the store." },
                 { MR_INCLUDE (InputParams, reading, mr_store_reading_params) },
                 { .name = "clear",
                   MR_BOOLEAN (InputParams, clear),
                   .fallback = "false",
                   .doc = "Whether the store is gone once it has been read." },
                 { .name = "if-missing",
                   MR_CHOICE (InputParams, allows_missing, MR_CHOICES ("fail", "empty")),
                   .fallback = "fail",
                   .doc = "Whether a store that no step has written fails the job, or gives no rows." }),
  .state_size = sizeof (InputState),
  .bind = input_bind,
  .frame = input_frame,
  .push = input_push,
  .finish = input_finish,
  .close = input_close,
};
