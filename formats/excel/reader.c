#include "formats/excel/reader.h"

#include "engine/data/error.h"
#include "engine/io/input.h"

enum { BATCH_BYTES = 512 << 10 };

struct MrExcelReader {
  MrExcelOptions options; /* without its strings */
  MrCellRange range;
  MrSheetChoice *choices;
  guint n_choices;
  MrSchema *schema;
  gboolean learned;
  const MrCancel *cancel;
  GStringChunk *strings;
  MrExcelFindings findings;
  GError *failure; /* held back until the good rows before it are taken */
  guint64 given;   /* rows that count for the limit */
  guint64 framed;
  gboolean ended;

  GStrv files;
  guint next_file;
  MrBook *book;
  GPtrArray *sheets; /* of the book, to be read */
  guint next_sheet;
  gboolean book_has_rows;

  const MrSheetEntry *sheet;
  void *cursor;
  MrArena *arena; /* for the table */
  MrSheetTable table;
  MrSheetRow held; /* taken from the cursor, and not yet given */
  guint to_skip;   /* stored rows */
  guint due;       /* the number of the next row to give */
};

/* Choosing sheets */

static GRegex *
compile (const char *pattern, GError **error)
{
  g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);
  GRegex *regex = g_regex_new (whole, 0, 0, NULL);

  if (!regex)
    mr_fail (error, MR_ERROR_INVALID, "the sheet's pattern \"%s\" is no regular expression", pattern);
  return regex;
}

gboolean
mr_sheet_choice_check (const MrSheetChoice *choice, GError **error)
{
  if (!!choice->name + !!choice->pattern + (choice->number != MR_UNSET) != 1)
    return mr_fail (error, MR_ERROR_INVALID, "a <sheet> has one of name, number and pattern");

  g_autoptr (GRegex) regex = choice->pattern ? compile (choice->pattern, error) : NULL;
  return regex || !choice->pattern;
}

/* As with files, wildcards do not match what is hidden. */
static gboolean
matches (const MrSheetEntry *sheet, const char *wildcards)
{
  g_autofree char *name = g_utf8_casefold (sheet->name, -1), *wanted = g_utf8_casefold (wildcards, -1);

  g_strstrip (name);
  return !(sheet->hidden && strpbrk (wildcards, "*?")) && g_pattern_match_simple (g_strstrip (wanted), name);
}

static void
add_chosen (const MrBook *book, const MrSheetChoice *choice, GPtrArray *sheets)
{
  g_autoptr (GRegex) regex = choice->pattern ? compile (choice->pattern, NULL) : NULL;
  const MrSheetEntry *named = choice->name ? mr_book_find_sheet (book, choice->name) : NULL;
  guint64 number = choice->number;
  guint before = sheets->len;

  for (guint i = 0; i < book->sheets->len; i++) {
    const MrSheetEntry *sheet = mr_book_sheet (book, i);

    if (sheet->has_cells
        && (named   ? sheet == named
            : regex ? g_regex_match (regex, sheet->name, 0, NULL)
                    : choice->loose && matches (sheet, choice->name)))
      g_ptr_array_add (sheets, (gpointer) sheet);
  }
  if (choice->loose && sheets->len == before)
    g_ascii_string_to_unsigned (choice->name, 10, 1, G_MAXUINT, &number, NULL);
  if (number - 1 < book->sheets->len && mr_book_sheet (book, number - 1)->has_cells)
    g_ptr_array_add (sheets, (gpointer) mr_book_sheet (book, number - 1));
}

static gboolean
fail_no_sheet (const MrBook *book, const MrSheetChoice *choice, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, book->sheets->len + 1);
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, choice->number);
  const char *wanted = choice->name ? choice->name : choice->pattern ? choice->pattern : number;

  for (guint i = 0, count = 0; i < book->sheets->len; i++)
    if (mr_book_sheet (book, i)->has_cells)
      names[count++] = mr_book_sheet (book, i)->name;

  g_autofree char *hint = mr_suggest (wanted, names);
  return mr_book_fail (book, error, "has no sheet \"%s\".%s", wanted, hint);
}

