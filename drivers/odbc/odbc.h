/* The driver for all that unixODBC reaches: what its files share. It relies on as little as it can of a
 * vendor's driver, and what it has to know of one is in a table in products.c. */
#pragma once

#include "drivers/sql-common.h"

#include <pthread.h>
#include <sql.h>
#include <sqlext.h>

G_STATIC_ASSERT (sizeof (SQLWCHAR) == sizeof (gunichar2));

typedef struct {
  const char *name; /* how SQL_DBMS_NAME starts */
  /* Statements for a new session. If one has @, that is the job's offset from UTC. Otherwise a time with a
   * zone must come in UTC, or with its offset. */
  const char *setup[3];
  const char *begin;    /* starts a transaction, if a savepoint would not */
  gint32 refusals[8];   /* the first and last of each range of its own codes that refuse a row */
  gboolean counts_each; /* an array of parameters gives exactly one count for each row */
  gboolean no_arrays;   /* of parameters or of rows */
  gboolean no_bigint;
  /* Its driver holds a whole result, and with its own cursors it crashes when the connection is cut. */
  gboolean needs_cursors;
  gboolean widens_inserts;   /* one with many rows is faster than an array */
  gboolean guesses_decimals; /* one of any size is said to have 28 digits, 6 after the point */
  gboolean invents_dates;    /* in a struct, a timestamp that the driver cannot read becomes today */
  gboolean no_nul;           /* the driver would end a text there */
  gboolean narrow;           /* the driver has text only in UTF-8 */
} MrOdbcProduct;

typedef struct {
  const MrSqlLogin *login;
  SQLHENV environment;
  SQLHDBC connection;
  char *name;
  const MrOdbcProduct *product;
  GStrv secrets;
  gint32 offset; /* the session's, in minutes ahead of UTC */
  gboolean in_transaction, reads_cells_again;

  /* A thread cancels the `busy` statement when the job stops. */
  pthread_t watcher;
  pthread_mutex_t lock;
  pthread_cond_t closing;
  gboolean is_watched;
  SQLHSTMT busy;
  GError *stop;
} MrOdbc;

/* products.c */

const MrOdbcProduct *mr_odbc_product (const char *name);
/* The connection string for a URL. `secrets` are the passwords in it. */
char *mr_odbc_connection_string (const MrSqlLogin *login, GStrv *secrets, GError **error);

/* calls.c */

/* Valid UTF-8 as UTF-16, in no more units than it has bytes. Gives their number. */
gsize mr_odbc_widen (MrText text, SQLWCHAR *out);
/* UTF-16 as UTF-8, in at most three bytes for each unit. Gives their number. */
gsize mr_odbc_narrow (const SQLWCHAR *units, gsize count, char *out);
char *mr_odbc_to_string (const SQLWCHAR *units, gsize most);

void mr_odbc_start_watching (MrOdbc *db);
void mr_odbc_stop_watching (MrOdbc *db);
/* From now on a stop cancels this statement, which may be NULL. */
void mr_odbc_watch (MrOdbc *db, SQLHSTMT statement);

/* Reports the last call on `statement`, or on the connection if that is NULL. */
gboolean mr_odbc_fail (MrOdbc *db, SQLHSTMT statement, GError **error);
/* Whether that call has worked. */
gboolean mr_odbc_check (MrOdbc *db, SQLHSTMT statement, SQLRETURN result, GError **error);

SQLHSTMT mr_odbc_handle_new (MrOdbc *db, GError **error);
void mr_odbc_handle_free (MrOdbc *db, SQLHSTMT statement);
/* Executes `sql`, or only prepares it. */
gboolean mr_odbc_send (MrOdbc *db, SQLHSTMT statement, const char *sql, gboolean prepares, GError **error);
/* Goes through the current result and all that follow, and adds the gint64 count of each that has one. */
gboolean mr_odbc_pass_results (MrOdbc *db, SQLHSTMT statement, GArray *counts, GError **error);

/* connection.c */

/* `changed` may be NULL. */
gboolean mr_odbc_run_sql (MrOdbc *db, const char *sql, guint64 *changed, GError **error);
gboolean mr_odbc_transact (void *connection, MrSqlTransact what, GError **error);

/* write.c */

typedef struct MrOdbcParameters MrOdbcParameters;

MrOdbcParameters *mr_odbc_parameters_new (MrOdbc *db, const MrSqlPlan *plan);
void mr_odbc_parameters_free (MrOdbcParameters *parameters);
/* Binds the first of the rows, and as many more as are worth it. Gives their number, or 0 after an error. */
guint32 mr_odbc_bind (MrOdbcParameters *parameters, SQLHSTMT statement, const MrSqlValues *values,
                      const guint32 *rows, guint32 count, GError **error);

void *mr_odbc_statement_new (void *connection, const MrSqlPlan *plan, GError **error);
gboolean mr_odbc_run (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
                      guint64 *changed, guint32 *each, GError **error);
void mr_odbc_statement_free (void *statement);

/* read.c */

gboolean mr_odbc_describe (void *connection, const char *table, GArray *columns, gboolean *can_undo,
                           GError **error);
void *mr_odbc_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                     GArray *columns, GError **error);
gboolean mr_odbc_fetch (void *cursor, guint32 most, GString *cells, guint32 *count, GError **error);
void mr_odbc_close (void *cursor);

/* ODBC passes the numbers of attributes as pointers. */
static inline gboolean
mr_odbc_set (SQLHSTMT statement, SQLINTEGER attribute, gsize number)
{
  return SQLSetStmtAttrW (statement, attribute, GSIZE_TO_POINTER (number), 0) == SQL_SUCCESS;
}
