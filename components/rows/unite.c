/* Gives the rows of several inputs, one input after another. Each waits on a tape of its own, so they may be
 * read in any order, and several may come from one source. */
#include "components/rows/alignment.h"
#include "engine/run/exchange.h"
#include "engine/store/pack.h"
#include "engine/store/tape.h"

typedef struct {
  const MrNode *node;
  MrStep *inlet;
  guint number;
} UniteInput;

typedef struct {
  GPtrArray *further; /* of UniteInput */
  gboolean fill_missing;
  MrAlignment *alignment;
} UniteParams;

typedef struct {
  MrPacker *packer;
  MrTape **tapes; /* one for each input */
  guint current;  /* the one that is being read */
} UniteState;

enum { PORT_OUT };

static guint
count_inputs (const UniteParams *params)
{
  return 1 + params->further->len;
}

static MrStep *
inlet_at (MrStep *step, guint number)
{
  const UniteParams *params = mr_step_params (step);

  return number ? ((const UniteInput *) params->further->pdata[number - 1])->inlet : mr_step_inlet (step);
}

static guint
number_of (const MrStep *inlet)
{
  const UniteInput *input = mr_step_element (inlet);

  return mr_step_element (inlet) == mr_step_params (inlet) ? 0 : input->number;
}

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const UniteParams *params = mr_step_params (inlet);
  const UniteState *state = mr_step_state (inlet);
  MrArena *arena = mr_task_arena (task);
  const MrColumn *columns = mr_alignment_columns (params->alignment, number_of (inlet), batch, arena);

  return (MrPacked){ batch->rows, .payloads = mr_pack (state->packer, columns, batch->rows, arena) };
}

static void
pack_stage (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  *mr_task_slot (task) = (MrText *) pack_rows (inlet, task, batch).payloads;
}

static gboolean
add_records (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const UniteState *state = mr_step_state (inlet);

  return mr_tape_append (state->tapes[number_of (inlet)], mr_records_payloads (records, count, arena), count,
                         error);
}

static void
keep_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const UniteState *state = mr_step_state (inlet);
  GError *error = NULL;

  if (!mr_tape_append (state->tapes[number_of (inlet)], *mr_task_slot (task), batch->rows.count, &error))
    mr_task_fail_with (task, error);
}

static gboolean
unite_bind (MrStep *step, GError **error)
{
  UniteParams *params = mr_step_params (step);

  params->alignment = mr_alignment_new (step);
  for (guint number = 0; number < count_inputs (params); number++) {
    MrStep *inlet = inlet_at (step, number);

    if (number)
      ((UniteInput *) params->further->pdata[number - 1])->number = number;
    if (!mr_alignment_add (params->alignment, inlet, MR_UNSET, error))
      return FALSE;
    mr_step_add_stage (inlet, MR_STAGE_PARALLEL, pack_stage);
    mr_step_add_stage (inlet, MR_STAGE_ORDERED, keep_rows);
  }

  const MrSchema *schema = mr_alignment_schema (params->alignment);
  for (guint number = 0; number < count_inputs (params) && !params->fill_missing; number++)
    for (guint column = 0; column < schema->count; column++)
      if (!mr_alignment_require (params->alignment, number, column,
                                 "Rename it in a map, or set fill-missing=\"true\" to give it nulls.", error))
        return FALSE;
  mr_step_set_schema (step, PORT_OUT, schema);
  return TRUE;
}

static void
unite_need (MrStep *step)
{
  const UniteParams *params = mr_step_params (step);

  mr_alignment_need (params->alignment, mr_step_needed (step, PORT_OUT));
}

static gboolean
unite_open (MrStep *step, GError **error)
{
  const UniteParams *params = mr_step_params (step);
  UniteState *state = mr_step_state (step);

  state->packer = mr_packer_new (mr_alignment_schema (params->alignment), mr_step_needed (step, PORT_OUT));
  state->tapes = g_new0 (MrTape *, count_inputs (params));
  for (guint number = 0; number < count_inputs (params); number++) {
    MrWorkspace *workspace = mr_step_workspace (inlet_at (step, number));

    state->tapes[number] = mr_tape_new (workspace, workspace->memory, error);
    if (!state->tapes[number])
      return FALSE;
  }
  return TRUE;
}

static gboolean
unite_collected (MrStep *inlet, GError **error)
{
  const UniteState *state = mr_step_state (inlet);

  return mr_tape_finish (state->tapes[number_of (inlet)], error);
}

static gboolean
unite_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  UniteState *state = mr_step_state (step);

  for (; state->current < count_inputs (mr_step_params (step)); state->current++) {
    MrText *rows =
        mr_tape_read (state->tapes[state->current], most, mr_task_arena (task), &origin->count, error);

    *mr_task_slot (task) = rows;
    if (!rows || origin->count)
      return rows != NULL;
  }
  return TRUE;
}

static void
unite_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const UniteState *state = mr_step_state (step);
  MrBatch out = *batch;

  out.columns = mr_unpack (state->packer, *mr_task_slot (task), batch->length, mr_task_arena (task));
  mr_task_emit (task, PORT_OUT, out);
}

static void
unite_close (MrStep *step)
{
  UniteState *state = mr_step_state (step);

  for (guint number = 0; number < count_inputs (mr_step_params (step)); number++)
    mr_tape_free (state->tapes[number]);
  g_free (state->tapes);
  mr_packer_free (state->packer);
}

static const MrParam input_params[] = {
  { .name = "from", MR_INLET (UniteInput, inlet), .required = TRUE, .doc = "The step that gives the rows." },
  { .name = NULL },
};

static const MrParam unite_params[] = {
  { .name = "input",
    MR_ELEMENTS (UniteParams, further, UniteInput, input_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "A further input. Its columns are matched by name." },
  { .name = "fill-missing",
    MR_BOOLEAN (UniteParams, fill_missing),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether an input may lack columns that another has, which are then null." },
  { .name = NULL },
};

const MrComponent mr_unite = {
  .name = "unite",
  .summary = "Give the rows of several inputs, one input after another.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows of all inputs." }),
  .params_size = sizeof (UniteParams),
  .params = unite_params,
  .state_size = sizeof (UniteState),
  .bind = unite_bind,
  .need = unite_need,
  .open = unite_open,
  .collected = unite_collected,
  .frame = unite_frame,
  .push = unite_push,
  .close = unite_close,
  .exchange = &(const MrExchange){ MR_IN_TURN, .n_tags = 1, .pack = pack_rows, .add = add_records },
};
