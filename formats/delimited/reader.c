#include "formats/delimited/reader.h"

#include "engine/data/error.h"
#include "formats/delimited/grid.h"

struct MrDelimitedReader {
  MrDelimitedOptions options;
  char *separator;
  MrHeaderQuery query;
  MrSchema *schema;
  MrTextSource *source;
  MrDelimitedFindings findings;

  /* The current file. */
  MrArena *arena;
  MrHeader header;
  MrText line_end;
};

/* In order */

static void
learn_schema (MrDelimitedReader *self)
{
  self->query.schema = self->schema = mr_schema_new ();
  self->query.learned = TRUE;
  for (guint i = 0; i < self->header.count; i++)
    mr_schema_add (self->schema, mr_field_new (self->header.names[i], MR_TYPE_STRING));
}

static gboolean
begin_file (void *data, MrTextSource *source, GError **error)
{
  MrDelimitedReader *self = data;

  mr_arena_reset (self->arena);
  self->line_end = mr_text_source_line_end (source);
  if (!mr_header_read (source, &self->query, self->arena, &self->header, error))
    return FALSE;
  self->findings.title_lines += self->header.title_lines;
  self->findings.empty_files += self->header.empty;
  self->findings.spaced_files += self->header.dialect.spaced;
  if (!self->schema)
    learn_schema (self);
  return TRUE;
}

static void
cut (void *data, MrText text, MrTextCuts *cuts)
{
  const MrDelimitedReader *self = data;

  mr_grid_cut (&self->header.dialect, self->line_end, text, cuts);
}

/* In a file of one column, spaces are a value. In any other, an empty line is a row only on request. */
static gboolean
is_skipped (const MrDelimitedOptions *options, const MrHeader *header, MrText record)
{
  if (options->empty_rows == MR_EMPTY_ROWS_KEEP)
    return record.size == 0 && header->width > 1;
  if (options->empty_rows != MR_EMPTY_ROWS_SKIP)
    return record.size == 0 && options->empty_rows == MR_EMPTY_ROWS_SKIP_LINES;
  return record.size == 0 || (header->width > 1 && mr_delimited_is_blank (&header->dialect, record));
}

static gboolean
is_blank (void *data, MrText record)
{
  const MrDelimitedReader *self = data;

  return is_skipped (&self->options, &self->header, record);
}

static void
describe (void *data, GString *framing)
{
  const MrDelimitedReader *self = data;
  const MrDialect *dialect = &self->header.dialect;

  g_string_append_len (framing, dialect->separator.data, (gssize) dialect->separator.size);
  g_string_append_printf (framing, " %d %d %d %u", dialect->quote, dialect->escape, self->options.empty_rows,
                          self->header.width);
}

static gboolean
make_dialect (const MrDelimitedOptions *options, const MrTextOptions *text, char **separator,
              MrDialect *dialect, GError **error)
{
  gboolean has_own_end = text->row_separator && *text->row_separator;
  g_autofree char *row_end = mr_separator_unescape (has_own_end ? text->row_separator : "\r\n");

  *separator = mr_separator_unescape (options->separator ? options->separator : ",;|");
  if (!mr_dialect_init (dialect, *separator, options->quote, options->escape, error))
    return FALSE;
  if (!options->separator)
    dialect->separator.size = 0;
  else if (has_own_end ? strstr (*separator, row_end) || strstr (row_end, *separator)
                       : !!strpbrk (*separator, row_end))
    return mr_fail (error, MR_ERROR_INVALID, "separator: \"%s\" cannot be told from the end of a row",
                    options->separator);
  return !(dialect->quote && strchr (row_end, dialect->quote))
         || mr_fail (error, MR_ERROR_INVALID, "row-separator: holds the quote");
}

gboolean
mr_delimited_options_check (const MrDelimitedOptions *options, const MrTextOptions *text, GError **error)
{
  g_autofree char *separator = NULL;
  MrDialect dialect;

  return mr_text_options_check (text, error) && make_dialect (options, text, &separator, &dialect, error);
}

