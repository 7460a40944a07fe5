#include "designer/answers/bench.h"

#include "components/mainframe/file-input-ebcdic.h"
#include "jobs/xml/xml.h"

#include <glib/gstdio.h>

enum { BATCH = 4096, BETWEEN_MARKS = 8 << 20, BETWEEN_REPORTS = 100 * G_TIME_SPAN_MILLISECOND };

/* The step */

/* Leaves only what the step's parameters can refer to, so that no other step's problems are in the way. */
static void
isolate (MrNode *job, MrNode *step)
{
  guint place;

  g_ptr_array_find (job->children, step, &place);
  g_ptr_array_steal_index (job->children, place);
  for (guint i = job->children->len; i-- > 0;)
    if (!g_strv_contains (MR_CHOICES ("context", "routine"),
                          ((const MrNode *) job->children->pdata[i])->name))
      g_ptr_array_remove_index (job->children, i);
  g_ptr_array_add (job->children, step);
  g_ptr_array_remove (step->attributes, mr_node_set (step, "from", ""));
}

/* A job may name any path, but the page only one in the folder, or one of those that the step's pattern
 * matches. Either of `own` and `data` may be NULL. */
static char *
choose_file (const char *own, const char *data, GError **error)
{
  g_auto (GStrv) paths = own ? mr_input_expand (own, data ? NULL : error) : NULL;

  if (!data)
    return paths ? g_strdup (paths[0]) : NULL;
  return (paths && g_strv_contains ((const char *const *) paths, data)) || mr_path_is_served (data, error)
             ? g_strdup (data)
             : NULL;
}

