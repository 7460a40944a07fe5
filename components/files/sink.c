#include "components/files/sink.h"

#include "components/files/file-names.h"
#include "engine/io/compression.h"
#include "engine/run/split.h"
#include "engine/run/transaction.h"
#include "engine/store/key-table.h"
#include "formats/text/encoder.h"
#include "formats/text/line-writer.h"
#include "formats/text/separator.h"

enum {
  MOST_FILES = 99999,
  MOST_APPENDED_FILES = 250, /* each holds two descriptors during the commit */
  REACH = 64 << 10,
  KEY_MEMORY = 256 << 20,
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The files of one key. */
typedef struct {
  GStrv stem;
  guint n_parts;
  guint64 rows;     /* in the last part */
  guint file;       /* that part, in the set */
  MrOutput *output; /* or here, for an append */
} Series;

struct MrSink {
  MrStep *step;
  const MrSinkParams *params;
  MrFileNames *names;
  MrTextEncoder *encoder;
  MrCompression compression;
  const char *line_end;
  MrStartCheck check;
  void *check_data;
  MrSinkRelay relay;  /* or zero */
  gboolean continues; /* its file follows that of another share */

  /* Encoded. */
  MrArena *arena;
  MrText mark, opening; /* the latter is the mark and the header */
  MrText ending, line_feed;

