#include "formats/excel/table.h"

#include "engine/data/error.h"
#include "formats/delimited/names.h"
#include "formats/excel/values.h"

enum { SAMPLE_ROWS = 50 };

/* A row that has values in the range, and those values. */
typedef struct {
  guint number;
  const MrSheetCell *cells;
  guint count;
} Row;

typedef struct {
  MrBook *book;
  const MrSheetEntry *sheet;
  const MrSheetQuery *query;
  MrArena *arena;
  Row rows[SAMPLE_ROWS];
  guint n_rows;
  guint footer_row; /* its first */
} Search;

static Row
within (const MrCellRange *range, Row row)
{
  while (row.count && row.cells[row.count - 1].column > range->last_column)
    row.count--;
  for (; row.count && row.cells->column < range->first_column; row.cells++)
    row.count--;
  return row;
}

gboolean
mr_sheet_row_is_empty (const MrBook *book, MrText bytes, const MrCellRange *range, MrArena *arena)
{
  MrArenaMark mark = mr_arena_mark (arena);
  MrSheetCell *cells = mr_arena_array (arena, MrSheetCell, mr_most_cells (bytes));
  Row row = { .cells = cells };
  /* A damaged row is for the reader to report. */
  gboolean empty =
      bytes.size == 0
      || (!book->class->decode (book, bytes, arena, cells, &row.count) && !within (range, row).count);

  mr_arena_rewind (arena, mark);
  return empty;
}

static gboolean
take_sample (Search *search, void *cursor, GError **error)
{
  const MrCellRange *range = &search->query->range;
  MrSheetRow next;

  while (search->n_rows < SAMPLE_ROWS) {
    if (!search->book->class->next_row (cursor, &next, error))
      return FALSE;
    if (!next.number || next.number > range->last_row)
      break;
    if (next.number < range->first_row
        || mr_sheet_row_is_empty (search->book, next.bytes, range, search->arena))
      continue;

    Row row = { .number = next.number };
    if (!(row.cells = mr_book_cells (search->book, search->sheet, next, search->arena, &row.count, error)))
      return FALSE;
    search->rows[search->n_rows++] = within (range, row);
  }
  return TRUE;
}

/* Only the end of a sheet tells where its footer starts, so this reads it an extra time. */
static gboolean
find_footer (Search *search, void *cursor, GError **error)
{
  const MrSheetQuery *query = search->query;
  guint *last = mr_arena_array0 (search->arena, guint, query->footer), count = 0, previous = 0;
  MrSheetRow row;

  while (search->book->class->next_row (cursor, &row, error)) {
    if (!row.number || row.number > query->range.last_row) {
      search->footer_row = query->counts_empty ? previous + 1 - MIN (previous, query->footer)
                                               : MAX (last[count % query->footer], 1);
      return TRUE;
    }
    previous = row.number;
    if (!query->counts_empty
        && !mr_sheet_row_is_empty (search->book, row.bytes, &query->range, search->arena))
      last[count++ % query->footer] = row.number;
  }
  return FALSE;
}

static gboolean
read_sheet (Search *search, gboolean (*read) (Search *, void *, GError **), GError **error)
{
  void *cursor = search->book->class->open_sheet (search->book, search->sheet, error);
  gboolean ok = cursor && read (search, cursor, error);

  g_clear_pointer (&cursor, search->book->class->close_sheet);
  return ok;
}

#define fail_at(search, row, error, format, ...)                                                             \
  mr_book_fail ((search)->book, (error), "sheet \"%s\", row %u: " format, (search)->sheet->name,             \
                (row)->number, __VA_ARGS__)

/* The value of `skip` that makes this row the first. */
static guint
skip_for (const Search *search, const Row *row)
{
  return row->number - search->query->range.first_row + search->query->skipped;
}

/* The name in each column from `first` on. */
static const char **
names_of (const Search *search, const Row *row, guint first, guint count)
{
  MrText *texts = mr_arena_array (search->arena, MrText, count);

  for (guint i = 0; i < count; i++)
    texts[i] = mr_text_empty;
  for (guint i = 0; row && i < row->count; i++)
    texts[row->cells[i].column - first] = mr_sheet_cell_text (search->book, row->cells[i], search->arena);
  return mr_names_of_cells (texts, count, !search->query->schema || search->query->learned, search->arena);
}

static void
place_in_order (const Search *search, MrSheetTable *table, guint first, guint count)
{
  table->count = count;
  table->places = mr_arena_array (search->arena, guint, count);
  for (guint i = 0; i < count; i++)
    table->places[i] = first + i > table->range.last_column ? MR_SHEET_COLUMNS : first + i;
}

