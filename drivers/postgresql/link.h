/* A connection to PostgreSQL, and the waits for it. libpq never blocks here: a caller sends with libpq's own
 * calls, and then waits by these, which end when the job stops. A link that was lost or stopped stays so. */
#pragma once

#include "drivers/sql-common.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGresult, PQclear)

typedef struct {
  PGconn *conn;
  const MrSqlLogin *login;
  guint32 suspect;  /* see MrSqlDriver */
  gboolean streams; /* many rows have come, and more are to be expected */
  gboolean broken;
  gboolean genuine; /* it has today's catalog and COPY, unlike some servers that speak the protocol */
} MrPgLink;

void *mr_pg_connect (const MrSqlLogin *login, GError **error);
void mr_pg_disconnect (void *connection);

/* Whether a request may be sent. */
gboolean mr_pg_usable (MrPgLink *link, GError **error);
/* The same, for one with rows. The job's own SQL may have set another encoding. */
gboolean mr_pg_takes_rows (MrPgLink *link, GError **error);

/* Takes what a PQsend or PQput function gave. */
gboolean mr_pg_sent (MrPgLink *link, int status, GError **error);
/* Waits until all that was sent is on its way. */
gboolean mr_pg_flush (MrPgLink *link, GError **error);
/* Waits until something has come, or for a moment. */
gboolean mr_pg_wait (MrPgLink *link, GError **error);

/* The next result; NULL after the last of a request, or once the link is broken. A failure, that of the
 * statement too, sets `failure` unless an earlier one has. It must not be NULL. */
PGresult *mr_pg_next (MrPgLink *link, GError **failure);
/* Ends a COPY that `result` has started, for which there is neither a reader nor a writer. */
void mr_pg_pass_over_copy (MrPgLink *link, const PGresult *result, GError **failure);
/* Takes the results that are left of a request, or of a pipeline if one is open, which it ends. Gives the
 * last one that had columns, or else the last. NULL if `failure` is set, by now or before. */
PGresult *mr_pg_finish (MrPgLink *link, GError **failure);

/* Runs a statement with a small result. `parameter` is for $1, or NULL. */
PGresult *mr_pg_ask (MrPgLink *link, const char *sql, const char *parameter, GError **error);

/* The rows that a statement inserted, updated or deleted. */
guint64 mr_pg_changed (PGresult *result);

/* Asks the server to give up what it is doing. */
void mr_pg_cancel (MrPgLink *link);

/* An error with one of libpq's own messages. Gives FALSE. */
gboolean mr_pg_lost (const char *message, GError **error);

/* Hands on a `failure`, and says whether there was none. */
static inline gboolean
mr_pg_report (GError *failure, GError **error)
{
  if (failure)
    g_propagate_error (error, failure);
  return !failure;
}
