/* A step's use of a database: its parameters, its session, and its part in the subjob's commit.
 *
 * The step's parameters start with an MrLinkParams and its state with an MrLink. Bind, open, then with the
 * session locked begin and write. MR_LINK_CALLBACKS does the rest, but for a close that the step needs too.
 */
#pragma once

#include "components/database/once.h"
#include "components/database/pool.h"
#include "formats/sql/reader.h"
#include "formats/sql/table.h"

typedef struct MrLinks MrLinks;

typedef struct {
  MrServer server;
  char *connection_id, *stored_zone;
  int is_lenient;

  MrLinks *links;
  MrStep *connection;
  MrSqlConversion conversion;
} MrLinkParams;

extern const MrParam mr_link_params[];

typedef struct {
  MrStep *step;
  MrSqlSession *session;
  /* What is still to be done to a table. Set these after opening. */
  const MrSqlLayout *layout;
  MrSqlTableAction table_action;
  gboolean has_committed; /* earlier changes, because it had to */
  MrSqlOnce once;         /* of a step that writes; one that is a repeat must not */
} MrLink;

/* `table` is what the step writes, as the job spells it: "" if that can be any, and NULL for none. */
gboolean mr_link_bind (MrStep *step, const char *table, GError **error);

gboolean mr_link_open (MrLink *link, MrStep *step, gboolean writes, GError **error);

/* Does the table actions of all the subjob's steps that use the session. None comes after a row, since that
 * would commit the row on some databases. For a reader it only makes tables that are missing. */
gboolean mr_link_ready_tables (MrLink *link, gboolean writes, GError **error);

/* That, and begins the subjob's unit. Call it before each write. */
gboolean mr_link_begin (MrLink *link, GError **error);

/* For a statement that the database commits at once. */
gboolean mr_link_step_out (MrLink *link, GError **error);

gboolean mr_link_prepare (MrStep *step, GError **error);
gboolean mr_link_commit (MrStep *step, GError **error);

#define MR_LINK_CALLBACKS .prepare = mr_link_prepare, .commit = mr_link_commit

/* Undoes what is not committed. The link need not be open. */
void mr_link_close (MrLink *link);
