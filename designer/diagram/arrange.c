/* Puts the boxes in a grid. A box's column is its distance from the farthest source, and its row the first
 * that is free at or under that of the box which leads to it. */
#include "designer/diagram/diagram.h"

enum { COLUMN_PITCH = MR_BOX_WIDTH + 112, ROW_PITCH = MR_BOX_HEIGHT + 32, SUBJOB_GAP = 24 };

typedef struct {
  guint column, n_inputs;
  GArray *next; /* numbers of the boxes that take its rows */
  GArray *near; /* those, and the ones that give it rows */
  gboolean is_gathered, is_placed;
} Cell;

typedef struct {
  MrDiagram *diagram;
  Cell *cells;
  guint *free_rows; /* of each column, in the current subjob */
  int top, bottom;
} Grid;

static guint
number_at (const GArray *numbers, guint i)
{
  return g_array_index (numbers, guint, i);
}

static void
link_cells (const Grid *grid)
{
  for (guint i = 0; i < grid->diagram->arrows->len; i++) {
    const MrArrow *arrow = &g_array_index (grid->diagram->arrows, MrArrow, i);

    if (arrow->kind == MR_ARROW_TRIGGER)
      continue;
    g_array_append_vals (grid->cells[arrow->from].next, &arrow->to, 1);
    g_array_append_vals (grid->cells[arrow->from].near, &arrow->to, 1);
    g_array_append_vals (grid->cells[arrow->to].near, &arrow->from, 1);
    grid->cells[arrow->to].n_inputs++;
  }
}

/* The boxes of a circle, which only a broken job has, keep the columns that they have come to. */
static void
choose_columns (const Grid *grid)
{
  g_autoptr (GArray) ready = g_array_new (FALSE, FALSE, sizeof (guint));
  guint count = grid->diagram->boxes->len;
  g_autofree guint *seen = g_new0 (guint, count + 1);

  for (guint i = 0; i < count; i++)
    if (grid->cells[i].n_inputs == 0)
      g_array_append_val (ready, i);
  for (guint i = 0; i < ready->len; i++) {
    const Cell *cell = &grid->cells[number_at (ready, i)];

    for (guint k = 0; k < cell->next->len; k++) {
      guint next = number_at (cell->next, k);

      grid->cells[next].column = MAX (grid->cells[next].column, cell->column + 1);
      if (++seen[next] == grid->cells[next].n_inputs)
        g_array_append_val (ready, next);
    }
  }
  /* A lookup goes beside the step that it serves. */
  for (guint i = ready->len; i-- > 0;) {
    Cell *cell = &grid->cells[number_at (ready, i)];
    guint nearest = G_MAXUINT;

    for (guint k = 0; k < cell->next->len; k++)
      nearest = MIN (nearest, grid->cells[number_at (cell->next, k)].column);
    cell->column = cell->next->len ? nearest - 1 : cell->column;
  }
}

static void
place (Grid *grid, guint number, guint first_column, guint row)
{
  Cell *cell = &grid->cells[number];
  MrBox *box = mr_diagram_box (grid->diagram, number);

  if (cell->is_placed)
    return;
  /* An arrow that passes over columns keeps its row free there. */
  for (guint column = MIN (first_column, cell->column); column <= cell->column; column++)
    row = MAX (row, grid->free_rows[column]);
  for (guint column = MIN (first_column, cell->column); column <= cell->column; column++)
    grid->free_rows[column] = row + 1;
  cell->is_placed = TRUE;
  box->x = (int) cell->column * COLUMN_PITCH;
  box->y = grid->top + (int) row * ROW_PITCH;
  grid->bottom = MAX (grid->bottom, box->y + ROW_PITCH + SUBJOB_GAP);
  for (guint i = 0; i < cell->next->len; i++)
    place (grid, number_at (cell->next, i), cell->column + 1, row);
}

static void
place_subjob (Grid *grid, guint first)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (guint));

  grid->cells[first].is_gathered = TRUE;
  g_array_append_val (members, first);
  for (guint i = 0; i < members->len; i++) {
    const GArray *near = grid->cells[number_at (members, i)].near;

    for (guint k = 0; k < near->len; k++) {
      guint other = number_at (near, k);

      if (!grid->cells[other].is_gathered)
        g_array_append_val (members, other);
      grid->cells[other].is_gathered = TRUE;
    }
  }
  grid->top = grid->bottom;
  memset (grid->free_rows, 0, members->len * sizeof (guint));
  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < members->len; i++)
      if (pass || grid->cells[number_at (members, i)].n_inputs == 0)
        place (grid, number_at (members, i), G_MAXUINT, 0);
}

void
mr_diagram_arrange (MrDiagram *diagram)
{
  guint count = diagram->boxes->len;

  if (count == 0)
    return;

  g_autofree Cell *cells = g_new0 (Cell, count);
  g_autofree guint *free_rows = g_new0 (guint, count);
  Grid grid = { .diagram = diagram, .cells = cells, .free_rows = free_rows };

  for (guint i = 0; i < count; i++)
    cells[i] = (Cell){ .next = g_array_new (FALSE, FALSE, sizeof (guint)),
                       .near = g_array_new (FALSE, FALSE, sizeof (guint)) };
  link_cells (&grid);
  choose_columns (&grid);
  for (guint i = 0; i < count; i++)
    if (!cells[i].is_gathered)
      place_subjob (&grid, i);
  for (guint i = 0; i < count; i++) {
    g_array_unref (cells[i].next);
    g_array_unref (cells[i].near);
  }
}