  MrOutput *output; /* if there is one file */
  MrFileSet *set;   /* if there are many, and they are not appended to */
  GArray *series;
  MrKeyTable *keys;
  guint n_files;
};

static void
series_clear (gpointer data)
{
  g_strfreev (((Series *) data)->stem);
}

void
mr_sink_free (MrSink *sink)
{
  if (sink->relay.free)
    sink->relay.free (sink->relay.data);
  g_clear_pointer (&sink->names, mr_file_names_free);
  g_free (sink->encoder);
  g_clear_pointer (&sink->keys, mr_key_table_free);
  g_array_unref (sink->series);
  mr_arena_free (sink->arena);
  g_free (sink);
}

static gboolean
is_split (const MrSink *sink)
{
  return sink->params->split_rows != MR_UNSET;
}

static gboolean
encode (const MrSink *sink, const char *text, MrText *encoded, GError **error)
{
  return mr_text_encoder_encode (sink->encoder, mr_text_of (text), sink->arena, encoded, error);
}

/* The whole run writes to these, and no step ends them. */
static gboolean
is_console (const char *file)
{
  return g_strv_contains (MR_CHOICES ("-", "/dev/stdout", "/dev/stderr"), file);
}

static gboolean
choose_compression (MrSink *sink, const char *file, GError **error)
{
  const MrSinkParams *params = sink->params;

  sink->compression = params->zip_entry                            ? MR_COMPRESSION_ZIP
                      : params->compression == MR_COMPRESSION_AUTO ? mr_compression_of_name (file)
                                                                   : (MrCompression) params->compression;
  if (sink->compression == MR_COMPRESSION_NONE
      || !(is_split (sink) || params->append || params->drops_empty || is_console (file)
           || mr_file_names_have_columns (sink->names)))
    return TRUE;
  if (params->zip_entry)
    return mr_fail (error, MR_ERROR_INVALID, "zip-entry is for one named file that is always written anew");
  return mr_fail (
      error, MR_ERROR_INVALID,
      "%s is for one named file that is always written anew. For plain text, set compression=\"none\"",
      mr_compression_names[sink->compression]);
}

static gboolean
set_up (MrSink *sink, GError **error)
{
  const MrSinkParams *params = sink->params;
  /* Until the step opens, a path that the job computes is not known. */
  g_autofree char *file = mr_step_name_part (sink->step, params->file ? params->file : "");

  if (is_split (sink) && params->append)
    return mr_fail (error, MR_ERROR_INVALID,
                    "append and split-rows do not go together: parts are written anew");
  if (is_split (sink) && is_console (file))
    return mr_fail (error, MR_ERROR_INVALID, "split-rows: standard output cannot be split; name a file");
  sink->names = mr_file_names_new (file, mr_step_input (sink->step), is_split (sink),
                                   mr_env_settings (mr_step_env (sink->step))->zone, error);
  if (sink->names && !choose_compression (sink, file, error))
    return FALSE;
  sink->encoder =
      sink->names ? mr_text_encoder_new (params->encoding ? params->encoding : "UTF-8", error) : NULL;
  if (!sink->encoder)
    return FALSE;
  if (params->replaces)
    mr_text_encoder_allow_replacing (sink->encoder);
  if (encode (sink, BYTE_ORDER_MARK, &sink->mark, NULL))
    return TRUE;
  sink->mark = mr_text_empty;
  return !params->byte_order_mark
         || mr_fail (error, MR_ERROR_INVALID, "byte-order-mark: %s has none", params->encoding);
}

static MrSink *
sink_new (MrStep *step, const MrSinkParams *params, GError **error)
{
  static const char *const line_ends[] = { "\n", "\r\n", "" };
  g_autoptr (MrSink) sink = g_new (MrSink, 1);

  *sink = (MrSink){ .step = step,
                    .params = params,
                    .line_end = line_ends[MAX (params->line_end, 0)],
                    .arena = mr_arena_new (),
                    .series = g_array_new (FALSE, FALSE, sizeof (Series)) };
  g_array_set_clear_func (sink->series, series_clear);
  if (params->row_separator) {
    g_autofree char *separator = mr_separator_unescape (params->row_separator);
    sink->line_end = mr_arena_printf (sink->arena, "%s", separator);
  }
  return set_up (sink, error) ? g_steal_pointer (&sink) : NULL;
}

gboolean
mr_sink_check (MrStep *step, const MrSinkParams *params, GError **error)
{
  g_autoptr (MrSink) sink = sink_new (step, params, error);

  return sink != NULL;
}

/* Appending */

static gboolean
ends_with (MrText text, MrText end)
{
  return text.size >= end.size && memcmp (text.data + text.size - end.size, end.data, end.size) == 0;
}

static MrText
after (MrText text, MrText start)
{
  return mr_text_starts_with (text, start) ? (MrText){ text.data + start.size, text.size - start.size }
                                           : text;
}

static gboolean
adopt_line_end (void *data, MrText head, MrText tail, MrText *lead, GError **error)
{
  MrSink *sink = data;
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText text = mr_text_encoder_decode (sink->encoder, head, arena);
  const char *feed = memchr (text.data, '\n', text.size);

  if (feed ? feed > text.data && feed[-1] == '\r' : text.size > 1 && memchr (text.data, '\r', text.size - 1))
    sink->line_end = feed ? "\r\n" : "\r";
  return TRUE;
}

static gboolean
has_foreign_mark (const MrSink *sink, MrText head)
{
  return !(sink->mark.size && mr_text_starts_with (head, sink->mark))
         && (mr_text_starts_with (head, mr_text_of (BYTE_ORDER_MARK))
             || mr_text_starts_with (head, mr_text_of ("\xFF\xFE"))
             || mr_text_starts_with (head, mr_text_of ("\xFE\xFF")));
}

static gboolean
fit (void *data, MrText head, MrText tail, MrText *lead, GError **error)
{
  const MrSink *sink = data;
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText start = after (head, sink->mark);

  if (start.size == 0) {
    *lead = head.size ? after (sink->opening, sink->mark) : sink->opening;
    return TRUE;
  }
  if (has_foreign_mark (sink, head))
    return mr_fail (error, MR_ERROR_DATA, "cannot append: its byte order mark is that of another encoding");
  *lead = ends_with (tail, sink->ending) || ends_with (tail, sink->line_feed) ? mr_text_empty : sink->ending;
  start = mr_text_encoder_decode (sink->encoder, start, arena);
  if (start.size == 0)
    return mr_fail (error, MR_ERROR_DATA, "cannot append: it is not text in %s", sink->params->encoding);
  return !sink->check || sink->check (sink->check_data, start, error);
}

static gboolean
appends_to (const MrSink *sink, const MrOutput *output)
{
  return sink->params->append && !mr_output_is_direct (output);
}

/* An append learns only under its lock whether the file needs a header. */
static gboolean
begin_output (MrSink *sink, MrOutput *output, GError **error)
{
  if (appends_to (sink, output))
    return mr_output_append (output, (MrJoint){ fit, sink, REACH + 2 * sink->opening.size }, error);
  return mr_output_write (output, sink->opening.data, sink->opening.size, error);
}

/* Many files */

static Series *
series_at (const MrSink *sink, guint i)
{
  return &g_array_index (sink->series, Series, i);
}

static gboolean
put (const MrSink *sink, const Series *series, MrText bytes, GError **error)
{
  return sink->set ? mr_file_set_write (sink->set, series->file, bytes, error)
                   : mr_output_write (series->output, bytes.data, bytes.size, error);
}

/* Parts count from 1. */
static char *
part_path (const MrSink *sink, const Series *series, guint part)
{
  gint64 first = sink->params->first_part;

  return first == MR_UNSET ? mr_file_stem_path (series->stem, part, TRUE)
                           : mr_file_stem_path (series->stem, part - 1 + first, FALSE);
}

static gboolean
check_new (const MrSink *sink, const char *path, GError **error)
{
  return !sink->params->must_be_new || sink->params->append || !g_file_test (path, G_FILE_TEST_IS_REGULAR)
         || mr_step_has_written (sink->step)
         || mr_fail (error, MR_ERROR_IO, "%s: exists already, and if-exists is \"fail\"", path);
}

static gboolean
begin_part (MrSink *sink, Series *series, GError **error)
{
  g_autofree char *path = part_path (sink, series, ++series->n_parts);
  guint most = sink->set ? MOST_FILES : MOST_APPENDED_FILES;

  if (sink->n_files == most)
    return mr_fail (error, MR_ERROR_DATA, "%s: a step can %s at most %u files; %s", path,
                    sink->set ? "write" : "append to", most,
                    is_split (sink) ? "raise split-rows" : "name them by a column with fewer values");
  if (!check_new (sink, path, error))
    return FALSE;
  series->file = sink->n_files++;
  series->rows = 0;
  if (sink->set)
    return mr_file_set_add (sink->set, path, error) && put (sink, series, sink->opening, error);
  series->output = mr_step_open_output (sink->step, path, error);
  return series->output && begin_output (sink, series->output, error);
}

static gboolean
begin_series (MrSink *sink, const MrColumn *values, guint32 row, GError **error)
{
  g_array_append_val (sink->series, ((Series){ .stem = mr_file_names_stem (sink->names, values, row) }));
  return begin_part (sink, series_at (sink, sink->series->len - 1), error);
}

static gboolean
put_lines (MrSink *sink, Series *series, const MrLines *lines, guint32 first, guint32 end, GError **error)
{
  guint64 most = is_split (sink) ? (guint64) sink->params->split_rows : G_MAXUINT64;

  if (sink->relay.take)
    return sink->relay.take (sink->relay.data, series - series_at (sink, 0), lines, first, end, error);
  while (first < end) {
    if (series->rows == most && !begin_part (sink, series, error))
      return FALSE;

    guint32 count = MIN (end - first, most - series->rows);
    MrText bytes = mr_lines_get (lines, first, count);
    gsize unjoined = series->rows ? 0 : lines->joiner;
    if (!put (sink, series, (MrText){ bytes.data + unjoined, bytes.size - unjoined }, error))
      return FALSE;
    series->rows += count;
    first += count;
  }
  return TRUE;
}

/* One batch's lines, which wait for their turn. */
typedef struct {
  MrSink *sink;
  MrLines lines;
  const MrColumn *values; /* NULL without columns in the path */
  const MrText *keys;
  guint32 *numbers;
} Parcel;

static gboolean
distribute (void *data, guint32 first, guint32 end, GError **error)
{
  const Parcel *parcel = data;
  MrSink *sink = parcel->sink;
  guint32 *numbers = parcel->numbers;

  if (!parcel->values)
    return first == end
           || ((sink->series->len || begin_series (sink, NULL, 0, error))
               && put_lines (sink, series_at (sink, 0), &parcel->lines, first, end, error));

  guint32 known = first + mr_key_table_add (sink->keys, parcel->keys + first, end - first, numbers + first);
  for (guint32 next = first; first < known; first = next) {
    while (next < known && numbers[next] == numbers[first])
      next++;
    if (numbers[first] == sink->series->len
        && !begin_series (sink, parcel->values, mr_rows_at (parcel->lines.rows, first), error))
      return FALSE;
    if (!put_lines (sink, series_at (sink, numbers[first]), &parcel->lines, first, next, error))
      return FALSE;
  }
  return known == end
         || mr_fail (error, MR_ERROR_DATA, "the names of the files take more than %d MiB", KEY_MEMORY >> 20);
}

/* Whoever reads all the parts would take those of an earlier, longer run for this one's. A file that is not
 * split is its own first part. */
static void
remove_later_parts (const MrSink *sink, const Series *series)
{
  for (guint part = series->n_parts + 1; part <= (is_split (sink) ? MOST_FILES : 1); part++) {
    g_autofree char *path = part_path (sink, series, part);

    if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return;
    mr_file_set_remove (sink->set, path);
  }
}

static void
remove_all_later_parts (void *data)
{
  const MrSink *sink = data;

  for (guint i = 0; i < sink->series->len; i++)
    remove_later_parts (sink, series_at (sink, i));
}

/* Relays */

void
mr_sink_divert (MrSink *sink, MrSinkRelay relay)
{
  sink->relay = relay;
  if (sink->output)
    g_array_append_val (sink->series, ((Series){ .output = sink->output }));
}

gboolean
mr_sink_is_full (const MrSink *sink, guint series)
{
  return is_split (sink) && series_at (sink, series)->rows == (guint64) sink->params->split_rows;
}

gboolean
mr_sink_count_row (MrSink *sink, guint series, GError **error)
{
  if (mr_sink_is_full (sink, series) && !begin_part (sink, series_at (sink, series), error))
    return FALSE;
  series_at (sink, series)->rows++;
  return TRUE;
}

gboolean
mr_sink_put (MrSink *sink, guint series, MrText text, GError **error)
{
  MrArenaMark mark = mr_arena_mark (sink->arena);
  gboolean good = mr_text_encoder_encode (sink->encoder, text, sink->arena, &text, error)
                  && put (sink, series_at (sink, series), text, error);

  mr_arena_rewind (sink->arena, mark);
  return good;
}

/* The interface */

/* Whether a file is begun only by its first row. */
static gboolean
waits_for_rows (const MrSink *sink)
{
  const MrShare *share = mr_step_share (sink->step);
  /* Other shares may have rows, and leave the header to the first. */
  gboolean leads = share && share->number == 1 && share->count > 1;

  return sink->keys || (sink->params->drops_empty && !leads && strcmp (sink->params->file, "-") != 0);
}

static gboolean
open_files (MrSink *sink, GError **error)
{
  if (mr_file_names_have_columns (sink->names))
    sink->keys = mr_key_table_new (KEY_MEMORY);
  if (waits_for_rows (sink) && sink->params->append)
    return TRUE;
  if (waits_for_rows (sink) || is_split (sink))
    return (sink->set = mr_step_open_file_set (sink->step, mr_file_names_folder (sink->names), error))
           != NULL;

  g_auto (GStrv) stem = mr_file_names_stem (sink->names, NULL, 0);
  if (!check_new (sink, *stem, error) || !(sink->output = mr_step_open_output (sink->step, *stem, error)))
    return FALSE;
  if (sink->params->zip_entry)
    return mr_output_zip (sink->output, sink->params->zip_entry, error);
  if (!mr_output_compress (sink->output, sink->compression, error))
    return FALSE;
  return !appends_to (sink, sink->output) || sink->params->line_end != MR_UNSET || sink->params->row_separator
         || mr_output_append (sink->output, (MrJoint){ adopt_line_end, sink, REACH }, error);
}

MrSink *
mr_sink_new (MrStep *step, const MrSinkParams *params, GError **error)
{
  g_autoptr (MrSink) sink = sink_new (step, params, error);

  return sink && open_files (sink, error) ? g_steal_pointer (&sink) : NULL;
}

const char *
mr_sink_line_end (const MrSink *sink)
{
  return sink->line_end;
}

const char *
mr_sink_why_whole (const MrSinkParams *params)
{
  return params->split_rows != MR_UNSET ? "split-rows counts the rows of all shares" : NULL;
}

/* No share knows whether it is the first to have a key, and ZIP files cannot be joined. */
void
mr_sink_join_parts (MrSink *sink)
{
  sink->continues = !mr_step_writes_header (sink->step) && !sink->keys && !sink->params->zip_entry;
}

gboolean
mr_sink_begin (MrSink *sink, MrText header, MrStartCheck check, void *data, GError **error)
{
  gboolean marked = sink->params->byte_order_mark || mr_text_encoder_needs_mark (sink->encoder);
  const char *opening =
      mr_arena_printf (sink->arena, "%s%.*s", marked ? BYTE_ORDER_MARK : "", (int) header.size, header.data);

  sink->check = check;
  sink->check_data = data;
  if (!encode (sink, sink->continues ? "" : opening, &sink->opening, error)) {
    g_prefix_error (error, "the header: ");
    return FALSE;
  }
  if (!encode (sink, sink->line_end, &sink->ending, error) || !encode (sink, "\n", &sink->line_feed, error))
    return FALSE;
  return sink->output ? begin_output (sink, sink->output, error)
                      : waits_for_rows (sink) || begin_series (sink, NULL, 0, error);
}

void
mr_sink_write (MrSink *sink, MrTask *task, const MrBatch *batch, MrMakeLines make, void *data)
{
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  const MrColumn *values = sink->keys ? mr_file_names_values (sink->names, batch, arena, faults) : NULL;
  MrBatch named = mr_batch_select (batch, mr_faults_spare (faults, 0, batch->rows, arena));

  if (named.rows.count == 0)
    return;

  MrLines lines = make (data, &named, arena, faults);
  if (!sink->relay.take)
    lines = mr_text_encoder_encode_lines (sink->encoder, lines, arena, faults);
  if (sink->output && !sink->relay.take) {
    mr_task_write (task, sink->output, lines);
    return;
  }

  Parcel *parcel = mr_arena_array (arena, Parcel, 1);
  *parcel = (Parcel){ sink, lines, values,
                      values ? mr_file_names_keys (sink->names, values, lines.rows, arena) : NULL,
                      mr_arena_array (arena, guint32, lines.rows.count) };
  mr_task_hand_over (task, lines.rows, distribute, parcel);
}

gboolean
mr_sink_finish (MrSink *sink, const char *footer, GError **error)
{
  MrText bytes;

  if (sink->relay.finish && !sink->relay.finish (sink->relay.data, sink->series->len, error))
    return FALSE;
  if (!encode (sink, footer, &bytes, error))
    return FALSE;
  if (!sink->set)
    return !sink->output || mr_output_write (sink->output, bytes.data, bytes.size, error);
  for (guint file = 0; file < sink->n_files; file++)
    if (!mr_file_set_write (sink->set, file, bytes, error))
      return FALSE;
  if (!sink->keys && sink->series->len == 0) {
    g_array_append_val (sink->series, ((Series){ .stem = mr_file_names_stem (sink->names, NULL, 0) }));

    g_autofree char *path = part_path (sink, series_at (sink, 0), 1);
    if (!check_new (sink, path, error))
      return FALSE;
  }
  remove_all_later_parts (sink);
  /* Another run may publish more parts before this one commits. */
  if (is_split (sink))
    mr_file_set_take_turns (sink->set, remove_all_later_parts, sink);
  return TRUE;
}
