/* A column of the input as another type, exactly or not at all. convert passes the result on, and
 * check-schema only looks at it.
 *
 * Numbers become each other, and so do dates and timestamps, as in an assignment. All else goes by way of
 * text, which is written and read as in a file. */
#pragma once

#include "components/files/cell-params.h"

typedef struct {
  MrCellColumn cell; /* the element */

  guint column;
  const MrField *field;       /* of the result */
  const MrCellReader *reader; /* if it goes by way of text */
  const MrExpr *formula;      /* else, unless the type stays */
  MrSpelling spelling;        /* of the input as text */
  gsize digits;               /* that a number is padded to, to be read as a date */
  const MrValue *fallback;    /* for nulls, where there is no reader to put it in */
  gboolean has_limits;
} MrRecast;

/* Binds a list of structs that start with an MrRecast. `style` is the step's. */
gboolean mr_recasts_bind (MrStep *step, const GPtrArray *recasts, const MrCellSyntax *style, GError **error);

/* Binds one, for a column that `input` describes and that need not be one of the step's input. */
gboolean mr_recast_bind (MrStep *step, MrRecast *recast, const MrField *input, const MrCellSyntax *style,
                         GError **error);

/* If not, a result that nothing needs may be left out. */
gboolean mr_recast_can_fail (const MrRecast *recast);

/* `rows` of the input's column as a string column. */
MrColumn mr_recast_spell (const MrRecast *recast, const MrColumn *column, MrRows rows, MrArena *arena);

/* Takes the rows that fail out of `*rows`. */
MrColumn mr_recast_apply (const MrRecast *recast, const MrColumn *column, const MrFrame *frame, MrRows *rows);