MrDelimitedReader *
mr_delimited_reader_open (const MrDelimitedOptions *options, const MrTextOptions *text,
                          const MrSchema *schema, gboolean learned, const MrCancel *cancel, GError **error)
{
  MrDelimitedReader *self = g_new (MrDelimitedReader, 1);

  *self = (MrDelimitedReader){ .options = { .header = options->header,
                                            .reads_bad_rows = options->reads_bad_rows,
                                            .short_rows = options->short_rows,
                                            .long_rows = options->long_rows,
                                            .empty_rows = options->empty_rows },
                               .query = { .has_header = options->header,
                                          .keeps_spaces = options->keeps_spaces,
                                          .ragged = options->long_rows == MR_LONG_ROWS_CUT,
                                          .schema = schema,
                                          .learned = learned },
                               .schema = schema ? mr_schema_ref (schema) : NULL,
                               .arena = mr_arena_new () };
  if (mr_text_options_check (text, error)
      && make_dialect (options, text, &self->separator, &self->query.dialect, error)) {
    MrTextCutter cutter = { .begin = begin_file,
                            .cut = cut,
                            .is_blank = is_blank,
                            .describe = describe,
                            .data = self,
                            .needs_utf8 = !g_str_is_ascii (self->separator),
                            .quote = self->query.dialect.quote };

    self->source = mr_text_source_open (text, &cutter, cancel, error);
  }
  if (!self->source)
    g_clear_pointer (&self, mr_delimited_reader_close);
  return self;
}

void
mr_delimited_reader_close (MrDelimitedReader *self)
{
  g_clear_pointer (&self->source, mr_text_source_close);
  g_clear_pointer (&self->schema, mr_schema_unref);
  mr_arena_free (self->arena);
  g_free (self->separator);
  g_free (self);
}

const MrSchema *
mr_delimited_reader_schema (const MrDelimitedReader *self)
{
  return self->schema;
}

MrTextSource *
mr_delimited_reader_source (const MrDelimitedReader *self)
{
  return self->source;
}

MrText
mr_delimited_reader_separator (const MrDelimitedReader *self)
{
  return self->header.dialect.separator;
}

MrDelimitedFindings
mr_delimited_reader_findings (const MrDelimitedReader *self)
{
  return self->findings;
}

MrDelimitedBatch *
mr_delimited_reader_hold (const MrDelimitedReader *self, MrTextChunk *chunk, MrArena *arena)
{
  MrDelimitedBatch *batch = mr_arena_array (arena, MrDelimitedBatch, 1);
  gsize size = sizeof (guint) * self->header.count;

  *batch = (MrDelimitedBatch){
    .chunk = chunk, .options = self->options, .header = self->header, .lossless = self->query.learned
  };
  if (chunk->count == 0)
    return batch;
  batch->header.places = memcpy (mr_arena_alloc (arena, size), self->header.places, size);
  batch->header.dialect.separator = mr_text_copy (self->header.dialect.separator, arena);
  batch->header.names = NULL;
  return batch;
}

/* In parallel */

static MrRows
find_blank (const MrDelimitedBatch *batch, MrArena *arena)
{
  const MrText *records = batch->chunk->records;
  guint8 separator = *batch->header.dialect.separator.data;
  guint32 *blank = NULL, n_blank = 0;

  for (guint32 row = 0, count = batch->chunk->count; row < count; row++) {
    guint8 first = *records[row].data;

    if (G_UNLIKELY (first <= ' ' || first == separator || records[row].size == 0)
        && is_skipped (&batch->options, &batch->header, records[row]))
      mr_arena_append (arena, blank, n_blank, row);
  }
  return (MrRows){ blank, n_blank };
}

/* Why a record that was split on its own is bad, or NULL. */
static const char *
judge (const MrDelimitedBatch *batch, const MrSplitting *split, MrArena *arena)
{
  const MrHeader *header = &batch->header;
  const char *wanted = batch->options.header ? "the header has" : "the columns are";

  if (split->flaw)
    return mr_split_explain (split, arena);
  if (split->count < header->least && batch->options.short_rows == MR_SHORT_ROWS_REJECT)
    return mr_arena_printf (arena,
                            "the row has %zu %s, and %s %u. Set short-rows=\"null\" to read such rows, or "
                            "`footer` to pass over the last lines",
                            split->count, split->count == 1 ? "cell" : "cells", wanted, header->least);
  if (split->count > header->width && batch->options.long_rows == MR_LONG_ROWS_REJECT)
    return mr_arena_printf (arena,
                            "the row has %zu cells, and %s %u. Does a value hold %s without quotes? To drop "
                            "the last cells, set long-rows=\"cut\"",
                            split->count, wanted, header->width,
                            mr_text_show (header->dialect.separator, arena));
  return NULL;
}

