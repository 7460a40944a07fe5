/* Writes batches to a table, with the result of writing their rows one by one. Convert on any thread; all
 * else is done with the session locked. */
#pragma once

#include "formats/sql/binder.h"
#include "formats/sql/clauses.h"

typedef enum {
  MR_SQL_INSERT,
  MR_SQL_UPDATE,
  MR_SQL_UPSERT,
  MR_SQL_DELETE,
  MR_SQL_INSERT_MISSING,
  MR_SQL_APPLY_CHANGES, /* each row is an upsert or a delete */
} MrSqlAction;

typedef enum { MR_SQL_NULL_KEYS_BAD, MR_SQL_NULL_KEYS_MATCH, MR_SQL_NULL_KEYS_UNMATCHED } MrSqlNullKeys;

typedef struct {
  MrSqlAction action;
  MrSqlNullKeys null_keys;
  MrSqlConversion conversion;
  gboolean goes_on; /* after a row is refused */
  MrSqlDuplicate duplicate;
  gboolean any_error_refuses;
} MrSqlLoading;

typedef struct MrSqlLoader MrSqlLoader;

/* The table is there. The session and the layout outlive the result. */
MrSqlLoader *mr_sql_loader_new (MrSqlSession *session, const MrSqlLayout *layout, MrSqlLoading loading,
                                GError **error);
void mr_sql_loader_free (MrSqlLoader *loader);

/* Whether a rollback takes back what is written. */
gboolean mr_sql_loader_can_undo (const MrSqlLoader *loader);

typedef struct {
  MrRows rows;
  const MrSqlValues *values; /* for each target */
  const guint8 *deletes;     /* by row, for MR_SQL_APPLY_CHANGES */

  /* What writing finds. */
  gboolean was_gathered, is_written; /* by mr_sql_loader_write_ahead() */
  guint8 *unmatched;                 /* by row: it changed nothing */
  guint64 inserted, updated, deleted;
} MrSqlBatch;

/* Rows that cannot be stored are faults, and are left out. */
MrSqlBatch mr_sql_loader_convert (const MrSqlLoader *loader, const MrColumn *columns, MrRows rows,
                                  MrArena *arena, MrFaults *faults);

/* In a unit. The rows that the database refuses are faults. */
gboolean mr_sql_loader_write (MrSqlLoader *loader, MrSqlBatch *batch, MrArena *arena, MrFaults *faults,
                              GError **error);

/* Whether it pays to write several batches at once. */
gboolean mr_sql_loading_gathers (MrSqlLoading loading, const MrSqlSession *session);

/* For such a load, just before the first of these batches, which was not gathered before, is written: tries
 * to write it together with some that follow. Each must still be written in its turn, which then finds any
 * refused rows. */
gboolean mr_sql_loader_write_ahead (MrSqlLoader *loader, MrSqlBatch *const *batches, guint count,
                                    MrArena *arena, GError **error);
