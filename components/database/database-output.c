/* Writes rows to a table. They are converted in parallel, and written in order. */
#include "components/changes/codes.h"
#include "components/database/link.h"
#include "components/database/table-params.h"
#include "formats/sql/clauses.h"
#include "formats/sql/loader.h"

enum { INSERTED, UPDATED, DELETED, N_COUNTS };

typedef struct {
  MrLinkParams link;
  MrTableParams table;
  int action, null_keys, rejects_unmatched;

  MrChangeCodes codes;
  guint tallies[N_COUNTS];
} Params;

typedef struct {
  MrLink link;
  MrSqlLayout layout;
  MrSqlLoader *loader; /* once the table is there */
  gboolean cannot_start, has_failed;
  guint64 counts[N_COUNTS];
} State;

static const char *const actions[] = { "insert",         "update",        "upsert", "delete",
                                       "insert-missing", "apply-changes", NULL };

/* With the session locked. */
static gboolean
start (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrSqlLoading loading = { params->action, params->null_keys, params->link.conversion,
                           mr_step_outlasts_bad_rows (step) };

  return (!state->link.table_action || mr_link_ready_tables (&state->link, TRUE, error))
         && (state->loader = mr_sql_loader_new (state->link.session, &state->layout, loading, error));
}

/* The table waits for the first row, so that a query of the same subjob can read it first. */
static void
start_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  State *state = mr_step_state (step);
  GError *error = NULL;

  if (!state->loader && !state->cannot_start) {
    mr_sql_session_lock (state->link.session);
    state->cannot_start = !start (step, &error);
    mr_sql_session_unlock (state->link.session);
  }
  if (error)
    mr_task_fail_with (task, error);
}

static void
convert_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrRows rows = batch->rows;
  guint8 *deletes = NULL;

  if (!state->loader)
    return;
  if (params->action == MR_SQL_APPLY_CHANGES) {
    const guint8 *changes = mr_change_codes_read (&params->codes, batch, &rows, arena, mr_task_faults (task));
    guint32 *kept = mr_arena_array (arena, guint32, rows.count), count = 0;

    deletes = mr_arena_array (arena, guint8, batch->length);
    MR_EACH_ROW (row, rows) {
      deletes[row] = changes[row] == MR_CHANGE_DELETE;
      kept[count] = row;
      count += changes[row] != MR_CHANGE_COPY;
    }
    rows = (MrRows){ kept, count };
  }

  MrSqlBatch *converted = *mr_task_slot (task) = mr_arena_array (arena, MrSqlBatch, 1);
  *converted = mr_sql_loader_convert (state->loader, mr_flatten (params->table.flattener, batch, arena), rows,
                                      arena, mr_task_faults (task));
  converted->deletes = deletes;
}

static gboolean
write_batch (State *state, MrTask *task, MrSqlBatch *converted, GError **error)
{
  mr_sql_session_lock (state->link.session);

  gboolean ok =
      mr_link_begin (&state->link, error)
      && mr_sql_loader_write (state->loader, converted, mr_task_arena (task), mr_task_faults (task), error);
  mr_sql_session_unlock (state->link.session);
  return ok;
}

static void
reject_unmatched (const Params *params, MrTask *task, MrRows rows)
{
  const char *reason = params->action == MR_SQL_INSERT_MISSING || params->action == MR_SQL_UPSERT
                           ? "the table has a row with these keys already"
                           : "the table has no row with these keys";

  MR_EACH_ROW (row, rows)
    mr_faults_add (mr_task_faults (task), mr_task_arena (task), (MrFault){ .row = row, .reason = reason });
}

static void
write_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrSqlBatch *converted = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  const MrFaults *faults = mr_task_faults (task);
  GError *error = NULL;

  if (!converted || state->has_failed)
    return;
  if (!write_batch (state, task, converted, &error)) {
    state->has_failed = TRUE;
    mr_task_fail_with (task, error);
    return;
  }

  MrRows written = mr_faults_spare (faults, 0, converted->rows, arena);
  if (written.count && params->rejects_unmatched)
    reject_unmatched (params, task, mr_rows_where (written, converted->unmatched, TRUE, arena));
  if (written.count)
    written = mr_rows_where (written, converted->unmatched, FALSE, arena);
  mr_task_filter (task, mr_rows_except (mr_faults_spare (faults, 0, batch->rows, arena), written, arena));
  mr_task_emit (task, 0, mr_batch_select (batch, written));
  state->has_failed = faults->count && !mr_step_outlasts_bad_rows (step);

  const guint64 counts[] = { converted->inserted, converted->updated, converted->deleted };
  for (guint i = 0; i < N_COUNTS && !state->has_failed; i++) {
    state->counts[i] += counts[i];
    mr_task_tally (task, params->tallies[i], counts[i]);
  }
}

