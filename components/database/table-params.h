/* The parameters that say how a step's input goes into a table: `table`, `table-action`, `keys` and
 * `<column>`. */
#pragma once

#include "engine/data/flatten.h"
#include "engine/run/component.h"
#include "formats/sql/table.h"

typedef struct {
  char *table, *keys, *primary_key, *definitions_for, *leave_out;
  int table_action; /* an MrSqlTableAction */
  GPtrArray *columns;

  const MrFlattener *flattener; /* whose columns the targets refer to */
  MrSqlLayout layout;           /* all but its table, which is known when the step opens */
} MrTableParams;

extern const MrParam mr_table_params[];

/* `left_out` is the name of a column of the input that is not stored, or NULL. */
gboolean mr_table_params_bind (MrStep *step, MrTableParams *params, const char *left_out, GError **error);

/* The number of the MrSqlTarget that has the name, in the table or else in the input; or -1. */
int mr_table_params_find (const GArray *targets, const char *name);
