/* Keeps rows under a name, for a later subjob or for the job that called this one. */
#include "components/control/store.h"
#include "engine/run/shared.h"
#include "engine/run/transaction.h"

extern const MrComponent mr_store_input;

typedef struct {
  char *name;
  gboolean append, as_text;

  MrStores *stores;
} OutputParams;

typedef struct {
  MrStoreWriter *writer;
} OutputState;

typedef struct {
  MrStoreWriter *writer;
  const MrText *packed;
} Packed;

static gboolean
may_share_store (const MrStep *a, const MrStep *b)
{
  const char *x = mr_step_written (a, "store"), *y = mr_step_written (b, "store");

  x = x ? x : MR_USUAL_STORE;
  y = y ? y : MR_USUAL_STORE;
  return strcmp (x, y) == 0 || strstr (x, "${") || strstr (y, "${");
}

static gboolean
check_not_read_later (const MrStep *step, GError **error)
{
  const MrStep *source = mr_step_endless_source (step);
  guint at = 0;

  for (const MrStep *reader; source && (reader = mr_step_next_outside (step, &mr_store_input, &at));)
    if (may_share_store (step, reader))
      return mr_fail (
          error, MR_ERROR_INVALID,
          "%s would acknowledge rows that are only in memory, until %s reads them. Append them to a "
          "file or a table",
          mr_step_id (source), mr_step_id (reader));
  return TRUE;
}

static gboolean
output_bind (MrStep *step, GError **error)
{
  guint at = 0;

  /* Whole batches of two writers would take turns, and the order would depend on their size. */
  for (const MrStep *other; (other = mr_step_next_namesake (step, &at));)
    if (may_share_store (step, other))
      mr_step_change_state (step);
  ((OutputParams *) mr_step_params (step))->stores = mr_stores_of_step (step);
  return check_not_read_later (step, error);
}

/* A store that a transaction has begun. */
typedef struct {
  MrStores *stores;
  char name[];
} Begun;

static void
remove_begun (void *data)
{
  const Begun *begun = data;

  mr_stores_remove (begun->stores, begun->name);
}

/* The rows of an attempt that has failed must not go out with those of the next. */
static void
enlist (const MrStep *step, const OutputParams *params)
{
  static const MrPartyKind kind = { .roll_back = remove_begun, .free = g_free };
  gsize size = strlen (params->name) + 1;
  Begun *begun = g_malloc (sizeof *begun + size);

  begun->stores = params->stores;
  memcpy (begun->name, params->name, size);
  if (!mr_step_enlist (step, &kind, begun))
    g_free (begun);
}

static gboolean
output_open (MrStep *step, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  OutputState *state = mr_step_state (step);

  if (mr_step_endless_source (step) && !mr_stores_have (params->stores, params->name))
    enlist (step, params);
  state->writer =
      mr_store_writer_new (params->stores, params->name,
                           (MrStoreWriting){ mr_step_input (step), !params->append, params->as_text });
  return TRUE;
}

static gboolean
add_rows (void *data, guint32 first, guint32 end, GError **error)
{
  const Packed *rows = data;

  return mr_store_writer_add (rows->writer, rows->packed + first, end - first, error);
}

static void
output_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const OutputState *state = mr_step_state (step);
  Packed *rows = mr_arena_array (mr_task_arena (task), Packed, 1);

  *rows = (Packed){ state->writer, mr_store_writer_pack (state->writer, batch, mr_task_arena (task)) };
  mr_task_hand_over (task, batch->rows, add_rows, rows);
}

static gboolean
output_finish (MrStep *step, GError **error)
{
  mr_store_writer_finish (((OutputState *) mr_step_state (step))->writer);
  return TRUE;
}

static void
output_close (MrStep *step)
{
  mr_store_writer_free (((OutputState *) mr_step_state (step))->writer);
}

const MrComponent mr_store_output = {
  .name = "store-output",
  .summary = "Keep rows for a later subjob, or for the calling job.",
  .family = "control",
  .shares = "store",
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (OutputParams),
  .params = MR_PARAMS (
      { .name = "store",
        MR_TEXT (OutputParams, name),
        .fallback = MR_USUAL_STORE,
        .main = TRUE,
        .doc = "The name of the store." },
      { .name = "append",
        MR_BOOLEAN (OutputParams, append),
        .fallback = "true",
        .main = TRUE,
        .doc = "Whether the rows are added as they come, or replace the store's once all have come." },
      { .name = "as-text",
        MR_BOOLEAN (OutputParams, as_text),
        .fallback = "false",
        .doc = "Whether a date is read back from its text, and so keeps only what its pattern shows." }),
  .state_size = sizeof (OutputState),
  .bind = output_bind,
  .open = output_open,
  .push = output_push,
  .finish = output_finish,
  .close = output_close,
};
