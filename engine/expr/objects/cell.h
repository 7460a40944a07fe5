/* A value that an object owns, in 16 bytes. All zeros is null. */
#pragma once

#include "engine/expr/objects/class.h"

typedef struct {
  guint8 type;
  guint8 present;
  guint8 scale; /* of a decimal that fits `integer` */
  guint32 size; /* of what `data` points to */
  union {
    gint64 integer;
    void *data;
    MrObject *object;
  };
} MrCell;

/* Replaces what a cell of `owner` holds with a copy. FALSE, and the row failed, if there is no memory. */
gboolean mr_cell_set (MrCall *call, MrObject *owner, MrCell *cell, MrValue value);

/* For a class's `clear`. */
void mr_cell_clear (MrCell *cell);

/* The value, until the cell changes. Its text is padded only as utf16.h needs, so it is not for a column. */
MrValue mr_cell_peek (const MrCell *cell);

static inline MrValue
mr_cell_get (const MrCell *cell, MrArena *arena)
{
  MrValue value = mr_cell_peek (cell);

  return mr_value_copy (&value, arena);
}
