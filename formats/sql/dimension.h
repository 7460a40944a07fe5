/* Keeps a slowly changing dimension: a table that has a row for each version of each of its members.
 *
 * For a batch, it reads what the table has of the batch's members, plays the rows through in memory, and
 * writes the outcome in bulk. That is the result of taking the rows one by one, and nothing is kept between
 * batches but the next surrogate key. Convert on any thread; all else is done with the session locked. */
#pragma once

#include "formats/sql/binder.h"
#include "formats/sql/table.h"

typedef enum {
  MR_ROLE_NONE, /* it is not written */
  MR_ROLE_KEY,
  MR_ROLE_TYPE_0, /* set in a new row, and never compared */
  MR_ROLE_TYPE_1, /* overwritten */
  MR_ROLE_TYPE_2, /* a change makes a new version */
  MR_ROLE_TYPE_3, /* overwritten, and the old value goes to another column */
  MR_ROLE_PREVIOUS,
  /* Each of these is there at most once. */
  MR_ROLE_SURROGATE,
  MR_ROLE_START,
  MR_ROLE_END,
  MR_ROLE_VERSION,
  MR_ROLE_ACTIVE,
  MR_N_ROLES
} MrSqlRole;

typedef enum { MR_SURROGATE_NEXT, MR_SURROGATE_DATABASE, MR_SURROGATE_INPUT } MrSqlSurrogate;

typedef struct {
  MrSqlLayout layout; /* its keys are not used */
  const MrSqlRole *roles;
  const guint *previous; /* for a target of type 3, the one that has its old value */
  MrSqlSurrogate surrogate;
  int as_of;        /* the input's column that says when a change happened, or MR_UNSET */
  MrValue now;      /* in its place */
  MrValue open_end; /* of the type that the start and the end have */
  gboolean overwrites_history, matches_nulls;
  gboolean goes_on; /* after a row is refused */
  MrSqlConversion conversion;
} MrSqlDimensionPlan;

typedef struct MrSqlDimension MrSqlDimension;

/* The table is there. The session and the plan outlive the result. */
MrSqlDimension *mr_sql_dimension_new (MrSqlSession *session, const MrSqlDimensionPlan *plan, GError **error);
void mr_sql_dimension_free (MrSqlDimension *dimension);

typedef struct {
  MrRows rows;
  MrColumn *columns; /* for each target that the input gives */
  MrColumn as_of;

  /* Rows of the table, as writing them one by one would count them. */
  guint64 inserted, updated;
} MrSqlChanges;

/* Rows that cannot be stored are faults, and are left out. */
MrSqlChanges mr_sql_dimension_convert (const MrSqlDimension *dimension, const MrColumn *columns, MrRows rows,
                                       MrArena *arena, MrFaults *faults);

/* In a unit. The rows that are refused are faults. */
gboolean mr_sql_dimension_write (MrSqlDimension *dimension, MrSqlChanges *changes, MrArena *arena,
                                 MrFaults *faults, GError **error);
