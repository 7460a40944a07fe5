/* One connection to a database, and the state of its transaction.
 *
 * What one owner, such as a run of a subjob, does between begin and keep or undo is a *unit*. Keeping a unit
 * commits it, unless the session is manual: then units are savepoints, which nest, in a transaction that only
 * mr_sql_session_commit() ends. Within a unit, an *attempt* is work that may fail without spoiling the rest.
 *
 * Join, use, leave. Those who have joined may be on several threads, and hold the lock around each use. */
#pragma once

#include "engine/io/cancel.h"
#include "formats/sql/dialect.h"
#include "formats/sql/driver.h"

typedef struct MrSqlSession MrSqlSession;

typedef struct {
  const char *time_zone; /* as in MrSqlLogin */
  gboolean is_manual;
  gboolean only_reads;  /* all that it does is one transaction, read-only if it can be, and never committed */
  gboolean keeps_state; /* what a statement sets is meant to last beyond its user */
  const MrCancel *cancel;
} MrSqlSettings;

/* Takes over the address. It connects when it is first joined. */
MrSqlSession *mr_sql_session_new (MrAddress *address, MrSqlSettings settings, GError **error);
MrSqlSession *mr_sql_session_ref (MrSqlSession *session);
void mr_sql_session_unref (MrSqlSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSqlSession, mr_sql_session_unref)

/* The first user gets a new connection if the old one was lost with nothing in it. `creates` is as in
 * MrSqlLogin. Leave only after a join that succeeded. */
gboolean mr_sql_session_join (MrSqlSession *session, gboolean creates, GError **error);
void mr_sql_session_leave (MrSqlSession *session);

void mr_sql_session_lock (MrSqlSession *session);
void mr_sql_session_unlock (MrSqlSession *session);

/* Another session of this run may hold locks in the same database, and cannot let go of them while this one
 * waits. From now on waits are bounded, and a query of a file's database does not keep it locked. */
void mr_sql_session_expect_rival (MrSqlSession *session);
gboolean mr_sql_session_has_rival (const MrSqlSession *session);
/* Whether it may hold locks now, or soon. */
gboolean mr_sql_session_is_busy (const MrSqlSession *session);

/* The database as messages name it. */
const char *mr_sql_session_name (const MrSqlSession *session);
const MrAddress *mr_sql_session_address (const MrSqlSession *session);
const MrSqlDriver *mr_sql_session_driver (const MrSqlSession *session);

/* These two are for those who have joined. The connection is used only within an attempt, or to release. */
const MrSqlDialect *mr_sql_session_dialect (const MrSqlSession *session);
void *mr_sql_session_connection (const MrSqlSession *session);

/* Appends the marker of the parameter of that number, from 0. */
void mr_sql_session_mark (const MrSqlSession *session, GString *sql, guint number);

/* Units. Beginning one that is open does nothing, as does ending one that is not. */

gboolean mr_sql_session_begin (MrSqlSession *session, gconstpointer owner, GError **error);

/* Finds out now what would keep the unit from committing, as far as the database can. */
gboolean mr_sql_session_verify (MrSqlSession *session, gconstpointer owner, GError **error);
gboolean mr_sql_session_keep (MrSqlSession *session, gconstpointer owner, GError **error);
void mr_sql_session_undo (MrSqlSession *session, gconstpointer owner);

/* That of the innermost unit, or NULL. */
gconstpointer mr_sql_session_owner (const MrSqlSession *session);

/* The whole transaction, with all its units. */

gboolean mr_sql_session_commit (MrSqlSession *session, GError **error);
void mr_sql_session_roll_back (MrSqlSession *session);

/* Whether there are changes that no commit has made last. They may have been lost. It needs no lock. */
gboolean mr_sql_session_has_changes (const MrSqlSession *session);

/* Attempts */

typedef enum {
  MR_SQL_ATOMIC = 1 << 0,     /* it is one statement, which the database undoes if it fails */
  MR_SQL_CHANGES = 1 << 1,    /* if it succeeds, there is something to commit */
  MR_SQL_SETS_STATE = 1 << 2, /* it may leave a setting or a temporary table behind */
} MrSqlWork;

typedef gboolean (*MrSqlWorker) (void *data, GError **error);

/* After FALSE the work is undone, unless the session has failed as a whole. */
gboolean mr_sql_session_attempt (MrSqlSession *session, MrSqlWork work, MrSqlWorker worker, void *data,
                                 GError **error);

/* The same in two halves. `error` is NULL, or the work's, to which more may be added. */
gboolean mr_sql_session_enter (MrSqlSession *session, MrSqlWork work, GError **error);
gboolean mr_sql_session_exit (MrSqlSession *session, GError *error);

gboolean mr_sql_session_has_failed (const MrSqlSession *session);

/* For a statement that the database would commit, with all before it: commits first, so that it then runs
 * outside any unit. Sets `committed` if there were changes. */
gboolean mr_sql_session_step_out (MrSqlSession *session, gboolean *committed, GError **error);

/* For work that goes on between calls, as a query does: `finish` is called, at most once, before any other
 * use, and must exit. NULL takes it back. */
void mr_sql_session_occupy (MrSqlSession *session, void (*finish) (void *data, gboolean is_wanted),
                            void *data);

/* Has such work finish now. */
void mr_sql_session_vacate (MrSqlSession *session);
