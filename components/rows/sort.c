/* Orders rows by some of their columns. Rows with equal keys keep their order. */
#include "engine/run/component.h"
#include "engine/store/keys.h"
#include "engine/store/pack.h"
#include "engine/store/sorter.h"

typedef struct {
  char *by;
  const MrKeys *keys;
} SortParams;

typedef struct {
  MrPacker *packer;
  MrSorter *sorter;
} SortState;

enum { PORT_OUT };

static void
add_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const SortParams *params = mr_step_params (inlet);
  const SortState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);
  MrArenaMark mark = mr_arena_mark (arena);
  const MrText *keys = mr_keys_encode (params->keys, batch->columns, batch->rows, arena);
  const MrText *rows = mr_pack (state->packer, batch->columns, batch->rows, arena);
  GError *error = NULL;

  gboolean added = mr_sorter_add_rows (state->sorter, keys, rows, batch->rows.count,
                                       mr_task_rows_before (task), arena, &error);
  mr_arena_rewind (arena, mark);
  if (!added)
    mr_task_fail_with (task, error);
}

static gboolean
sort_bind (MrStep *step, GError **error)
{
  SortParams *params = mr_step_params (step);
  MrKeys *keys = mr_keys_parse (params->by, mr_step_input (step), TRUE, 0, error);

  if (!keys) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  params->keys = mr_step_own (step, keys, (GDestroyNotify) mr_keys_free);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_PARALLEL, add_rows);
  return mr_pack_check (mr_step_input (step), error);
}

static void
sort_need (MrStep *step)
{
  const SortParams *params = mr_step_params (step);

  mr_step_need_for (step, PORT_OUT);
  for (guint part = 0; part < mr_keys_count (params->keys); part++)
    mr_step_need (step, mr_keys_column (params->keys, part));
}

static gboolean
sort_open (MrStep *step, GError **error)
{
  SortState *state = mr_step_state (step);
  MrWorkspace *workspace = mr_step_workspace (mr_step_inlet (step));

  state->packer = mr_packer_new (mr_step_input (step), mr_step_needed (step, PORT_OUT));
  state->sorter = mr_sorter_new (workspace, workspace->memory, error);
  return state->sorter != NULL;
}

static gboolean
sort_collected (MrStep *inlet, GError **error)
{
  const SortState *state = mr_step_state (inlet);

  return mr_sorter_finish (state->sorter, error);
}

static gboolean
sort_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const SortState *state = mr_step_state (step);
  MrSlice *slice = *mr_task_slot (task) = mr_arena_array (mr_task_arena (task), MrSlice, 1);

  if (!mr_sorter_read (state->sorter, most, mr_task_arena (task), slice, error))
    return FALSE;
  origin->count = slice->count;
  return TRUE;
}

static void
sort_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const SortState *state = mr_step_state (step);
  const MrSlice *slice = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrBatch out = *batch;

  out.columns = mr_unpack (state->packer, mr_slice_payloads (*slice, arena), slice->count, arena);
  mr_task_emit (task, PORT_OUT, out);
}

static void
sort_close (MrStep *step)
{
  SortState *state = mr_step_state (step);

  mr_sorter_free (state->sorter);
  mr_packer_free (state->packer);
}

const MrComponent mr_sort = {
  .name = "sort",
  .summary = "Order rows by some of their columns.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows in order. Those with equal keys keep theirs." }),
  .params_size = sizeof (SortParams),
  .params = MR_PARAMS (
      { .name = "by",
        MR_TEXT (SortParams, by),
        .required = TRUE,
        .early = TRUE,
        .doc = "Columns with commas between them. Each may be followed by desc and by ignore-case." }),
  .state_size = sizeof (SortState),
  .bind = sort_bind,
  .need = sort_need,
  .open = sort_open,
  .collected = sort_collected,
  .frame = sort_frame,
  .push = sort_push,
  .close = sort_close,
};
