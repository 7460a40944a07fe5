/* The driver for MariaDB and MySQL, on MariaDB Connector/C: what its files share.
 *
 * The library's calls block, but all their waiting goes through one hook, which watches for a stop. The hook
 * is not told whose socket it has, so each call from the core starts with mr_maria_enter(). */
#pragma once

#include "drivers/sql-common.h"

#include <mysql.h>

typedef struct {
  const MrSqlLogin *login;
  MYSQL *mysql;
  unsigned long id; /* by which the server knows the connection */
  gboolean is_mariadb, binds_arrays, is_compressed, nulls_zero_dates;
  gsize packet_size; /* max_allowed_packet */

  gint32 offset;         /* the session's, in minutes ahead of UTC */
  gboolean has_own_zone; /* the job's SQL has set one */
  gint64 offset_minute;  /* when that was last found right */

  gint64 deadline;  /* for logging in; else 0 */
  gint64 next_look; /* when to ask whether the job goes on */
  GError *stop;     /* its answer, once that is no */
  gboolean is_lost;
} MrMaria;

/* connection.c */

/* Makes the thread's waits count as this connection's. */
void mr_maria_attend (MrMaria *db);
/* The same, and brings the session up to date for a statement. */
gboolean mr_maria_enter (MrMaria *db, GError **error);
/* After SQL that may have set another zone: keeps the session at the offset that this has now. */
gboolean mr_maria_learn_zone (MrMaria *db, GError **error);
int mr_maria_wait (my_socket socket, my_bool to_read, int timeout);
/* Reports the last failure, which is that of `statement` if it has one. That may be NULL. */
MrSqlErrorCode mr_maria_report (MrMaria *db, MYSQL_STMT *statement, GError **error);
/* The same when no more answers are on their way. */
gboolean mr_maria_fail (MrMaria *db, MYSQL_STMT *statement, GError **error);
gboolean mr_maria_say (MrMaria *db, const char *sql, GError **error);
/* All the rows of a short answer. */
MYSQL_RES *mr_maria_ask (MrMaria *db, const char *sql, GError **error);
MYSQL_STMT *mr_maria_prepare (MrMaria *db, const char *sql, GError **error);
MYSQL_STMT *mr_maria_prepare_plan (MrMaria *db, const MrSqlPlan *plan, GError **error);
/* Reads past the current result and all that follow, of `statement` or else of a script. */
gboolean mr_maria_pass_results (MrMaria *db, MYSQL_STMT *statement, guint64 *changed, GError **error);
/* Sets `message` to that of the last statement's first warning that has one of `codes`, which end in 0. */
gboolean mr_maria_find_warning (MrMaria *db, const guint *codes, char **message, GError **error);
/* A script that ends in a rollback fails if that leaves changes. */
gboolean mr_maria_execute (void *connection, const char *script, guint64 *changed, GError **error);
gboolean mr_maria_in_transaction (void *connection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MYSQL_RES, mysql_free_result)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MYSQL_STMT, mysql_stmt_close)

/* login.c */

void *mr_maria_connect (const MrSqlLogin *login, GError **error);
void mr_maria_disconnect (void *connection);
/* Asks the server, on another connection, to give up the statement. */
void mr_maria_cancel (MrMaria *db);

/* write.c */

void *mr_maria_statement_new (void *connection, const MrSqlPlan *plan, GError **error);
gboolean mr_maria_run (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
                       guint64 *changed, guint32 *each, GError **error);
void mr_maria_statement_free (void *statement);
/* Executes a query with the parameters of one row. */
gboolean mr_maria_start (MrMaria *db, MYSQL_STMT *query, const MrSqlValues *values, guint32 row,
                         GError **error);

/* read.c */

gboolean mr_maria_describe (void *connection, const char *table, GArray *columns, gboolean *can_undo,
                            GError **error);
void *mr_maria_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                      GArray *columns, GError **error);
gboolean mr_maria_fetch (void *cursor, guint32 most, GString *cells, guint32 *count, GError **error);
void mr_maria_close (void *cursor);
