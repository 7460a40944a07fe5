/* Selections of rows, and the rows that went wrong. Filtering makes a selection and copies no value. */
#pragma once

#include "engine/data/arena.h"

typedef struct {
  const guint32 *index; /* ascending row numbers; NULL for 0 to count - 1 */
  guint32 count;
} MrRows;

static inline MrRows
mr_rows_all (guint32 count)
{
  return (MrRows){ NULL, count };
}

static inline guint32
mr_rows_at (MrRows rows, guint32 i)
{
  return rows.index ? rows.index[i] : i;
}

/* A loop in which `row` is each selected row number in turn. */
#define MR_EACH_ROW(row, rows)                                                                               \
  for (guint32 row##_i = 0, row; row##_i < (rows).count && (row = mr_rows_at ((rows), row##_i), TRUE);       \
       row##_i++)

/* The row numbers as an array, also where the selection has none. */
const guint32 *mr_rows_index (MrRows rows, MrArena *arena);

/* `outer[inner[i]]` for each of `count` row numbers. */
const guint32 *mr_rows_compose (const guint32 *outer, const guint32 *inner, guint32 count, MrArena *arena);

/* Of two selections that share no row. */
MrRows mr_rows_union (MrRows a, MrRows b, MrArena *arena);

MrRows mr_rows_except (MrRows rows, MrRows unwanted, MrArena *arena);

/* The rows for which `flags[row]` is `wanted`. */
MrRows mr_rows_where (MrRows rows, const guint8 *flags, gboolean wanted, MrArena *arena);

/* A bad row. The strings last at least as long as the batch. */
typedef struct {
  guint32 row;
  guint32 byte;       /* where in its record the bad value starts, if a reader knows */
  const char *column; /* NULL if the row as a whole is bad */
  const char *reason; /* complete in itself, but for step, file and record, which the engine adds */
} MrFault;

/* Bad rows in the order of discovery. A row may stand twice; its first fault is the one that counts. */
typedef struct {
  MrFault *items;
  guint32 count;
} MrFaults;

void mr_faults_add (MrFaults *faults, MrArena *arena, MrFault fault);

/* `rows` without those of the faults from number `first` on. */
MrRows mr_faults_spare (const MrFaults *faults, guint32 first, MrRows rows, MrArena *arena);

/* Orders the faults by row, and keeps the first of each. Add none afterwards. */
void mr_faults_settle (MrFaults *faults);
