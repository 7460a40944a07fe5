/* A byte string for each row of a batch, built a column at a time. For key-bytes.c and pack.c only.
 *
 * Each string's `size` first counts the most that it can need, and after mr_strings_place() what it has. */
#pragma once

#include "engine/data/column.h"
#include "engine/store/record.h"

/* The rows of one column that the strings are for. */
typedef struct {
  const MrColumn *column;
  const guint32 *rows;
  guint32 count;
  gboolean in_a_row; /* the rows are known to follow one another */
} MrStringCells;

static inline MrText *
mr_strings_new (guint32 count, MrArena *arena)
{
  return mr_arena_array0 (arena, MrText, count);
}

static inline void
mr_strings_allow_text (MrText *strings, MrStringCells cells)
{
  const guint8 *nulls = cells.column->nulls;
  const MrText *texts = cells.column->texts;

  for (guint32 i = 0; i < cells.count; i++)
    if (!nulls || !nulls[cells.rows[i]])
      strings[i].size += texts[cells.rows[i]].size;
}

/* Gives each string what was counted for it, `more` bytes, and MR_COPY_STEP that may be overwritten. */
static inline void
mr_strings_place (MrText *strings, guint32 count, gsize more, MrArena *arena)
{
  gsize total = (more + MR_COPY_STEP) * count;

  for (guint32 i = 0; i < count; i++)
    total += strings[i].size;

  char *next = mr_arena_alloc (arena, total);
  for (guint32 i = 0; i < count; i++) {
    gsize room = strings[i].size + more + MR_COPY_STEP;

    strings[i] = (MrText){ next, 0 };
    next += room;
  }
}

static inline char *
mr_string_end (const MrText *string)
{
  return (char *) string->data + string->size;
}

static inline void
mr_string_end_at (MrText *string, const char *end)
{
  string->size = (gsize) (end - string->data);
}

/* What lies one level down from the cells of a struct or list: how many rows of its members each has, and
 * which those are, cell after cell. */
typedef struct {
  guint32 *counts;
  MrRows rows;
} MrInnerRows;

MrInnerRows mr_cells_descend (MrStringCells cells, MrArena *arena);