static gboolean
stamp_file (MrBench *self, GError **error)
{
  GStatBuf status;

  if (g_str_equal (self->path, "-") || g_stat (self->path, &status) != 0 || !S_ISREG (status.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: %s", mr_input_show (self->path),
                    mr_input_is_missing (self->path)
                        ? "there is no such file"
                        : "the workbench needs a regular file, to read more than once");
  self->stamp =
      g_strdup_printf ("%" G_GINT64_FORMAT ".%ld", (gint64) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  return TRUE;
}

static gboolean
inspect_step (MrBench *self, GError **error)
{
  MrNode *step = mr_question_element (self->question, "step", self->job, error);
  const char *data = mr_question_text (self->question, "data", NULL);

  if (!step)
    return FALSE;
  if (strcmp (step->name, mr_file_input_ebcdic.name) != 0
      || !g_ptr_array_find (self->job->children, step, NULL))
    return mr_fail (error, MR_ERROR_INVALID, "<%s> is no step that reads mainframe records", step->name);
  isolate (self->job, step);

  const char *written = mr_node_get (step, "file");
  gboolean has_own = written && *written;
  if (!has_own)
    mr_node_set (step, "file", "-");
  self->inspection = mr_inspection_new (self->job, &self->options);
  /* The step's own may be named by an earlier step, which is not here. */
  if (data && has_own && !mr_inspection_layout (self->inspection)) {
    mr_node_set (step, "file", "-");
    mr_inspection_free (self->inspection);
    self->inspection = mr_inspection_new (self->job, &self->options);
    has_own = FALSE;
  }

  const char *own = mr_inspection_file (self->inspection, &self->compression);
  if (!data && !(has_own && own))
    return TRUE;
  self->path = choose_file (has_own ? own : NULL, data, error);
  return self->path && stamp_file (self, error);
}

/* Marks */

static void
read_marks (MrBench *self)
{
  for (const char *const *text = mr_question_list (self->question, "marks"); *text; text++) {
    g_auto (GStrv) parts = g_strsplit (*text, " ", -1);
    guint64 numbers[4];
    gboolean is_good =
        g_strv_length (parts) == G_N_ELEMENTS (numbers) + 1 && g_str_equal (parts[0], self->stamp);

    for (gsize i = 0; is_good && i < G_N_ELEMENTS (numbers); i++)
      is_good = g_ascii_string_to_unsigned (parts[i + 1], 10, 0, G_MAXINT64, &numbers[i], NULL);
    if (is_good)
      g_array_append_vals (
          self->marks,
          &(MrFramerMark){ numbers[0], numbers[1], numbers[2],
                           .format = numbers[3] ? (int) MIN (numbers[3] - 1, MR_FORMAT_CONTENT) : MR_UNSET },
          1);
  }
  self->n_marks_said = self->marks->len;
}

static void
say_marks (MrBench *self)
{
  mr_say_list (self->answer, "marks");
  for (; self->n_marks_said < self->marks->len; self->n_marks_said++) {
    const MrFramerMark *mark = &g_array_index (self->marks, MrFramerMark, self->n_marks_said);
    g_autofree char *text = g_strdup_printf (
        "%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %d", self->stamp, mark->records,
        mark->offset, mark->block_left, mark->format == MR_UNSET ? 0 : mark->format + 1);

    mr_say_text (self->answer, NULL, text);
  }
  mr_say_end (self->answer);
}

static gboolean
has_mark_near (const MrBench *self, guint64 offset)
{
  for (guint i = self->marks->len; i-- > 0;)
    if (g_array_index (self->marks, MrFramerMark, i).offset / BETWEEN_MARKS == offset / BETWEEN_MARKS)
      return TRUE;
  return offset < BETWEEN_MARKS;
}

/* A mark is kept only once a record has followed it, so that none leads past the last. */
static void
note_mark (MrBench *self)
{
  MrFramerMark here;

  if (self->candidate.records && self->records > self->candidate.records) {
    g_array_append_val (self->marks, self->candidate);
    self->candidate.records = 0;
  }
  if (!self->candidate.records && mr_framer_mark (self->cursor->framer, &here)
      && !has_mark_near (self, here.offset))
    self->candidate = here;
}

/* The bench */

static void
open_records (MrBench *self)
{
  const MrFraming *given = self->patient->source->framing;

  self->source = *self->patient->source;
  self->cursor = mr_record_cursor_new (&self->source);
  self->unframed = !self->cursor->framer;
  if (self->unframed) {
    self->fixed =
        (MrFraming){ MR_FORMAT_FIXED,      given->record_length, given->record_prefix,
                     given->record_suffix, given->file_prefix,   .file_suffix = given->file_suffix };
    self->source.framing = &self->fixed;
    mr_record_cursor_free (self->cursor);
    self->cursor = mr_record_cursor_new (&self->source);
  }
  read_marks (self);
}

MrBench *
mr_bench_new (const MrQuestion *question, MrAnswer *answer, GError **error)
{
  g_autoptr (MrBench) self = g_new (MrBench, 1);

  *self = (MrBench){ question,
                     answer,
                     mr_question_job (question, error),
                     mr_question_options (question),
                     .marks = g_array_new (FALSE, FALSE, sizeof (MrFramerMark)),
                     .reported = g_get_monotonic_time () };
  self->options.read_file = mr_xml_read;
  if (!self->job || !inspect_step (self, error))
    return NULL;
  if (self->path && mr_inspection_layout (self->inspection))
    self->patient = mr_inspection_open (self->inspection, self->path, 0);
  if (self->patient)
    open_records (self);
  return g_steal_pointer (&self);
}

void
mr_bench_free (MrBench *self)
{
  g_clear_pointer (&self->cursor, mr_record_cursor_free);
  g_clear_pointer (&self->inspection, mr_inspection_free);
  g_clear_pointer (&self->job, mr_node_free);
  g_array_unref (self->marks);
  g_free (self->path);
  g_free (self->stamp);
  g_free (self);
}

static void
note_batch (MrBench *self)
{
  const MrOrigin *batch = &self->cursor->batch;

  if (!batch->count)
    return;
  self->records = batch->first + batch->count - 1;
  self->end = batch->offsets[batch->count - 1] + batch->records[batch->count - 1].size;
}

void
mr_bench_approach (MrBench *self, guint64 record)
{
  if (self->records) {
    mr_record_cursor_free (self->cursor);
    self->cursor = mr_record_cursor_new (&self->source);
  }
  self->records = self->end = self->candidate.records = 0;
  mr_record_cursor_approach (self->cursor, record, self->marks);
  note_batch (self);
}

gboolean
mr_bench_next (MrBench *self)
{
  if (!mr_record_cursor_next (self->cursor, BATCH))
    return FALSE;
  note_batch (self);
  note_mark (self);
  return TRUE;
}

void
mr_bench_reach (MrBench *self, guint64 record)
{
  mr_bench_approach (self, record);
  while (self->records < record && mr_bench_next (self))
    if (mr_bench_is_report_due (self))
      mr_bench_report (self);
}

gboolean
mr_bench_is_report_due (const MrBench *self)
{
  return g_get_monotonic_time () - self->reported >= BETWEEN_REPORTS;
}

void
mr_bench_report (MrBench *self)
{
  mr_say_object (self->answer, "progress");
  mr_say_number (self->answer, "records", (gint64) self->records);
  mr_say_number (self->answer, "done", (gint64) mr_input_position (self->cursor->input));
  mr_say_number (self->answer, "size", (gint64) mr_input_size (self->cursor->input));
  mr_say_end (self->answer);
  say_marks (self);
  mr_say_line (self->answer);
  self->reported = g_get_monotonic_time ();
}

void
mr_bench_conclude (MrBench *self)
{
  const MrRecordCursor *cursor = self->cursor;

  say_marks (self);
  if (cursor && (cursor->has_ended))
    mr_say_number (self->answer, "total", (gint64) self->records + (cursor->failure != NULL));
}
