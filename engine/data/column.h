/* The values of one field for a run of rows.
 *
 * A column is a small header over arrays in an arena; copy the header freely. Only its maker writes to the
 * arrays. The value at a null row, or at a row outside the batch's selection, is undefined: such a number
 * may be computed with, but such a view must not be followed. */
#pragma once

#include "engine/data/rows.h"
#include "engine/data/schema.h"
#include "engine/data/value.h"

/* In place of a row number: no row, which gives a null. */
#define MR_NO_ROW G_MAXUINT32

typedef struct MrColumn MrColumn;

struct MrColumn {
  MrType type;
  guint32 length;
  /* A decimal column is narrow (`ints`, all at `scale`) or wide (`decimals`), batch by batch. */
  gboolean wide;
  gint32 scale;
  guint8 *nulls; /* 1 where null and 0 elsewhere, or NULL if no row is */
  union {
    void *data;
    guint8 *flags;
    gint64 *ints;
    double *reals;
    MrText *texts;
    MrDecimal *decimals;
    MrValue *objects;
    /* A struct's row in its members, or NULL for the same row. So a variant that applies to few rows has
     * short members. */
    guint32 *member_rows;
    /* A list's entries are the rows from offsets[row] to before offsets[row + 1] of members[0]. */
    guint32 *offsets;
  };
  MrColumn *members;
  guint32 n_members;
};

/* Room for `length` values, none null. A decimal column starts narrow, at scale 0. Not for nested types. */
MrColumn mr_column_new (MrType type, guint32 length, MrArena *arena);

/* Every row null, at any depth. */
MrColumn mr_column_new_null (const MrField *field, guint32 length, MrArena *arena);

static inline MrStorage
mr_column_storage (const MrColumn *column)
{
  return column->type == MR_TYPE_DECIMAL && !column->wide ? MR_STORAGE_INT : mr_type_storage (column->type);
}

/* The bytes that `data` has for each row. */
gsize mr_column_value_size (const MrColumn *column);

static inline gboolean
mr_column_is_null (const MrColumn *column, guint32 row)
{
  return column->nulls && column->nulls[row];
}

/* Those of `rows` that are not null. */
static inline MrRows
mr_column_present (const MrColumn *column, MrRows rows, MrArena *arena)
{
  return column->nulls ? mr_rows_where (rows, column->nulls, FALSE, arena) : rows;
}

static inline MrDecimal
mr_column_decimal (const MrColumn *column, guint32 row)
{
  return column->wide ? column->decimals[row] : mr_decimal_of (column->ints[row], column->scale);
}

void mr_column_set_null (MrColumn *column, guint32 row, MrArena *arena);

/* Makes a decimal column wide, keeping its values. */
void mr_column_widen (MrColumn *column, MrArena *arena);

/* One value at a time, for paths that need not be fast. An object column gives the value that it holds.
 * Setting borrows the value's text, and widens a decimal column that cannot hold the value as it is. */
MrValue mr_column_get (const MrColumn *column, guint32 row);
void mr_column_set (MrColumn *column, guint32 row, const MrValue *value, MrArena *arena);

/* A column of the given rows, which may repeat and be in any order or MR_NO_ROW. Text is not copied.
 * A header that was left zeroed, because nothing reads the column, stays so. */
MrColumn mr_column_take (const MrColumn *column, const guint32 *rows, guint32 count, MrArena *arena);

/* Member `member` of a struct, or entry `entry` (from 0) of a list, as a column with the parent's rows.
 * It is null where the parent is null or the list is shorter. Only `rows` are defined. */
MrColumn mr_column_member (const MrColumn *column, guint member, MrRows rows, MrArena *arena);
MrColumn mr_column_entry (const MrColumn *column, guint32 entry, MrRows rows, MrArena *arena);

/* One level down from a struct, or to an entry of a list. `from` gives the column's row for each of `length`
 * outer rows, or is NULL for the same row; the result gives their rows in the members. Any may be MR_NO_ROW,
 * and those outside `rows` are. */
const guint32 *mr_column_descend (const MrColumn *column, guint32 entry, const guint32 *from, MrRows rows,
                                  guint32 length, MrArena *arena);

/* Adds to `bytes[row]`, for each of `rows`, about the size of its value when it is written out. */
void mr_column_weigh (const MrColumn *column, MrRows rows, gsize *bytes);
