/* The parts of the driver for SQLite. */
#pragma once

#include "formats/sql/driver.h"

#include <sqlite3.h>

/* A column's `native`: what SQLite makes of a value that is stored there. */
typedef enum { AFFINITY_UNKNOWN, AFFINITY_NUMBER, AFFINITY_TEXT, AFFINITY_NONE } Affinity;

typedef struct {
  sqlite3 *db;
  const MrSqlLogin *login;
  gint64 patience; /* for a lock, in milliseconds */
} Connection;

/* connection.c: for the call that has just failed. Gives FALSE. */
gboolean mr_sqlite_fail (const Connection *connection, GError **error);

/* connection.c: the first statement of `sql`, after which only comments may follow. */
sqlite3_stmt *mr_sqlite_compile (const Connection *connection, const char *sql, GError **error);

/* write.c */
gboolean mr_sqlite_bind (sqlite3_stmt *compiled, int place, const MrSqlValues *values, guint32 row);
void *mr_sqlite_prepare (void *connection, const MrSqlPlan *plan, GError **error);
gboolean mr_sqlite_run (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
                        guint64 *changed, guint32 *each, GError **error);
void mr_sqlite_release (void *statement);

/* read.c */
gboolean mr_sqlite_describe (void *connection, const char *table, GArray *columns, gboolean *can_undo,
                             GError **error);
void *mr_sqlite_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                       GArray *columns, GError **error);
gboolean mr_sqlite_fetch (void *cursor, guint32 most, GString *cells, guint32 *count, GError **error);
void mr_sqlite_close (void *cursor);
