/* Counts the lines of a text file, or the rows of a workbook. */
#include "components/system/operand.h"
#include "formats/excel/book.h"
#include "formats/text/source.h"

enum { EMPTY_COUNT, EMPTY_SKIP, EMPTY_SKIP_LAST };
enum { CHUNK_RECORDS = 1 << 14, LONGEST_RECORD = 1 << 28 };

typedef struct {
  MrTextOptions text;
  int empty_rows;
} Params;

typedef struct {
  guint64 all, filled, up_to_last_filled;
} Counts;

static gboolean
count_lines (const Params *params, const MrCancel *cancel, Counts *counts, GError **error)
{
  MrTextOptions options = params->text;

  options.limit = MR_UNSET;
  options.longest = LONGEST_RECORD;
  options.is_longest_fixed = TRUE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrTextSource) source =
      mr_text_options_check (&options, error) ? mr_text_source_open (&options, NULL, cancel, error) : NULL;
  for (MrTextChunk *chunk;
       source && (chunk = mr_text_source_next (source, CHUNK_RECORDS, arena, &(MrOrigin){ 0 }, error));) {
    if (chunk->count == 0)
      return TRUE;
    /* A line that is not good text is a line all the same. */
    mr_text_chunk_decode (chunk, arena, &(MrFaults){ 0 });
    for (guint32 i = 0; i < chunk->count; i++)
      if (chunk->records[i].size) {
        counts->filled++;
        counts->up_to_last_filled = counts->all + i + 1;
      }
    counts->all += chunk->count;
    mr_arena_reset (arena);
  }
  return FALSE;
}

static gboolean
count_sheet (MrBook *book, const MrSheetEntry *sheet, Counts *counts, GError **error)
{
  void *cursor = book->class->open_sheet (book, sheet, error);
  guint last = 0, last_filled = 0;
  gboolean ok = cursor != NULL;
  MrSheetRow row;

  for (; ok && (ok = book->class->next_row (cursor, &row, error)) && row.number; last = row.number)
    if (book->class->holds_anything (book, row.bytes)) {
      counts->filled++;
      last_filled = row.number;
    }
  counts->all += last;
  counts->up_to_last_filled += last_filled;
  g_clear_pointer (&cursor, book->class->close_sheet);
  return ok;
}

static gboolean
count_rows (const Params *params, const MrCancel *cancel, Counts *counts, GError **error)
{
  g_autoptr (MrBook) book = mr_book_open (NULL, params->text.file, MR_USUAL_MOST_UNPACKED, cancel, error);

  for (guint i = 0; book && i < book->sheets->len; i++)
    if (mr_book_sheet (book, i)->has_cells && !count_sheet (book, mr_book_sheet (book, i), counts, error))
      return FALSE;
  return book != NULL;
}

static gboolean
count_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *name = g_ascii_strdown (params->text.file, -1);
  gboolean is_book = g_str_has_suffix (name, ".xls") || g_str_has_suffix (name, ".xlsx");
  Counts counts = { 0 };

  if (!(is_book ? count_rows : count_lines) (params, mr_step_cancel (step), &counts, error))
    return FALSE;
  mr_step_publish_count (step, "COUNT",
                         params->empty_rows == EMPTY_COUNT  ? counts.all
                         : params->empty_rows == EMPTY_SKIP ? counts.filled
                                                            : counts.up_to_last_filled);
  return TRUE;
}

static const MrParam params_table[] = {
  { .name = "file",
    MR_PATH (Params, text.file),
    .required = TRUE,
    .doc = "The file, perhaps compressed, or a pattern for several. One named .xls or .xlsx is a workbook, "
           "and all its sheets count." },
  { .name = "encoding", MR_TEXT (Params, text.encoding), .fallback = "UTF-8", .doc = "Any that iconv has." },
  { .name = "row-separator",
    MR_TEXT (Params, text.row_separator),
    .doc = "What ends a row, if not a line end." },
  { .name = "empty-rows",
    MR_CHOICE (Params, empty_rows, MR_CHOICES ("count", "skip", "skip-last")),
    .fallback = "count",
    .doc = "Whether empty rows count, do not, or do unless they are at the end." },
  { .name = NULL },
};

const MrComponent mr_file_row_count = {
  .name = "file-row-count",
  .summary = "Put the number of a file's rows in globalMap, as ID_COUNT.",
  .publishes = MR_CHOICES ("Integer COUNT"),
  .family = "system",
  MR_ACTION (count_act),
  .params_size = sizeof (Params),
  .params = params_table,
};