/* The first sheet, unless that is a cover or empty, and just one other has the declared columns. */
static guint
find_usual_sheet (const MrExcelReader *reader)
{
  MrSheetQuery query = { .range = reader->range, .has_header = TRUE, .schema = reader->schema };
  guint found = 0;

  query.range.first_row += reader->options.skip;
  for (guint i = 0; i < reader->sheets->len && reader->schema && reader->options.header; i++) {
    MrSheetTable table;
    gboolean fits =
        mr_sheet_table_find (reader->book, reader->sheets->pdata[i], &query, reader->arena, &table, NULL);

    mr_arena_reset (reader->arena);
    if (table.foreign || table.empty)
      continue;
    if (i == 0 || found || !fits)
      return 0;
    found = i;
  }
  return found;
}

static gboolean
choose_sheets (MrExcelReader *reader, GError **error)
{
  static const MrSheetChoice visible = { .name = "*", .number = MR_UNSET, .loose = TRUE };
  const MrSheetChoice *choices = reader->n_choices ? reader->choices : &visible;
  GPtrArray *sheets = reader->sheets;

  for (guint i = 0; i < MAX (reader->n_choices, 1); i++) {
    guint before = sheets->len;

    add_chosen (reader->book, &choices[i], sheets);
    if (sheets->len == before && !choices[i].optional)
      return fail_no_sheet (reader->book, &choices[i], error);
  }
  if (sheets->len == 0)
    return fail_no_sheet (reader->book, choices, error);
  if (reader->n_choices == 0) {
    reader->findings.other_sheets += sheets->len - 1;
    sheets->pdata[0] = sheets->pdata[sheets->len > 1 ? find_usual_sheet (reader) : 0];
    g_ptr_array_set_size (sheets, 1);
  }
  return TRUE;
}

/* From sheet to sheet */

static void
close_sheet (MrExcelReader *reader)
{
  if (reader->cursor)
    reader->book->class->close_sheet (g_steal_pointer (&reader->cursor));
}

static gboolean
next_book (MrExcelReader *reader, GError **error)
{
  g_clear_pointer (&reader->book, mr_book_unref);
  g_ptr_array_set_size (reader->sheets, 0);
  reader->next_sheet = 0;
  reader->book_has_rows = FALSE;
  reader->book = mr_book_open (reader->options.fence, reader->files[reader->next_file++],
                               reader->options.most_unpacked, reader->cancel, error);
  return reader->book && choose_sheets (reader, error);
}

static gboolean
has_rows (MrBook *book, const MrSheetEntry *sheet)
{
  void *cursor = book->class->open_sheet (book, sheet, NULL);
  MrSheetRow row;
  /* Damage is reported when its sheet is due. */
  gboolean any = !cursor || !book->class->next_row (cursor, &row, NULL) || row.number;

  g_clear_pointer (&cursor, book->class->close_sheet);
  return any;
}

static gboolean
skips_stored (const MrExcelOptions *options)
{
  return options->empty_rows == MR_EMPTY_SHEET_ROWS_KEEP_STORED && !options->header;
}

static MrSheetQuery
make_query (const MrExcelReader *reader)
{
  const MrExcelOptions *options = &reader->options;
  gboolean joins = options->joins_sheets == MR_JOIN_SHEETS_FOR_ALL, follows = joins && reader->book_has_rows;
  MrSheetQuery query = { .range = reader->range,
                         .skipped = follows ? 0 : options->skip,
                         .has_header = options->header,
                         .schema = reader->schema,
                         .learned = reader->learned,
                         .footer = options->footer,
                         .counts_empty = options->empty_rows != MR_EMPTY_SHEET_ROWS_SKIP };

  query.range.first_row += skips_stored (options) ? 0 : query.skipped;
  for (guint i = reader->next_sheet; joins && query.footer && i < reader->sheets->len; i++)
    if (has_rows (reader->book, reader->sheets->pdata[i]))
      query.footer = 0;
  return query;
}

