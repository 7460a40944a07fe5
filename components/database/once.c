#include "components/database/once.h"

#include "engine/run/shared.h"
#include "engine/run/transaction.h"

static gboolean
commit_session (void *session, GError **error)
{
  return !mr_sql_session_has_changes (session) || mr_sql_session_commit (session, error);
}

static void
roll_back_session (void *session)
{
  if (mr_sql_session_has_changes (session))
    mr_sql_session_roll_back (session);
}

static void
release_session (void *session)
{
  mr_sql_session_unref (session);
}

/* A connection that waits for a database-commit would have the item acknowledged first. What it has from
 * before is not the item's to roll back. */
static gboolean
enlist (const MrStep *step, MrSqlSession *session, GError **error)
{
  static const MrPartyKind kind = { commit_session, roll_back_session, release_session };

  return !mr_step_enlist (step, &kind, session) || commit_session (mr_sql_session_ref (session), error);
}

gboolean
mr_sql_once_open (MrSqlOnce *once, MrStep *step, MrSqlSession *session, GError **error)
{
  g_autofree char *notes = NULL;

  if (mr_step_written (step, "connection") && !enlist (step, session, error))
    return FALSE;
  once->has_key = mr_step_ledger_entry (step, &once->entry);
  if (!once->has_key)
    return TRUE;
  if (!mr_sql_ledger_find (session, &once->entry.key, &notes, error))
    return FALSE;
  once->is_repeat = notes != NULL;
  once->notes = g_string_new (notes);
  if (once->is_repeat)
    mr_step_note_repeat (step);
  return TRUE;
}

gboolean
mr_sql_once_prepare (MrSqlOnce *once, MrStep *step, MrSqlSession *session, GError **error)
{
  gboolean added;

  if (!mr_sql_ledger_add (session, &once->entry, (MrText){ once->notes->str, once->notes->len }, &added,
                          error))
    return FALSE;
  if (!added) {
    mr_sql_session_undo (session, mr_step_subjob (step));
    mr_step_note_repeat (step);
  }
  return TRUE;
}

void
mr_sql_once_clear (MrSqlOnce *once)
{
  if (once->notes)
    g_string_free (once->notes, TRUE);
  *once = (MrSqlOnce){ 0 };
}

static void
append_escaped (GString *notes, const char *text)
{
  g_autofree char *escaped = g_strescape (text ? text : "", NULL);

  g_string_append_printf (notes, "\t%s", escaped);
}

void
mr_sql_once_note (MrSqlOnce *once, const MrStep *step, MrTask *task, const MrBatch *batch, MrRows passed)
{
  enum { OUT, REJECT };
  const gboolean feeds = mr_step_connected (step, OUT);
  const MrFaults *faults = mr_task_faults (task);

  if (!once->has_key || !(feeds || mr_step_connected (step, REJECT)))
    return;

  const MrFault **first_faults = mr_arena_array0 (mr_task_arena (task), const MrFault *, batch->length);
  guint8 *has_passed = mr_arena_array0 (mr_task_arena (task), guint8, batch->length);
  for (guint32 i = faults->count; i-- > 0;)
    first_faults[faults->items[i].row] = &faults->items[i];
  MR_EACH_ROW (row, passed)
    has_passed[row] = TRUE;
  MR_EACH_ROW (row, batch->rows) {
    const MrFault *fault = first_faults[row];

    if (!fault && (has_passed[row] || !feeds))
      continue;
    g_string_append_printf (once->notes, "%" G_GUINT64_FORMAT, once->n_rows + row_i);
    if (fault) {
      append_escaped (once->notes, fault->column);
      append_escaped (once->notes, fault->reason);
    }
    g_string_append_c (once->notes, '\n');
  }
  once->n_rows += batch->rows.count;
}

/* Moves `*at` past a tab and what follows it. NULL if it has none, or nothing follows. */
static const char *
take_escaped (char **at, MrArena *arena)
{
  gsize size = **at == '\t' ? strcspn (++*at, "\t\n") : 0;
  g_autofree char *escaped = g_strndup (*at, size), *text = g_strcompress (escaped);

  *at += size;
  return size ? mr_arena_printf (arena, "%s", text) : NULL;
}

void
mr_sql_once_replay (MrSqlOnce *once, MrTask *task, const MrBatch *batch)
{
  MrArena *arena = mr_task_arena (task);
  guint8 *is_filtered = mr_arena_array0 (arena, guint8, batch->length);

  for (char *at; once->n_replayed < once->notes->len; once->n_replayed = at + 1 - once->notes->str) {
    guint64 number = g_ascii_strtoull (once->notes->str + once->n_replayed, &at, 10) - once->n_rows;

    if (number >= batch->rows.count)
      break;

    MrFault fault = { .row = mr_rows_at (batch->rows, number), .column = take_escaped (&at, arena) };
    if ((fault.reason = take_escaped (&at, arena)))
      mr_faults_add (mr_task_faults (task), arena, fault);
    is_filtered[fault.row] = !fault.reason;
  }
  once->n_rows += batch->rows.count;

  MrRows good = mr_faults_spare (mr_task_faults (task), 0, batch->rows, arena);
  mr_task_filter (task, mr_rows_where (good, is_filtered, TRUE, arena));
  mr_task_emit (task, 0, mr_batch_select (batch, mr_rows_where (good, is_filtered, FALSE, arena)));
}
