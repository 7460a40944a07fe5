/* A step's part in the transaction of an endless source: it writes once for each item.
 *
 * When the item comes again the step writes nothing, but the files that its rejects and its other rows go to
 * may not have been committed. So what became of each row is kept with the key, and is replayed. */
#pragma once

#include "engine/run/component.h"
#include "formats/sql/ledger.h"

typedef struct {
  gboolean has_key, is_repeat;
  MrLedgerEntry entry;
  GString *notes;   /* a line for each row that was not passed on: its number, and any column and reason */
  gsize n_replayed; /* bytes of those */
  guint64 n_rows;
} MrSqlOnce;

/* The session is locked for these two. A shared connection's changes then end with the transaction. */
gboolean mr_sql_once_open (MrSqlOnce *once, MrStep *step, MrSqlSession *session, GError **error);

/* Within the subjob's unit, unless the step has no key or is a repeat. */
gboolean mr_sql_once_prepare (MrSqlOnce *once, MrStep *step, MrSqlSession *session, GError **error);

void mr_sql_once_clear (MrSqlOnce *once);

/* In an ordered stage, once the batch is written: notes the faults, and the other rows that are not `passed`.
 */
void mr_sql_once_note (MrSqlOnce *once, const MrStep *step, MrTask *task, const MrBatch *batch,
                       MrRows passed);

/* In its place for a repeat: rejects, filters and emits as was noted. */
void mr_sql_once_replay (MrSqlOnce *once, MrTask *task, const MrBatch *batch);
