/* The parameters of steps that read typed values from text. */
#pragma once

#include "engine/run/component.h"
#include "engine/run/declared.h"
#include "formats/text/cell-reader.h"

/* Describes an MrCellSyntax: trim, empty, parsing, decimal-separator, thousands-separator and null. All are
 * early, and none has a fallback, so a component may put its own default in place of MR_UNSET. */
extern const MrParam mr_cell_style_params[];

/* A <column>: what every column has, `default`, and a style that overrides the step's. An element with more
 * attributes has this as its first member, and includes the table. */
typedef struct {
  const MrNode *node;
  MrDeclared declared;
  MrCellSyntax style;
} MrCellColumn;

extern const MrParam mr_cell_column_params[];

/* A reader that the step owns. `base` is as for mr_declared_field(). An error points at the element. */
const MrCellReader *mr_cell_column_bind (MrStep *step, const MrCellColumn *column, const MrCellSyntax *style,
                                         const MrField *base, GError **error);

/* The same for all the columns of a source. The step owns the schema and the array of readers too. */
const MrSchema *mr_cell_columns_bind (MrStep *step, const GPtrArray *columns, const MrCellSyntax *style,
                                      const MrCellReader ***readers, GError **error);

/* A <column> that is found by a header. */
typedef struct {
  MrCellColumn cell;
  char *heading;
} MrHeadedColumn;

extern const MrParam mr_headed_column_params[];

/* The schema of those `columns` under the names that the header has for them. The step owns it. */
const MrSchema *mr_headed_columns_schema (MrStep *step, const GPtrArray *columns, const MrSchema *schema);

/* mr_cell_columns_bind() for columns of text that a file has named. */
const MrCellReader **mr_cell_readers_for (MrStep *step, const MrSchema *schema, const MrCellSyntax *style,
                                          GError **error);

/* The column with a null in every row but `rows`, for a step whose rejects show values. */
MrColumn mr_column_only_at (const MrColumn *column, MrRows rows, MrArena *arena);
