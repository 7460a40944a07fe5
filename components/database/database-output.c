/* Writes rows to a table. They are converted in parallel, and written in order. */
#include "components/changes/codes.h"
#include "components/database/table-writer.h"
#include "engine/run/split.h"
#include "formats/sql/clauses.h"
#include "formats/sql/loader.h"

enum { UNMATCHED_SKIP, UNMATCHED_REJECT, UNMATCHED_PASS };

enum { MOST_GATHERED = 16 };

typedef struct {
  MrWriterParams writer;
  int action, null_keys, unmatched, on_duplicate, rejects_on_error;
  gboolean inserts_identity;

  MrChangeCodes codes;
} Params;

typedef struct {
  MrWriter writer;
  gboolean gathers;
  MrSqlLoader *loader; /* once the table is there */
  GError *refusal;     /* in its place: why every row is bad */
} State;

static const char *const actions[] = { "insert",         "update",        "upsert", "delete",
                                       "insert-missing", "apply-changes", NULL };

static MrSqlLoading
loading_of (const MrStep *step)
{
  const Params *params = mr_step_params (step);

  return (MrSqlLoading){ params->action,
                         params->null_keys,
                         params->writer.link.conversion,
                         mr_step_outlasts_bad_rows (step),
                         params->on_duplicate,
                         params->rejects_on_error };
}

static gboolean
start (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrSqlSession *session = state->writer.link.session;

  state->loader = mr_sql_loader_new (session, &state->writer.layout, loading_of (step), &state->refusal);
  if (state->loader
      || (params->rejects_on_error && !mr_sql_session_has_failed (session)
          && !g_error_matches (state->refusal, MR_ERROR, MR_ERROR_STOPPED)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&state->refusal));
  return FALSE;
}

static void *
convert (MrStep *step, MrTask *task, const MrBatch *batch, const MrColumn *columns)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrRows rows = batch->rows;
  guint8 *deletes = NULL;

  if (state->refusal) {
    MR_EACH_ROW (row, rows)
      mr_faults_add (
          mr_task_faults (task), arena,
          (MrFault){ .row = row, .reason = mr_arena_printf (arena, "%s", state->refusal->message) });
    return NULL;
  }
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

  MrSqlBatch *converted = mr_arena_array (arena, MrSqlBatch, 1);
  *converted = mr_sql_loader_convert (state->loader, columns, rows, arena, mr_task_faults (task));
  converted->deletes = deletes;
  return converted;
}

static void
reject_unmatched (const Params *params, MrTask *task, MrRows rows)
{
  const char *reason = params->action == MR_SQL_INSERT_MISSING || params->action == MR_SQL_UPSERT
                               || params->action == MR_SQL_INSERT
                           ? "the table has a row with these keys already"
                           : "the table has no row with these keys";

  MR_EACH_ROW (row, rows)
    mr_faults_add (mr_task_faults (task), mr_task_arena (task), (MrFault){ .row = row, .reason = reason });
}

/* The batches that have queued up while the database was busy go together. */
static gboolean
write_ahead (const State *state, MrTask *task, MrSqlBatch *first, GError **error)
{
  MrSqlBatch *batches[MOST_GATHERED] = { first };
  guint count = 1;

  if (!state->gathers || first->was_gathered)
    return TRUE;
  while (count < MOST_GATHERED && (batches[count] = mr_task_slot_ahead (task, count)))
    count++;
  return mr_sql_loader_write_ahead (state->loader, batches, count, mr_task_arena (task), error);
}

/* For each batch, since a connection can have it open for only one table. */
static gboolean
open_identity (const MrStep *step, gboolean opens, GError **error)
{
  const MrWriter *writer = mr_step_state (step);

  return !((const Params *) mr_step_params (step))->inserts_identity
         || mr_sql_table_open_identity (writer->link.session, writer->layout.table, opens, error);
}

static gboolean
write_batch (MrStep *step, MrTask *task, const MrBatch *batch, void *data, guint64 *counts, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  MrSqlBatch *converted = data;
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);

  if (!open_identity (step, TRUE, error))
    return FALSE;

  gboolean ok = write_ahead (state, task, converted, error)
                && mr_sql_loader_write (state->loader, converted, arena, faults, error);
  if (!open_identity (step, FALSE, ok ? error : NULL) || !ok)
    return FALSE;

  MrRows written = mr_faults_spare (faults, 0, converted->rows, arena);
  if (written.count && params->unmatched == UNMATCHED_REJECT)
    reject_unmatched (params, task, mr_rows_where (written, converted->unmatched, TRUE, arena));
  if (written.count && params->unmatched != UNMATCHED_PASS)
    written = mr_rows_where (written, converted->unmatched, FALSE, arena);
  mr_task_filter (task, mr_rows_except (mr_faults_spare (faults, 0, batch->rows, arena), written, arena));
  mr_writer_emit (step, task, batch, written);
  counts[MR_INSERTED] = converted->inserted;
  counts[MR_UPDATED] = converted->updated;
  counts[MR_DELETED] = converted->deleted;
  return TRUE;
}