static gboolean
open_sheet (MrExcelReader *reader, GError **error)
{
  reader->sheet = reader->sheets->pdata[reader->next_sheet++];

  MrSheetQuery query = make_query (reader);
  MrSheetTable *table = &reader->table;
  mr_arena_reset (reader->arena);
  if (!mr_sheet_table_find (reader->book, reader->sheet, &query, reader->arena, table, error))
    return FALSE;
  reader->findings.empty_sheets += table->empty;
  reader->findings.title_rows += table->title_rows;
  if (table->empty)
    return TRUE;
  if (!reader->schema) {
    reader->schema = mr_schema_new ();
    reader->learned = TRUE;
    for (guint i = 0; i < table->count; i++)
      mr_schema_add (reader->schema, mr_field_new (table->names[i], MR_TYPE_STRING));
  }
  reader->held.number = 0;
  reader->to_skip = skips_stored (&reader->options) ? query.skipped : 0;
  reader->due = table->range.first_row;
  reader->cursor = reader->book->class->open_sheet (reader->book, reader->sheet, error);
  return reader->cursor != NULL;
}

/* Leaves a cursor, unless all has ended. */
static gboolean
find_sheet (MrExcelReader *reader, GError **error)
{
  while (!reader->cursor && !reader->ended) {
    if (reader->next_sheet < reader->sheets->len) {
      if (!open_sheet (reader, error))
        return FALSE;
    } else if (!reader->files[reader->next_file]) {
      reader->ended = TRUE;
    } else if (!next_book (reader, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

static const char *
keep (MrExcelReader *reader, const char *text)
{
  return text ? g_string_chunk_insert_const (reader->strings, text) : NULL;
}

MrExcelReader *
mr_excel_reader_open (const MrExcelOptions *options, const MrSheetChoice *choices, guint n_choices,
                      const MrSchema *schema, gboolean learned, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrExcelReader) reader = g_new (MrExcelReader, 1);

  *reader = (MrExcelReader){ .options = *options,
                             .choices = g_memdup2 (choices, n_choices * sizeof *choices),
                             .n_choices = n_choices,
                             .schema = schema ? mr_schema_ref (schema) : NULL,
                             .learned = learned,
                             .cancel = cancel,
                             .strings = g_string_chunk_new (256),
                             .sheets = g_ptr_array_new (),
                             .arena = mr_arena_new () };
  for (guint i = 0; i < n_choices; i++) {
    reader->choices[i].name = keep (reader, choices[i].name);
    reader->choices[i].pattern = keep (reader, choices[i].pattern);
  }
  if (!mr_cell_range_read ("range", options->range, &reader->range, error)
      || !(reader->files = mr_input_expand (options->file, error)) || !find_sheet (reader, error))
    return NULL;
  if (reader->schema)
    return g_steal_pointer (&reader);
  mr_book_fail (reader->book, error,
                "sheet \"%s\" is empty, so it tells no columns. Declare them, or set `sheet`",
                reader->sheet->name);
  return NULL;
}

void
mr_excel_reader_close (MrExcelReader *reader)
{
  close_sheet (reader);
  g_clear_pointer (&reader->book, mr_book_unref);
  g_clear_pointer (&reader->schema, mr_schema_unref);
  g_clear_error (&reader->failure);
  mr_arena_free (reader->arena);
  g_ptr_array_unref (reader->sheets);
  g_string_chunk_free (reader->strings);
  g_strfreev (reader->files);
  g_free (reader->choices);
  g_free (reader);
}

const MrSchema *
mr_excel_reader_schema (const MrExcelReader *reader)
{
  return reader->schema;
}

MrExcelFindings
mr_excel_reader_findings (const MrExcelReader *reader)
{
  return reader->findings;
}

/* From row to row */

/* The next row of the table, or else it closes the sheet. Rows that the file leaves out have no bytes. */
static gboolean
take_row (MrExcelReader *reader, MrSheetRow *row, GError **error)
{
  const MrBookClass *class = reader->book->class;
  MrEmptySheetRows empty_rows = reader->options.empty_rows;
  MrSheetRow *held = &reader->held;

  while (held->number < reader->due) {
    if (!class->next_row (reader->cursor, held, error))
      return FALSE;
    if (!held->number)
      break;
    reader->book_has_rows = TRUE;
    if (reader->to_skip && held->number >= reader->due) {
      reader->to_skip--;
      reader->due = held->number + 1;
    }
  }
  *row = *held;
  if (held->number > reader->due
      && (empty_rows == MR_EMPTY_SHEET_ROWS_KEEP || empty_rows == MR_EMPTY_SHEET_ROWS_STOP))
    *row = (MrSheetRow){ reader->due, held->offset, mr_text_empty };
  reader->due = row->number + 1;
  if (row->number && row->number <= reader->table.range.last_row)
    return TRUE;
  row->number = 0;

  gboolean ok = !class->verify_sheet || class->verify_sheet (reader->cursor, error);
  close_sheet (reader);
  return ok;
}

/* Whether the row is to be given. Only a limit or a stop need look into it. */
static gboolean
admit (MrExcelReader *reader, MrText bytes, MrArena *arena)
{
  const MrExcelOptions *options = &reader->options;
  gboolean stops = options->empty_rows == MR_EMPTY_SHEET_ROWS_STOP;
  gboolean empty = (stops || (options->limit != MR_UNSET && options->empty_rows == MR_EMPTY_SHEET_ROWS_SKIP))
                   && mr_sheet_row_is_empty (reader->book, bytes, &reader->table.range, arena);

  if (empty && stops) {
    reader->table.range.last_row = 0;
    reader->next_sheet = options->joins_sheets ? reader->sheets->len : reader->next_sheet;
  }
  reader->given += !empty;
  return !(empty && stops);
}

static gboolean
is_at_limit (const MrExcelReader *reader)
{
  return reader->given == (guint64) reader->options.limit;
}

static void
fill (MrExcelReader *reader, MrExcelBatch *batch, guint32 most, MrArena *arena)
{
  MrSheetRow row;

  for (gsize size = 0; batch->count < most && size < BATCH_BYTES && !is_at_limit (reader);
       size += row.bytes.size) {
    if (!take_row (reader, &row, &reader->failure) || !row.number)
      return;
    if (!admit (reader, row.bytes, arena))
      continue;
    batch->rows[batch->count] = mr_text_copy (row.bytes, arena);
    batch->originals[batch->count] = mr_text_empty;
    batch->numbers[batch->count] = row.number;
    batch->offsets[batch->count++] = row.offset;
  }
}

MrExcelBatch *
mr_excel_reader_next (MrExcelReader *reader, guint32 most, MrArena *arena, MrOrigin *origin, GError **error)
{
  MrExcelBatch *batch = mr_arena_array (arena, MrExcelBatch, 1);

  *batch = (MrExcelBatch){ .rows = mr_arena_array (arena, MrText, most),
                           .originals = mr_arena_array (arena, MrText, most),
                           .numbers = mr_arena_array (arena, guint64, most),
                           .offsets = mr_arena_array (arena, guint64, most) };
  while (!batch->count && !is_at_limit (reader) && !reader->failure && find_sheet (reader, &reader->failure)
         && reader->cursor) {
    batch->table = reader->table;
    fill (reader, batch, most, arena);
  }
  if (!batch->count) {
    if (!reader->failure)
      return batch;
    g_propagate_error (error, g_error_copy (reader->failure));
    return NULL;
  }

  gsize size = batch->table.count * sizeof (guint);
  mr_arena_hold (arena, mr_book_ref (reader->book), (GDestroyNotify) mr_book_unref);
  batch->book = reader->book;
  batch->sheet = reader->sheet->name;
  batch->table.places = memcpy (mr_arena_alloc (arena, size), reader->table.places, size);
  batch->keeps_empty = reader->options.empty_rows == MR_EMPTY_SHEET_ROWS_KEEP
                       || reader->options.empty_rows == MR_EMPTY_SHEET_ROWS_KEEP_STORED;
  batch->lossless = reader->learned;
  reader->findings.sheet = keep (reader, batch->sheet);
  *origin = (MrOrigin){ .file = mr_seekable_name (reader->book->file),
                        .first = reader->framed + 1,
                        .count = batch->count,
                        .records = batch->originals,
                        .offsets = batch->offsets,
                        .lines = batch->numbers };
  reader->framed += batch->count;
  return batch;
}
