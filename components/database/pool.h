/* The sessions of a job and its child jobs: those of database-connection steps, and those that are kept for
 * the steps which give a URL themselves. */
#pragma once

#include "components/common/login.h"
#include "engine/run/component.h"
#include "formats/sql/session.h"

typedef struct {
  char *url;
  MrLogin login;
} MrServer;

/* `url`, which is not required, and the login's. */
extern const MrParam mr_server_params[];

/* In bind: refuses a URL that is known by now and is no database's, or whose driver is missing. */
gboolean mr_server_check (const MrStep *step, const MrServer *server, GError **error);

/* From open on: the time zone that a JDBC URL names for the server, or NULL. */
char *mr_server_zone (const MrServer *server);

typedef struct MrPool MrPool;

/* In bind. */
MrPool *mr_pool_of (MrStep *step);

/* The session for the step's subjob, joined. All its steps that have the same server get the same. */
MrSqlSession *mr_pool_lend (MrPool *pool, MrStep *step, const MrServer *server, gboolean creates,
                            GError **error);

/* After a join, while no stage runs: tells the session, and those whose locks it could wait for, of each
 * other. */
void mr_pool_find_rivals (const MrPool *pool, MrSqlSession *session);
/* How to name another session that has changes open in the same database, or NULL. */
const char *mr_pool_other_writer (const MrPool *pool, const MrSqlSession *session);

typedef enum { MR_UNCOMMITTED_FAIL, MR_UNCOMMITTED_DISCARD, MR_UNCOMMITTED_COMMIT } MrUncommitted;

/* The parameters of database-connection. */
typedef struct {
  MrServer server;
  gboolean auto_commit;
  int uncommitted; /* an MrUncommitted */
  char *share;

  MrPool *pool;
} MrConnection;

extern const MrComponent mr_database_connection;

/* In bind: the database-connection that `id` names. */
MrStep *mr_pool_find_connection (const MrStep *step, const char *id, GError **error);

/* The rest are for a `connection`, which is such a step. One that is open to that server stays so. */
gboolean mr_pool_connect (MrPool *pool, MrStep *connection, GError **error);

/* NULL unless it is open. */
MrSqlSession *mr_pool_session (const MrPool *pool, const MrStep *connection);

gboolean mr_pool_disconnect (MrPool *pool, MrStep *connection, GError **error);