static void
judge_odd_records (MrDelimitedBatch *batch, const MrGrid *grid, MrArena *arena, MrFaults *faults)
{
  for (guint32 i = 0; i < grid->n_odd; i++) {
    const MrOddRecord *odd = &grid->odd[i];
    MrText flawed = odd->split.flawed;

    if (is_skipped (&batch->options, &batch->header, batch->chunk->records[odd->row]))
      continue;

    MrFault fault = { .row = odd->row, .reason = judge (batch, &odd->split, arena) };
    if (fault.reason)
      mr_faults_add (faults, arena, fault);
    if (odd->split.flaw && !batch->unclosed.reason && mr_separator_count (flawed, batch->chunk->line_end))
      batch->unclosed =
          (MrFault){ .row = odd->row,
                     .reason = mr_arena_printf (
                         arena, "a quote is not closed, or not where its cell ends: %s", fault.reason) };
  }
}

/* A header may end in cells without a name, which make no columns. */
static void
check_unnamed (const MrDelimitedBatch *batch, const MrGrid *grid, MrText *scratch, MrArena *arena,
               MrFaults *faults)
{
  for (guint place = batch->header.least; place < batch->header.width; place++) {
    mr_grid_column (grid, place, scratch, arena);
    MR_EACH_ROW (row, batch->rows)
      if (mr_text_strip (scratch[row], MR_STRIP_LEFT).size)
        mr_faults_add (
            faults, arena,
            (MrFault){ .row = row,
                       .reason = mr_arena_printf (
                           arena,
                           "cell %u has no name in the header. Declare the columns, or set long-rows=\"cut\"",
                           place + 1) });
  }
}

void
mr_delimited_read (MrDelimitedBatch *batch, const MrCellReader *const *readers, const gboolean *needed,
                   MrArena *arena, MrFaults *faults)
{
  const MrHeader *header = &batch->header;
  MrRows good = mr_text_chunk_decode (batch->chunk, arena, faults);
  MrGrid grid = mr_grid_new (&header->dialect, header->width, batch->options.long_rows == MR_LONG_ROWS_CUT,
                             batch->chunk, arena);
  MrText *scratch = mr_arena_array (arena, MrText, batch->chunk->count);
  guint32 first = faults->count;

  batch->blank = find_blank (batch, arena);
  batch->rows = batch->blank.count ? mr_rows_except (good, batch->blank, arena) : good;
  judge_odd_records (batch, &grid, arena, faults);
  if (batch->lossless && batch->options.long_rows == MR_LONG_ROWS_REJECT)
    check_unnamed (batch, &grid, scratch, arena, faults);
  if (!batch->options.reads_bad_rows) {
    batch->rows = mr_faults_spare (faults, first, batch->rows, arena);
    first = faults->count;
  }
  batch->columns = mr_arena_array0 (arena, MrColumn, header->count);
  for (guint i = 0; i < header->count; i++) {
    if (!needed[i] && !mr_cell_reader_can_fail (readers[i]))
      continue;

    gboolean kept = needed[i] && mr_cell_reader_field (readers[i])->type == MR_TYPE_STRING;
    MrColumn cells =
        mr_grid_column (&grid, header->places[i],
                        kept ? mr_arena_array (arena, MrText, batch->chunk->count) : scratch, arena);
    if (batch->options.short_rows == MR_SHORT_ROWS_EMPTY)
      cells.nulls = NULL;
    if (mr_text_equal (header->dialect.separator, mr_text_of (";")))
      mr_cell_reader_doubt_periods (readers[i], &cells, batch->rows, arena, faults);

    MrColumn column = mr_cell_reader_read (readers[i], &cells, batch->rows, arena, faults);
    if (batch->options.reads_bad_rows)
      mr_cell_reader_null_others (&column, batch->rows, arena);
    if (needed[i])
      batch->columns[i] = column;
  }
  batch->rows = mr_faults_spare (faults, first, batch->rows, arena);
}
