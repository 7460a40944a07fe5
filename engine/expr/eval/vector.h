/* The values of an expression over rows: a column, or one value that stands for all of them. */
#pragma once

#include "engine/data/column.h"

#define MR_EVERY_ROW G_MAXUINT32

/* Expressions make narrow decimal columns only at scales from 0 to this. */
enum { MR_NARROW_DIGITS = 18 };

typedef struct {
  MrColumn column;
  guint32 mask; /* a row's value is at `row & mask`: MR_EVERY_ROW for a column, 0 for a scalar */
} MrVector;

static inline MrVector
mr_vector_of (MrColumn column)
{
  return (MrVector){ column, MR_EVERY_ROW };
}

/* The value's text is borrowed. */
MrVector mr_vector_scalar (MrType type, const MrValue *value, MrArena *arena);

static inline gboolean
mr_vector_is_null (const MrVector *vector, guint32 row)
{
  return mr_column_is_null (&vector->column, row & vector->mask);
}

/* Those of `rows` that are not null. */
MrRows mr_vector_present (const MrVector *vector, MrRows rows, MrArena *arena);

/* A column that is filled from several vectors, each for some of its rows. */
typedef struct {
  MrColumn column;
  gboolean has_scale; /* a decimal column takes its scale from the first values */
} MrMerge;

static inline MrMerge
mr_merge_new (MrType type, guint32 length, MrArena *arena)
{
  return (MrMerge){ mr_column_new (type, length, arena), FALSE };
}

/* Values are copied and never followed, so undefined rows may be among `rows`. */
void mr_merge_add (MrMerge *merge, const MrVector *from, MrRows rows, MrArena *arena);

/* Makes a wide decimal column narrow, if all its `rows` allow that. */
void mr_column_try_narrow (MrColumn *column, MrRows rows, MrArena *arena);
