/* Gives rows to an Arrow stream. A batch is measured in parallel, gets its place in order, and is written
 * there in parallel. */
#include "components/arrow/steps.h"
#include "engine/run/split.h"
#include "formats/arrow/block.h"

typedef struct {
  gint64 stream;

  MrArrowQueue *queue;
  MrArrowLayout *layout;
} TakenParams;

typedef struct {
  MrArrowPart *parts;
  MrRows rows;
} Parcel;

static void
measure (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const TakenParams *params = mr_step_params (step);
  Parcel *parcel = mr_arena_array (mr_task_arena (task), Parcel, 1);

  parcel->parts =
      mr_arrow_parts_new (params->layout, batch, mr_task_arena (task), mr_task_faults (task), &parcel->rows);
  *mr_task_slot (task) = parcel;
}

static void
place (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const TakenParams *params = mr_step_params (step);
  Parcel *parcel = *mr_task_slot (task);
  GError *error = NULL;

  if (mr_arrow_queue_place (params->queue, parcel->parts, mr_task_arena (task), &error))
    return;
  *parcel = (Parcel){ 0 };
  mr_task_fail_with (task, error);
}

static gboolean
settle (void *data, guint32 first, guint32 end, GError **error)
{
  const MrStep *step = data;
  const TakenParams *params = mr_step_params (step);

  return mr_arrow_queue_settle (params->queue, end - first, mr_step_cancel (step), error);
}

static void
fill (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Parcel *parcel = *mr_task_slot (task);

  for (const MrArrowPart *part = parcel->parts; part && part->block; part = part->next)
    mr_arrow_part_write (part);
  mr_task_hand_over (task, parcel->rows, settle, step);
}

static gboolean
taken_bind (MrStep *step, GError **error)
{
  TakenParams *params = mr_step_params (step);
  MrArrowLayout *layout = mr_arrow_layout_new (mr_step_input (step), error);

  if (!layout)
    return FALSE;
  params->layout = mr_step_own (step, layout, (GDestroyNotify) mr_arrow_layout_unref);
  params->queue = MR_ARROW_STEPS (step, taken)->queues->pdata[params->stream];
  mr_step_add_stage (step, MR_STAGE_PARALLEL, measure);
  mr_step_add_stage (step, MR_STAGE_ORDERED, place);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, fill);
  return mr_arrow_queue_offer (params->queue, layout, mr_step_lasting_workspace (step), error);
}

/* An endless source forgets its item once this has committed, so the rows must not be left in the queue. */
static gboolean
taken_prepare (MrStep *step, GError **error)
{
  const TakenParams *params = mr_step_params (step);

  return !MR_ARROW_STEPS (step, taken)->is_endless
         || mr_arrow_queue_flush (params->queue, mr_step_cancel (step), error);
}

/* Rows cannot be taken back, so a failure counts even if the job makes up for it. */
static void
taken_close (MrStep *step)
{
  const TakenParams *params = mr_step_params (step);
  g_autofree char *failure = mr_step_subjob_failure (step);

  if (failure)
    mr_arrow_queue_fail (params->queue, failure, MR_ARROW_STEPS (step, taken)->is_endless);
}

const MrComponent mr_arrow_taken = {
  .name = "Arrow output",
  .summary = "Give rows to the program that runs the job.",
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (TakenParams),
  .params = MR_PARAMS ({ .name = "stream", MR_INTEGER (TakenParams, stream, 0, G_MAXINT32), .early = TRUE }),
  .why_whole = mr_splits_freely,
  .bind = taken_bind,
  .prepare = taken_prepare,
  .close = taken_close,
};