static gboolean
check_action (const Params *params, GError **error)
{
  const MrSqlLayout *layout = &params->table.layout;
  gboolean is_enough = params->action == MR_SQL_DELETE;

  if (params->action != MR_SQL_INSERT && layout->n_keys == 0)
    return mr_fail (error, MR_ERROR_INVALID,
                    "action=\"%s\" needs \"keys\": list the columns that identify a row",
                    actions[params->action]);
  for (guint i = 0; i < layout->n_targets; i++)
    is_enough |=
        params->action == MR_SQL_UPDATE ? mr_sql_is_updated (layout, i) : mr_sql_is_inserted (layout, i);
  return is_enough
         || mr_fail (error, MR_ERROR_INVALID, "there is no column to %s",
                     params->action == MR_SQL_UPDATE ? "update besides the keys" : "insert");
}

static gboolean
output_bind (MrStep *step, GError **error)
{
  static const char *const tallies[] = { "inserted", "updated", "deleted" };
  Params *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  gboolean has_codes = params->action == MR_SQL_APPLY_CHANGES;

  for (guint i = 0; i < N_COUNTS; i++)
    params->tallies[i] = mr_step_add_tally (step, tallies[i]);
  mr_step_add_stage (step, MR_STAGE_ORDERED, start_stage);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, convert_stage);
  mr_step_add_stage (step, MR_STAGE_ORDERED, write_stage);
  return mr_link_bind (step, mr_step_written (step, "table"), error)
         && (!has_codes || mr_change_codes_find (&params->codes, input, error))
         && mr_table_params_bind (step, &params->table,
                                  has_codes ? input->fields[params->codes.column]->name : NULL, error)
         && check_action (params, error);
}

static gboolean
output_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (!mr_link_open (&state->link, step, TRUE, error))
    return FALSE;
  state->layout = params->table.layout;
  state->layout.table = params->table.table;
  state->link.layout = &state->layout;
  state->link.table_action = params->table.table_action;
  return TRUE;
}

static gboolean
output_finish (MrStep *step, GError **error)
{
  static const char *const keys[] = { "NB_LINE_INSERTED", "NB_LINE_UPDATED", "NB_LINE_DELETED" };
  const State *state = mr_step_state (step);

  for (guint i = 0; i < N_COUNTS; i++)
    mr_step_publish_count (step, keys[i], state->counts[i]);
  return TRUE;
}

/* A table is made or emptied for no rows too. */
static gboolean
output_prepare (MrStep *step, GError **error)
{
  const State *state = mr_step_state (step);

  return (state->loader || start (step, error)) && mr_link_prepare (step, error);
}

static void
output_close (MrStep *step)
{
  State *state = mr_step_state (step);

  if (state->loader && !mr_sql_loader_can_undo (state->loader))
    mr_step_note (step, "the table %s has no transactions, so a failure leaves it partly written",
                  state->layout.table);
  g_clear_pointer (&state->loader, mr_sql_loader_free);
  mr_link_close (&state->link);
}

const MrComponent mr_database_output = {
  .name = "database-output",
  .summary = "Insert, update or delete rows of a table.",
  .family = "databases",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS (
      { .name = "out", .doc = "The rows that were written. Those that changed nothing count as filtered." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { MR_INCLUDE (Params, link, mr_link_params) }, { MR_INCLUDE (Params, table, mr_table_params) },
      { .name = "action",
        MR_CHOICE (Params, action, actions),
        .fallback = "insert",
        .early = TRUE,
        .doc = "What is done with each row. All but insert need keys, and apply-changes takes the rows of "
               "change-capture." },
      { .name = "unmatched",
        MR_CHOICE (Params, rejects_unmatched, MR_CHOICES ("skip", "reject")),
        .fallback = "skip",
        .doc = "Whether a row that changes nothing, such as an update of a key that is not there, is bad." },
      { .name = "null-keys",
        MR_CHOICE (Params, null_keys, MR_CHOICES ("reject", "match", "unmatched")),
        .fallback = "reject",
        .doc = "Whether a null in a key makes a bad row, finds a null, or finds nothing." }),
  .state_size = sizeof (State),
  .bind = output_bind,
  .open = output_open,
  .finish = output_finish,
  .prepare = output_prepare,
  .commit = mr_link_commit,
  .close = output_close,
};
