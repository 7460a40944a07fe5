/* What database-commit, database-rollback and database-close share. They do nothing to a connection that is
 * not open, so that they can run after any failure. */
#pragma once

#include "components/database/pool.h"

typedef struct {
  char *connection_id;
  gboolean closes;

  MrPool *pool;
  MrStep *connection;
} MrEndingParams;

/* `connection` alone, and with `close`. */
extern const MrParam mr_closing_params[], mr_ending_params[];

gboolean mr_ending_bind (MrStep *step, GError **error);

/* NULL if it is not open. */
MrSqlSession *mr_ending_session (const MrStep *step);

/* Closes the connection if `close` says so. */
gboolean mr_ending_finish (MrStep *step, GError **error);
