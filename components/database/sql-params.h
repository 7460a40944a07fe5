/* A step's SQL, and the values that go into it. Bind, open once the database is known, and then evaluate for
 * some rows, and spell the statement for each. */
#pragma once

#include "engine/run/component.h"
#include "formats/sql/binder.h"
#include "formats/sql/script.h"

typedef struct {
  char *source; /* the step declares this one, with MR_SCRIPT() */
  gboolean pastes;
  GPtrArray *parameters;

  char *outline; /* with MR_SQL_HOLE for each `${...}` */
  GArray *holes;
} MrSqlParams;

/* `paste` and `<parameter>`. */
extern const MrParam mr_sql_params[];

/* With `by_row` the values may read the input row, and are evaluated in a stage. */
gboolean mr_sql_params_bind (MrStep *step, MrSqlParams *params, gboolean by_row, GError **error);

typedef struct MrSqlText MrSqlText;

MrSqlText *mr_sql_text_open (const MrSqlParams *params, const MrSqlDialect *dialect,
                             MrSqlConversion conversion, GError **error);
void mr_sql_text_close (MrSqlText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSqlText, mr_sql_text_close)

typedef struct {
  const MrSqlValues *values; /* as mr_sql_commands() numbers them */
  const MrColumn *texts;     /* for each hole that is not bound */
} MrSqlFilling;

/* Takes the rows that fail out of `*rows`. */
MrSqlFilling mr_sql_text_evaluate (const MrSqlText *text, MrFrame *frame, MrRows *rows);

/* The script for mr_sql_commands(), which lasts as long as the frame's arena. NULL after a fault. */
const char *mr_sql_text_spell (const MrSqlText *text, const MrSqlFilling *filling, guint32 row,
                               const MrFrame *frame);
