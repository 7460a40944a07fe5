/* Writes rows in bulk, and still finds exactly those that the database refuses: a run of rows that fails is
 * undone and tried in halves, or up to the row that the driver suspects. The length of the runs follows the
 * distance between refusals, so that a load of nothing but bad rows costs one attempt for each. */
#pragma once

#include "engine/data/rows.h"
#include "formats/sql/session.h"

typedef struct {
  gboolean (*write) (void *data, const guint32 *rows, guint32 count, GError **error);
  void (*written) (void *data); /* the last write stands; may be NULL */
  MrSqlWork work;               /* of a write of one row */
  gboolean goes_on;             /* after a refusal; if not, the rows behind it are not written */
  gboolean cannot_undo;         /* a failed write of several rows may leave some */
  gboolean any_error_refuses;   /* as long as the session goes on */

  guint32 stride;   /* 0 until a row is refused */
  guint64 accepted; /* since then */
} MrSqlSieve;

/* In a unit, or where no transaction is wanted. Each refused row is a fault. */
gboolean mr_sql_sieve (MrSqlSieve *sieve, MrSqlSession *session, void *data, MrRows rows, MrArena *arena,
                       MrFaults *faults, GError **error);
