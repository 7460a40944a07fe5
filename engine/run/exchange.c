#include "engine/run/exchange.h"

#include "engine/run/plan.h"

MrRecord *
mr_task_records (MrTask *task, const MrBatch *batch, MrPacked packed, guint n_tags)
{
  MrRecord *records = mr_arena_array (mr_task_arena (task), MrRecord, packed.rows.count);
  const guint64 first = mr_task_rows_before (task);
  const gboolean has_all = packed.rows.count == batch->rows.count;

  for (guint32 i = 0, place = 0; i < packed.rows.count; i++, place++) {
    while (!has_all && mr_rows_at (batch->rows, place) != mr_rows_at (packed.rows, i))
      place++;
    records[i] =
        (MrRecord){ packed.keys ? packed.keys[i] : mr_text_empty,
                    (first + place) * n_tags + (packed.tags ? packed.tags[i] : 0), packed.payloads[i] };
  }
  return records;
}

gboolean
mr_step_is_in_task (const MrStep *step)
{
  return step->run->options.assignment != NULL;
}

void
mr_step_count_filtered (MrStep *step, guint64 count)
{
  step->owner->counts.filtered += count;
}
