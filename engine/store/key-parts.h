/* What an MrKeys holds. For keys.c and key-bytes.c only. */
#pragma once

#include "engine/store/keys.h"

typedef struct {
  guint *path; /* the column, and then a member for each group that the part lies in */
  guint depth; /* of the path */
  MrField *field;
  MrKeyFlags flags;
  gboolean as_decimal; /* a whole number that is compared with decimals */
  MrKeys *members;     /* of a struct or list */
} MrKeyPart;

struct MrKeys {
  MrKeyPart *parts;
  guint count;
  GHashTable *firsts; /* by column: the number of the first part within it */
};

/* The values of a part. Only `rows` are defined. */
static inline MrColumn
mr_key_part_column (const MrKeyPart *part, const MrColumn *columns, MrRows rows, MrArena *arena)
{
  MrColumn column = columns[part->path[0]];

  for (guint level = 1; level < part->depth; level++)
    column = mr_column_member (&column, part->path[level], rows, arena);
  return column;
}
