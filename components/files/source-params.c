#include "components/files/source-params.h"

#include "engine/run/split.h"
#include "engine/run/trace.h"
#include "engine/run/transaction.h"
#include "formats/text/codepage.h"

enum { MISSING_FAILS, MISSING_IS_EMPTY, MISSING_WARNS };

const MrParam mr_if_missing_params[] = {
  { .name = "if-missing",
    .kind = MR_PARAM_CHOICE,
    .choices = MR_CHOICES ("fail", "empty", "warn"),
    .fallback = "fail",
    .doc = "Whether a file that does not exist fails the job, gives no rows, or gives none and a warning." },
  { .name = NULL },
};

const MrParam mr_reject_values_params[] = {
  { .name = "reject-values",
    .kind = MR_PARAM_BOOLEAN,
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether a reject starts with the row's columns, in which a bad value is null." },
  { .name = NULL },
};

const MrParam mr_source_params[] = {
  { .name = "file",
    MR_PATH (MrTextOptions, file),
    .required = TRUE,
    .doc = "The file, a pattern such as *.csv for several in the order of their names, or - for standard "
           "input." },
  { MR_INCLUDE (MrTextOptions, if_missing, mr_if_missing_params) },
  { .name = "compression",
    MR_CHOICE (MrTextOptions, compression, mr_compression_names),
    .fallback = "auto",
    .doc = "How the file is compressed." },
  { .name = "encoding",
    MR_TEXT (MrTextOptions, encoding),
    .fallback = "UTF-8",
    .doc = "Any that iconv has, such as windows-1252 or UTF-16LE. A byte order mark overrides it." },
  { .name = "bad-bytes",
    MR_CHOICE (MrTextOptions, replaces, MR_CHOICES ("reject", "replace")),
    .fallback = "reject",
    .doc = "Whether bytes that are no character in that encoding make a bad row, or become U+FFFD." },
  { .name = "row-separator",
    MR_TEXT (MrTextOptions, row_separator),
    .doc = "What ends a record, if not a line end. If it is empty, a file is one record." },
  { .name = "skip",
    MR_INTEGER (MrTextOptions, skip, 0, G_MAXINT64),
    .fallback = "0",
    .doc = "Lines to pass over at the start of each file, before any header." },
  { .name = "footer",
    MR_INTEGER (MrTextOptions, footer, 0, 10000),
    .fallback = "0",
    .doc = "Records to pass over at the end of each file." },
  { .name = "limit",
    MR_INTEGER (MrTextOptions, limit, 0, G_MAXINT64),
    .doc = "The most records to read, good or bad, of all files together." },
  { .name = "max-record-size",
    MR_INTEGER (MrTextOptions, longest, 1, 1 << 28),
    .doc = "The most bytes in a record. A longer one fails the job. By default 128 MiB, or with less than 2 "
           "GiB of "
           "memory a sixteenth of that, but at least 16 MiB." },
  { .name = NULL },
};

gboolean
mr_source_may_peek (const MrStep *step, const char *path)
{
  MrBindTime time = mr_step_bind_time (step);

  return time == MR_BIND_DUE
         || (time == MR_BIND_TRIAL && strcmp (path, "-") != 0 && g_file_test (path, G_FILE_TEST_IS_REGULAR));
}

gboolean
mr_source_is_absent (MrStep *step, const char *path, int if_missing)
{
  if ((if_missing == MISSING_FAILS && !mr_input_is_missing (path)) || strcmp (path, "-") == 0)
    return FALSE;

  g_auto (GStrv) paths = mr_input_expand (path, NULL);
  if (paths && !mr_input_is_missing (*paths))
    return FALSE;
  if (if_missing == MISSING_FAILS)
    return mr_step_is_redone (step);
  if (if_missing == MISSING_WARNS)
    mr_step_warn (step, "%s: there is no such file, so it gives no rows", path);
  return TRUE;
}

MrTextOptions
mr_source_options (MrStep *step, const MrTextOptions *given)
{
  MrTextOptions options = *given;

  options.fence = mr_step_fence (step);
  options.share = mr_step_share (step);
  options.is_absent = mr_source_is_absent (step, given->file, given->if_missing);
  return options;
}

gboolean
mr_source_frame (MrStep *step, MrTask *task, MrTextSource *source, guint32 most, MrOrigin *origin,
                 GError **error)
{
  guint64 done, total;

  *mr_task_slot (task) = mr_text_source_next (source, most, mr_task_arena (task), origin, error);
  mr_text_source_progress (source, &done, &total);
  mr_step_progress (step, done, total);
  return *mr_task_slot (task) != NULL;
}

MrBatch
mr_source_lines (MrTask *task, gboolean (*is_blank) (void *data, MrText record), void *data)
{
  MrTextChunk *chunk = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrRows rows = mr_text_chunk_decode (chunk, arena, mr_task_faults (task));
  MrColumn *lines = mr_arena_array (arena, MrColumn, 1);

  *lines = (MrColumn){ .type = MR_TYPE_STRING, .length = chunk->count, .texts = chunk->records };
  if (is_blank) {
    guint8 *blank = mr_arena_array0 (arena, guint8, chunk->count);

    MR_EACH_ROW (row, rows)
      blank[row] = is_blank (data, chunk->records[row]);
    mr_task_filter (task, mr_rows_where (rows, blank, TRUE, arena));
    rows = mr_rows_where (rows, blank, FALSE, arena);
  }
  return (MrBatch){ .columns = lines, .length = chunk->count, .rows = rows };
}

void
mr_source_restore (const MrTextChunk *chunk, MrRecordPlace *place, MrArena *arena)
{
  const MrCodePage *page = chunk->encoding.table ? mr_code_page (chunk->encoding.name, NULL) : NULL;
  MrText text = place->bytes, bytes;

  if (!page || !mr_code_page_encode (page, text, arena, &bytes)) {
    place->is_converted = g_ascii_strcasecmp (chunk->encoding.name, "UTF-8") != 0;
    return;
  }
  place->bytes = bytes;
  place->encoding = page->name;
  for (MrFieldBytes *field = place->fields; bytes.size < text.size && field < place->fields + place->n_fields;
       field++) {
    field->size = g_utf8_strlen (text.data + field->start, field->size);
    field->start = g_utf8_strlen (text.data, field->start);
  }
}
