#include "engine/data/rows.h"

const guint32 *
mr_rows_index (MrRows rows, MrArena *arena)
{
  if (rows.index)
    return rows.index;

  guint32 *index = mr_arena_array (arena, guint32, rows.count);
  /* Whole vectors, into the padding if need be. */
  for (guint32 i = 0; i < rows.count; i += 8)
    for (guint32 lane = 0; lane < 8; lane++)
      (index + i)[lane] = i + lane;
  return index;
}

const guint32 *
mr_rows_compose (const guint32 *outer, const guint32 *inner, guint32 count, MrArena *arena)
{
  guint32 *composed = mr_arena_array (arena, guint32, count);

  for (guint32 i = 0; i < count; i++)
    composed[i] = outer[inner[i]];
  return composed;
}

MrRows
mr_rows_where (MrRows rows, const guint8 *flags, gboolean wanted, MrArena *arena)
{
  guint32 *index = mr_arena_array (arena, guint32, rows.count), count = 0;

  MR_EACH_ROW (row, rows) {
    index[count] = row;
    count += !flags[row] == !wanted;
  }
  return count == rows.count ? rows : (MrRows){ index, count };
}

/* One more than the highest row number. */
static guint32
extent (MrRows rows)
{
  return rows.count ? mr_rows_at (rows, rows.count - 1) + 1 : 0;
}

MrRows
mr_rows_union (MrRows a, MrRows b, MrArena *arena)
{
  if (a.count == 0 || b.count == 0)
    return a.count ? a : b;

  guint32 end = MAX (extent (a), extent (b));
  guint8 *present = mr_arena_alloc0 (arena, end);
  MR_EACH_ROW (row, a)
    present[row] = TRUE;
  MR_EACH_ROW (row, b)
    present[row] = TRUE;
  return mr_rows_where (mr_rows_all (end), present, TRUE, arena);
}

MrRows
mr_rows_except (MrRows rows, MrRows unwanted, MrArena *arena)
{
  if (unwanted.count == 0)
    return rows;

  guint8 *gone = mr_arena_alloc0 (arena, MAX (extent (rows), extent (unwanted)));
  MR_EACH_ROW (row, unwanted)
    gone[row] = TRUE;
  return mr_rows_where (rows, gone, FALSE, arena);
}

void
mr_faults_add (MrFaults *faults, MrArena *arena, MrFault fault)
{
  mr_arena_append (arena, faults->items, faults->count, fault);
}

MrRows
mr_faults_spare (const MrFaults *faults, guint32 first, MrRows rows, MrArena *arena)
{
  if (first == faults->count)
    return rows;

  guint32 end = extent (rows);
  guint8 *bad = mr_arena_alloc0 (arena, end);
  for (guint32 i = first; i < faults->count; i++)
    if (faults->items[i].row < end)
      bad[faults->items[i].row] = TRUE;
  return mr_rows_where (rows, bad, FALSE, arena);
}

static int
compare_faults (gconstpointer a, gconstpointer b, gpointer unused)
{
  guint32 x = ((const MrFault *) a)->row, y = ((const MrFault *) b)->row;

  return (x > y) - (x < y);
}

void
mr_faults_settle (MrFaults *faults)
{
  if (faults->count < 2)
    return;

  /* GLib's sort is stable. */
  g_qsort_with_data (faults->items, (int) faults->count, sizeof (MrFault), compare_faults, NULL);
  guint32 kept = 1;
  for (guint32 i = 1; i < faults->count; i++)
    if (faults->items[i].row != faults->items[kept - 1].row)
      faults->items[kept++] = faults->items[i];
  faults->count = kept;
}
