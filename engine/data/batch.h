/* A cache-sized run of rows, stored by column, that knows where each row came from. */
#pragma once

#include "engine/data/column.h"

/* The records that a source cut from its input in one go. */
typedef struct {
  const char *file;       /* as messages name it */
  guint64 first;          /* the number in that file of records[0], from 1 */
  guint32 count;          /* of records */
  const MrText *records;  /* each one's bytes, without its framing */
  const guint64 *offsets; /* where each one's bytes start in the file */
  const guint64 *lines;   /* where each one starts, in a file whose records are known by that; else NULL */
} MrOrigin;

/* How the rows of a batch that a step renumbered stand to those of the batch before. */
typedef struct MrLineage MrLineage;
struct MrLineage {
  const MrLineage *parent;    /* NULL if the rows before are the records of the origin */
  const guint32 *parent_rows; /* for each row; never descending */
  guint depth;                /* 1 + that of the parent, where NULL has 0 */
};

typedef struct {
  const MrColumn *columns;  /* one for each field of the schema */
  guint32 length;           /* of every column */
  MrRows rows;              /* those that are in the batch */
  const MrLineage *lineage; /* NULL while row N is record N of the origin */
} MrBatch;

/* The same columns with other rows selected. */
static inline MrBatch
mr_batch_select (const MrBatch *batch, MrRows rows)
{
  return (MrBatch){ batch->columns, batch->length, rows, batch->lineage };
}

/* Gives the batch its own copy of its `count` headers, for a step that replaces some of the columns. */
static inline MrColumn *
mr_batch_own_columns (MrBatch *batch, guint count, MrArena *arena)
{
  MrColumn *columns =
      memcpy (mr_arena_array (arena, MrColumn, count), batch->columns, count * sizeof *columns);

  batch->columns = columns;
  return columns;
}

/* A batch of `length` new rows, all selected, of which row N comes from row `parent_rows[N]` of `parent`. */
MrBatch mr_batch_derive (const MrBatch *parent, const MrColumn *columns, const guint32 *parent_rows,
                         guint32 length, MrArena *arena);

/* The record of the origin that a row came from. */
static inline guint32
mr_lineage_record (const MrLineage *lineage, guint32 row)
{
  for (; lineage; lineage = lineage->parent)
    row = lineage->parent_rows[row];
  return row;
}

/* Which of two rows of one origin comes first. A row ties with those that it came from. */
int mr_lineage_compare (const MrLineage *a, guint32 row_a, const MrLineage *b, guint32 row_b);

/* Bytes for a file or the console, that remember which row each piece is for. */
typedef struct {
  const char *data;
  const gsize *ends; /* where piece N ends in `data`, and the next begins */
  MrRows rows;       /* the row of piece N; here a row may repeat */
  guint joiner;      /* bytes at the start of each piece that the very first does without, such as a comma */
} MrLines;