/* The columns in which the sample has values. */
static guint
span (const Search *search, guint *first)
{
  guint last = 0;

  *first = MR_SHEET_COLUMNS;
  for (const Row *row = search->rows; row < search->rows + search->n_rows; row++) {
    *first = MIN (*first, row->cells[0].column);
    last = MAX (last, row->cells[row->count - 1].column);
  }
  return last + 1 - *first;
}

/* A title has far fewer cells than the header under it. */
static gboolean
check_no_title (const Search *search, GError **error)
{
  const Row *top = search->rows, *fullest = top;

  for (const Row *row = top; row < top + search->n_rows; row++)
    if (row->count > fullest->count)
      fullest = row;
  return fullest == top || (top->count > 1 && 2 * top->count > fullest->count)
         || fail_at (
             search, top, error,
             "row %u has more cells than this one has names. If this is a title, set skip=\"%u\". If it is "
             "the header, declare the columns",
             fullest->number, skip_for (search, fullest));
}

static gboolean
learn_columns (const Search *search, MrSheetTable *table, GError **error)
{
  const Row *header = search->query->has_header ? search->rows : NULL;
  guint first, count = span (search, &first);

  if (header && !check_no_title (search, error))
    return FALSE;
  if (header) {
    table->range.first_row = header->number + 1;
  } else {
    count += first - table->range.first_column;
    first = table->range.first_column;
  }
  place_in_order (search, table, first, count);
  table->names = names_of (search, header, first, count);
  return TRUE;
}

/* Rows above the header that are as full as it is may be data, which must not be lost. */
static gboolean
check_title (const Search *search, const Row *header, GError **error)
{
  guint n_full = 0;

  for (const Row *row = search->rows; row < header; row++)
    n_full += row->count >= header->count;
  return n_full <= (header->count <= 2 ? 2 : 0)
         || fail_at (search, header, error,
                     "this seems to be the header, but rows above it seem to be data. To pass over them, set "
                     "skip=\"%u\"",
                     skip_for (search, header));
}

static gboolean
accept_header (const Search *search, const Row *header, MrNameMatch match, guint first, MrSheetTable *table,
               GError **error)
{
  if (match.twice)
    return fail_at (search, header, error,
                    "the header has the column \"%s\" twice. To take columns by their place, set "
                    "header=\"false\" and skip=\"%u\"",
                    match.twice, skip_for (search, header) + 1);
  table->range.first_row = header->number + 1;
  table->title_rows = header - search->rows;
  table->count = match.found;
  table->places = match.places;
  for (guint i = 0; i < table->count; i++)
    table->places[i] += first;
  if (search->query->learned && header->count > table->count)
    return fail_at (search, header, error,
                    "the header has %u columns, and the first sheet's had %u. Declare the columns to read",
                    header->count, table->count);
  return check_title (search, header, error);
}

/* The header is the first row that has all the names. One that has most of them ends the search. */
static gboolean
find_header (const Search *search, MrSheetTable *table, GError **error)
{
  const MrSchema *schema = search->query->schema;
  guint first, count = span (search, &first);
  const Row *best = search->rows;
  MrNameMatch best_match = { 0 };

  for (const Row *row = search->rows;
       row < search->rows + search->n_rows && 2 * best_match.found <= schema->count; row++) {
    MrNameMatch match = mr_names_match (names_of (search, row, first, count), schema, search->arena);

    if (!match.missing)
      return accept_header (search, row, match, first, table, error);
    if (row == search->rows || match.found > best_match.found) {
      best = row;
      best_match = match;
    }
  }

  table->foreign = best_match.found == 0;

  g_autofree char *hint = mr_suggest (best_match.missing, names_of (search, best, first, count));
  return fail_at (
      search, best, error, "the header has no column \"%s\".%s%s", best_match.missing, hint,
      best_match.found ? ""
      : search->book->sheets->len > 1
          ? " If the rows are on another sheet, set `sheet`. If they have no header, set header=\"false\"."
          : " If the sheet has no header, set header=\"false\".");
}

gboolean
mr_sheet_table_find (MrBook *book, const MrSheetEntry *sheet, const MrSheetQuery *query, MrArena *arena,
                     MrSheetTable *table, GError **error)
{
  Search search = { .book = book, .sheet = sheet, .query = query, .arena = arena };

  *table = (MrSheetTable){ .range = query->range };
  if (query->footer && !read_sheet (&search, find_footer, error))
    return FALSE;
  if (query->footer)
    table->range.last_row = search.footer_row - 1;
  if (query->schema && !query->has_header) {
    place_in_order (&search, table, query->range.first_column, query->schema->count);
    return TRUE;
  }
  if (!read_sheet (&search, take_sample, error))
    return FALSE;
  table->empty = search.n_rows == 0;
  return table->empty || (query->schema ? find_header : learn_columns) (&search, table, error);
}
