/* Turns a table into rows: one for each entry in use, in which the entry stands for the table and the other
 * columns are repeated. Tables around it are turned into rows as well. */
#pragma once

#include "formats/cobol/decode/shape.h"

typedef struct MrUnroller MrUnroller;

MrUnroller *mr_unroller_new (const MrShape *shape, const MrItem *table, GError **error);
void mr_unroller_free (MrUnroller *unroller);

/* It has as many fields as the shape. */
const MrSchema *mr_unroller_schema (const MrUnroller *unroller);

typedef struct {
  guint32 count;
  const guint32 *rows; /* that each came from */
  gint64 *entries;     /* the number of each one's entry, from 1 */
} MrUnrolled;

/* Replaces columns of `length` rows with those of the entries of `rows`. */
MrUnrolled mr_unroll (const MrUnroller *unroller, MrColumn *columns, guint32 length, MrRows rows,
                      MrArena *arena);
