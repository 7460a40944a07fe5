/* The keys of the writes that a database has committed, in its table millrace_ledger. The session is locked.
 *
 * A key is added last before the commit, in the unit that has the rows: some statements commit what came
 * before them, and a key must never be there without its rows. Notes are any text that is to be kept with it.
 */
#pragma once

#include "engine/io/ledger-key.h"
#include "formats/sql/session.h"

/* Sets `notes`, for g_free(), if the ledger holds the key, and else to NULL. Makes a table that is missing,
 * for which it commits what is open. */
gboolean mr_sql_ledger_find (MrSqlSession *session, const MrLedgerKey *key, char **notes, GError **error);

/* Within a unit. Clears `added` if another session has committed the key meanwhile. */
gboolean mr_sql_ledger_add (MrSqlSession *session, const MrLedgerEntry *entry, MrText notes, gboolean *added,
                            GError **error);
