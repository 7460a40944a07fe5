#include "components/database/table-writer.h"

#include "engine/run/shared.h"
#include "engine/run/transaction.h"

const MrParam mr_writer_params[] = {
  { MR_INCLUDE (MrWriterParams, link, mr_link_params) },
  { MR_INCLUDE (MrWriterParams, table, mr_table_params) },
  { .name = NULL },
};

/* With the session locked. */
static gboolean
start (MrStep *step, GError **error)
{
  const MrWriterParams *params = mr_step_params (step);
  MrWriter *writer = mr_step_state (step);

  writer->has_started = (!writer->link.table_action || mr_link_ready_tables (&writer->link, TRUE, error))
                        && params->kind->start (step, error);
  return writer->has_started;
}

/* The table waits for the first row, so that a query of the same subjob can read it first. */
static void
start_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrWriter *writer = mr_step_state (step);
  GError *error = NULL;

  if (writer->link.once.is_repeat) {
    mr_sql_once_replay (&writer->link.once, task, batch);
  } else if (!writer->has_started && !writer->cannot_start) {
    mr_sql_session_lock (writer->link.session);
    writer->cannot_start = !start (step, &error);
    mr_sql_session_unlock (writer->link.session);
  }
  if (error)
    mr_task_fail_with (task, error);
}

static void
convert_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const MrWriterParams *params = mr_step_params (step);

  if (((const MrWriter *) mr_step_state (step))->has_started)
    *mr_task_slot (task) = params->kind->convert (
        step, task, batch, mr_flatten (params->table.flattener, batch, mr_task_arena (task)));
}

void
mr_writer_emit (MrStep *step, MrTask *task, const MrBatch *batch, MrRows rows)
{
  mr_task_emit (task, 0, mr_batch_select (batch, rows));
  mr_sql_once_note (&((MrWriter *) mr_step_state (step))->link.once, step, task, batch, rows);
}

static void
write_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const MrWriterParams *params = mr_step_params (step);
  MrWriter *writer = mr_step_state (step);
  guint64 counts[MR_N_WRITE_COUNTS] = { 0 };
  GError *error = NULL;

  if (!*mr_task_slot (task) || writer->has_failed)
    return;
  mr_sql_session_lock (writer->link.session);
  writer->has_failed = !mr_link_begin (&writer->link, &error)
                       || !params->kind->write (step, task, batch, *mr_task_slot (task), counts, &error)
                       || (mr_task_faults (task)->count && !mr_step_outlasts_bad_rows (step));
  mr_sql_session_unlock (writer->link.session);
  if (error)
    mr_task_fail_with (task, error);
  for (guint i = 0; i < MR_N_WRITE_COUNTS && !writer->has_failed; i++) {
    writer->counts[i] += counts[i];
    mr_task_tally (task, params->tallies[i], counts[i]);
  }
}

/* SQL that asks for the last number given out depends on what any other step has just written. */
static gboolean
asks_for_last_number (const MrSqlLayout *layout)
{
  for (guint i = 0; i < layout->n_targets; i++)
    if (layout->targets[i].sql
        && g_regex_match_simple ("last_insert|identity|currval|lastval", layout->targets[i].sql,
                                 G_REGEX_CASELESS, 0))
      return TRUE;
  return FALSE;
}

static gboolean
check_table_action (const MrStep *step, int action, GError **error)
{
  const MrStep *source = mr_step_endless_source (step);

  return !source || mr_step_flow (source) != mr_step_flow (step) || action <= MR_SQL_TABLE_NONE
         || action == MR_SQL_TABLE_CREATE_IF_MISSING
         || mr_fail (
             error, MR_ERROR_INVALID,
             "table-action: each row of %s is committed by itself, so \"%s\" would be done for each. Do "
             "it in a subjob before",
             mr_step_id (source), mr_sql_table_action_names[action]);
}

gboolean
mr_writer_bind (MrStep *step, const MrWriterKind *kind, const char *left_out, GError **error)
{
  static const char *const tallies[] = { "inserted", "updated", "deleted" };
  MrWriterParams *params = mr_step_params (step);

  params->kind = kind;
  for (guint i = 0; i < MR_N_WRITE_COUNTS; i++)
    params->tallies[i] = mr_step_add_tally (step, tallies[i]);
  mr_step_add_stage (step, MR_STAGE_ORDERED, start_stage);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, convert_stage);
  mr_step_add_stage (step, MR_STAGE_ORDERED, write_stage);
  return mr_table_params_bind (step, &params->table, left_out, error)
         && check_table_action (step, params->table.table_action, error)
         && mr_link_bind (step,
                          asks_for_last_number (&params->table.layout) ? "" : mr_step_written (step, "table"),
                          error);
}

gboolean
mr_writer_open (MrStep *step, GError **error)
{
  const MrWriterParams *params = mr_step_params (step);
  MrWriter *writer = mr_step_state (step);

  if (!mr_link_open (&writer->link, step, TRUE, error))
    return FALSE;
  writer->layout = params->table.layout;
  writer->layout.table = params->table.table;
  writer->link.layout = &writer->layout;
  writer->link.table_action = writer->link.once.is_repeat ? MR_SQL_TABLE_NONE : params->table.table_action;
  return TRUE;
}

gboolean
mr_writer_finish (MrStep *step, GError **error)
{
  static const char *const keys[] = { "NB_LINE_INSERTED", "NB_LINE_UPDATED", "NB_LINE_DELETED" };
  const MrWriter *writer = mr_step_state (step);

  for (guint i = 0; i < MR_N_WRITE_COUNTS; i++)
    mr_step_publish_count (step, keys[i], writer->counts[i]);
  return TRUE;
}

/* A table is made or emptied for no rows too. */
gboolean
mr_writer_prepare (MrStep *step, GError **error)
{
  const MrWriter *writer = mr_step_state (step);

  return (writer->has_started || writer->link.once.is_repeat || start (step, error))
         && mr_link_prepare (step, error);
}