static gboolean
check_action (const Params *params, GError **error)
{
  const MrSqlLayout *layout = &params->writer.table.layout;
  gboolean is_enough = params->action == MR_SQL_DELETE;

  if (params->action != MR_SQL_INSERT && params->on_duplicate)
    return mr_fail (error, MR_ERROR_INVALID, "on-duplicate is only for action=\"insert\"");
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
  static const MrWriterKind kind = { start, convert, write_batch };
  Params *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  gboolean has_codes = params->action == MR_SQL_APPLY_CHANGES;

  return (!has_codes || mr_change_codes_find (&params->codes, input, error))
         && mr_writer_bind (step, &kind, has_codes ? input->fields[params->codes.column]->name : NULL, error)
         && check_action (params, error);
}

static gboolean
output_open (MrStep *step, GError **error)
{
  State *state = mr_step_state (step);

  if (!mr_writer_open (step, error))
    return FALSE;
  state->gathers = mr_sql_loading_gathers (loading_of (step), state->writer.link.session);
  mr_step_look_ahead (step, state->gathers ? MOST_GATHERED : 0);
  return TRUE;
}

static void
output_close (MrStep *step)
{
  State *state = mr_step_state (step);

  if (state->loader && !mr_sql_loader_can_undo (state->loader))
    mr_step_note (step, "the table %s has no transactions, so a failure leaves it partly written",
                  state->writer.layout.table);
  g_clear_pointer (&state->loader, mr_sql_loader_free);
  g_clear_error (&state->refusal);
  mr_link_close (&state->writer.link);
}

static const char *
output_why_whole (const MrStep *step)
{
  const Params *params = mr_step_params (step);
  int table_action = params->writer.table.table_action;

  if (table_action != MR_SQL_TABLE_NONE && table_action != MR_SQL_TABLE_CREATE_IF_MISSING)
    return "each share would repeat its table-action. Prepare the table in a job of its own";
  return params->action != MR_SQL_INSERT || params->on_duplicate > 0
             ? "what becomes of rows with the same key depends on their order, which shares do not keep"
             : NULL;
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
      { MR_INCLUDE (Params, writer, mr_writer_params) },
      { .name = "action",
        MR_CHOICE (Params, action, actions),
        .fallback = "insert",
        .early = TRUE,
        .main = TRUE,
        .doc = "What is done with each row. All but insert need keys, and apply-changes takes the rows of "
               "change-capture." },
      { .name = "unmatched",
        MR_CHOICE (Params, unmatched, MR_CHOICES ("skip", "reject", "pass")),
        .fallback = "skip",
        .doc = "Whether a row that changes nothing, such as an update of a key that is not there, is left "
               "out, is bad, or passes on." },
      { .name = "identity-insert",
        MR_BOOLEAN (Params, inserts_identity),
        .fallback = "false",
        .doc = "Whether SQL Server is told to take the input's values for an identity column." },
      { .name = "on-error",
        MR_CHOICE (Params, rejects_on_error, MR_CHOICES ("fail", "reject")),
        .fallback = "fail",
        .doc = "Whether an error that is not due to a row's values, such as a missing table, fails the "
               "subjob or makes bad rows." },
      { .name = "on-duplicate",
        MR_CHOICE (Params, on_duplicate, MR_CHOICES ("reject", "skip", "update", "replace")),
        .fallback = "reject",
        .early = TRUE,
        .doc = "What an insert does with a row that one of the table's unique indexes has already." },
      { .name = "null-keys",
        MR_CHOICE (Params, null_keys, MR_CHOICES ("reject", "match", "unmatched")),
        .fallback = "reject",
        .doc = "Whether a null in a key makes a bad row, finds a null, or finds nothing." }),
  .state_size = sizeof (State),
  .bind = output_bind,
  .open = output_open,
  MR_WRITER_CALLBACKS,
  .close = output_close,
  .why_whole = output_why_whole,
};
