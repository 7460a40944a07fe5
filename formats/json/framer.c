#include "formats/json/framer.h"

#include "engine/data/error.h"
#include "engine/data/utf8.h"
#include "formats/json/stream.h"
#include "formats/text/separator.h"

/* A batch grows past the usual size to hold a few rows, since each has to learn the order of keys. */
enum { USUAL_BATCH = 256 << 10, LARGEST_BATCH = 4 << 20, LEAST_ROWS = 32, ROWS_PASSED_AT_ONCE = 4096 };

struct MrJsonFramer {
  const MrJsonOptions *options;
  const MrJsonLoop *loop;
  const MrCancel *cancel;
  MrFileWalk *walk;
  guint64 n_rows;       /* so far, towards `limit` */
  guint64 bytes_before; /* in earlier files */
  gsize batch_size;
  char *remark;
  GError *failure; /* held back until the rows before it are taken */

  MrJsonStream *stream; /* NULL between files */
  const char *name;
  MrFileRange range;
  gboolean has_ended; /* the rows of the yield are the last in the range */
  MrJsonYield yield;
  guint32 taken;       /* of its rows */
  const char *counted; /* the byte of its text that `line` is for */
  guint64 line;
};

typedef struct {
  MrArena *arena;
  MrJsonChunk *chunk;
  MrText *records;
  guint64 *offsets;
  guint32 count;
  gsize size;
} Draft;

static guint64
count_lines (const char *from, const char *to)
{
  return mr_separator_count ((MrText){ from, to - from }, (MrText){ "\n", 1 });
}

/* Rows */

static MrText
copy_with_nul (Draft *draft, MrText text)
{
  draft->size += text.size;
  return (MrText){ mr_text_to_string (text, draft->arena), text.size };
}

static const MrText *
copy_outer (const MrJsonFramer *self, Draft *draft, const MrText *values)
{
  const MrText *last = draft->count ? draft->chunk->outer[draft->count - 1] : NULL;
  guint n_outer = self->loop->n_outer, n_same = 0;

  while (last && n_same < n_outer && values[n_same].size == last[n_same].size
         && (!last[n_same].data || mr_text_equal (values[n_same], last[n_same])))
    n_same++;
  if (n_same == n_outer)
    return last;

  MrText *copies = mr_arena_array (draft->arena, MrText, n_outer);
  for (guint i = 0; i < n_outer; i++)
    copies[i] = i < n_same ? last[i] : values[i].data ? copy_with_nul (draft, values[i]) : values[i];
  return copies;
}

static void
take_spans (const MrJsonFramer *self, Draft *draft)
{
  const MrJsonYield *yield = &self->yield;
  const MrText *outer = draft->chunk->outer ? copy_outer (self, draft, yield->outer) : NULL;
  const char *text = copy_with_nul (draft, yield->text).data;

  mr_arena_append (draft->arena, draft->chunk->runs, draft->chunk->n_runs,
                   ((MrText){ text, yield->text.size }));
  for (guint32 i = 0, row = draft->count; i < yield->count; i++, row++) {
    MrJsonSpan span = yield->spans[i];

    draft->records[row] = (MrText){ text + span.start, span.end - span.start };
    draft->offsets[row] = yield->offset + span.start;
    draft->chunk->lines[row] = yield->line + span.start_line;
    draft->chunk->kinds[row] =
        yield->on_top && span.start_line == span.end_line ? MR_JSON_LINE : MR_JSON_PART;
  }
  for (guint32 i = 0; outer && i < yield->count; i++)
    draft->chunk->outer[draft->count + i] = outer;
  draft->count += yield->count;
}

static void
take_row (MrJsonFramer *self, Draft *draft)
{
  const MrJsonYield *yield = &self->yield;
  MrJsonRow row = yield->rows ? yield->rows[self->taken] : (MrJsonRow){ yield->text, NULL };
  const char *start = row.text.data;

  self->line +=
      start >= self->counted ? count_lines (self->counted, start) : -count_lines (start, self->counted);
  self->counted = start;
  if (draft->chunk->outer)
    draft->chunk->outer[draft->count] = row.outer ? copy_outer (self, draft, row.outer) : NULL;
  draft->records[draft->count] = copy_with_nul (draft, row.text);
  draft->offsets[draft->count] = yield->offset + (start - yield->text.data);
  draft->chunk->lines[draft->count] = self->line;
  draft->chunk->kinds[draft->count++] = yield->rows ? MR_JSON_PART : MR_JSON_BAD_LINE;
}

/* Files */

static guint64
rows_left (const MrJsonFramer *self)
{
  guint64 limit = self->options->limit < 0 ? G_MAXUINT64 : (guint64) self->options->limit;

  return limit - MIN (limit, self->n_rows);
}

static gboolean
find_range (MrJsonFramer *self, GError **error)
{
  const MrJsonOptions *options = self->options;
  const MrJsonWindow *window = mr_json_stream_window (self->stream);
  g_autofree char *framing = g_strdup_printf (
      "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", mr_decoding_encoding (window->decoding).name,
      options->limit, MIN (options->longest, MR_JSON_LEAST_LONGEST), options->share ? options->finding : "");

  return mr_file_walk_begin (self->walk, window->input, mr_decoding_unit (window->decoding), framing,
                             &self->range, error);
}

/* Leaves no stream after the last. */
static gboolean
open_next_file (MrJsonFramer *self, GError **error)
{
  const char *path = mr_file_walk_next (self->walk, &self->n_rows);

  if (!path || (self->n_rows && !rows_left (self)))
    return TRUE;
  /* Batches name the file after it is closed. */
  self->name = mr_input_show (path);
  self->stream = mr_json_stream_open (path, self->options, self->loop, self->cancel, error);
  if (!self->stream || !find_range (self, error))
    return FALSE;
  self->has_ended = self->range.end == 0;
  return TRUE;
}

static void
close_file (MrJsonFramer *self)
{
  self->bytes_before += mr_input_position (mr_json_stream_window (self->stream)->input);
  g_clear_pointer (&self->stream, mr_json_stream_close);
}

/* Of several shares, the one that has the end of the file speaks for all of it. */
static void
judge_file (MrJsonFramer *self)
{
  gboolean is_mistake = FALSE, speaks = self->range.start != MR_NEVER && self->range.end == MR_NEVER;
  g_autofree char *why = speaks ? mr_json_stream_remark (self->stream, &is_mistake) : NULL;

  if (why && is_mistake && !self->options->allow_no_match) {
    g_set_error (&self->failure, MR_ERROR, MR_ERROR_DATA, "%s: %s", self->name, why);
  } else if (why) {
    g_free (self->remark);
    self->remark = g_strdup_printf ("%s: %s", self->name, why);
  }
}

/* Shares */

/* The rows of a value that is held whole stay together, since they need not be in the order of the text. */
static guint32
count_before (const MrJsonYield *yield, guint64 offset)
{
  guint32 count = yield->count;

  while (count && yield->offset + (yield->spans ? yield->spans[count - 1].start : 0) >= offset)
    count--;
  return count;
}

static void
keep_share (MrJsonFramer *self)
{
  MrJsonYield *yield = &self->yield;
  guint32 end = count_before (yield, self->range.end),
          first = yield->offset < self->range.start ? count_before (yield, self->range.start) : 0;

  self->has_ended = end < yield->count;
  first = MIN (first, end);
  self->n_rows += first;
  yield->spans = yield->spans ? yield->spans + first : NULL;
  yield->count = end - first;
}

static void
hurry (MrJsonFramer *self)
{
  const MrFrameMark *mark = mr_file_walk_mark (self->walk, mr_json_stream_window (self->stream)->offset);
  MrFrameMark here;

  if (mark && mr_json_stream_jump (self->stream, mark))
    self->n_rows = mark->count;
  if (mr_json_stream_mark (self->stream, &here)) {
    here.count = self->n_rows;
    mr_file_walk_note (self->walk, here);
  }
}

/* Has the stream yield at most `most` spans, or a list. */
static void
step (MrJsonFramer *self, guint32 most)
{
  const MrJsonWindow *window = mr_json_stream_window (self->stream);

  if (!mr_json_stream_step (self->stream, most, &self->yield, &self->has_ended, &self->failure)) {
    self->yield.count = 0;
    self->has_ended = mr_file_range_disowns (self->range, window->offset, &self->failure);
  } else if (self->has_ended) {
    judge_file (self);
  } else {
    keep_share (self);
  }
  self->taken = self->yield.spans ? self->yield.count : 0;
  self->counted = self->yield.text.data;
  self->line = self->yield.line;
  if (window->offset < self->range.start && !self->has_ended && !self->failure)
    hurry (self);
}

/* A batch does not wait for a pipe once it has a row. */
static void
fill (MrJsonFramer *self, Draft *draft, guint32 most)
{
  while (draft->count < MIN (most, rows_left (self)) && draft->size < self->batch_size) {
    if (self->taken < self->yield.count) {
      take_row (self, draft);
      self->taken++;
      continue;
    }
    if (self->has_ended) {
      close_file (self);
      return;
    }
    if (self->failure || (draft->count && mr_json_stream_is_drained (self->stream)))
      return;
    step (self, MIN (most, rows_left (self)) - draft->count);
    if (self->yield.spans && self->yield.count)
      take_spans (self, draft);
  }
}

MrJsonChunk *
mr_json_framer_next (MrJsonFramer *self, guint32 most, MrArena *arena, MrOrigin *origin, GError **error)
{
  MrJsonChunk *chunk = mr_arena_array (arena, MrJsonChunk, 1);
  Draft draft = { arena, chunk, mr_arena_array (arena, MrText, most),
                  .offsets = mr_arena_array (arena, guint64, most) };

  *chunk =
      (MrJsonChunk){ mr_arena_array (arena, guint8, most), mr_arena_array (arena, guint64, most),
                     .outer = self->loop->n_outer ? mr_arena_array (arena, const MrText *, most) : NULL };
  while (draft.count == 0 && rows_left (self) && !self->failure
         && (self->stream || (open_next_file (self, &self->failure) && self->stream)))
    fill (self, &draft, most);
  if (draft.count == 0 && self->failure) {
    g_propagate_error (error, g_error_copy (self->failure));
    return NULL;
  }
  self->n_rows += draft.count;
  self->batch_size = CLAMP (draft.size / MAX (draft.count, 1) * LEAST_ROWS, USUAL_BATCH, LARGEST_BATCH);
  if (self->stream)
    mr_json_stream_window (self->stream)->read_size = self->batch_size;
  *origin =
      (MrOrigin){ self->name,  draft.count ? *chunk->lines : 0, draft.count, draft.records, draft.offsets,
                  chunk->lines };
  return chunk;
}

static gboolean
make_index (MrJsonFramer *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (!mr_json_framer_next (self, ROWS_PASSED_AT_ONCE, arena, &(MrOrigin){ 0 }, error))
    return FALSE;
  mr_file_walk_end (self->walk, self->n_rows);
  return TRUE;
}

MrJsonFramer *
mr_json_framer_open (const MrJsonOptions *options, const MrJsonLoop *loop, const MrCancel *cancel,
                     GError **error)
{
  MrJsonFramer *self = g_new (MrJsonFramer, 1);

  *self = (MrJsonFramer){ options, loop, cancel,
                          mr_file_walk_new (options->file, options->share, options->limit >= 0, error),
                          .batch_size = USUAL_BATCH };
  if (self->walk && open_next_file (self, error)
      && (!mr_file_walk_makes_index (self->walk) || make_index (self, error)))
    return self;
  mr_json_framer_close (self);
  return NULL;
}

void
mr_json_framer_close (MrJsonFramer *self)
{
  g_clear_pointer (&self->stream, mr_json_stream_close);
  g_clear_error (&self->failure);
  g_clear_pointer (&self->walk, mr_file_walk_free);
  g_free (self->remark);
  g_free (self);
}

void
mr_json_framer_progress (const MrJsonFramer *self, guint64 *done, guint64 *total)
{
  const MrInput *input = self->stream ? mr_json_stream_window (self->stream)->input : NULL;

  *done = self->bytes_before + (input ? mr_input_position (input) : 0);
  *total = input && !mr_file_walk_has_several (self->walk) ? mr_input_size (input) : 0;
}

const char *
mr_json_framer_remark (const MrJsonFramer *self)
{
  return self->remark;
}

/* Faults */

MrRows
mr_json_drop_bad_records (const MrJsonChunk *chunk, const MrOrigin *origin, MrArena *arena, MrFaults *faults)
{
  MrRows rows = mr_rows_all (origin->count);
  gboolean all_good = !memchr (chunk->kinds, MR_JSON_BAD_LINE, rows.count);

  for (guint32 i = 0; i < chunk->n_runs && all_good; i++)
    all_good = mr_is_utf8 (chunk->runs[i]);
  if (all_good)
    return rows;
  MR_EACH_ROW (row, rows)
    if (chunk->kinds[row] == MR_JSON_BAD_LINE || !mr_is_utf8 (origin->records[row]))
      mr_faults_add (faults, arena, (MrFault){ .row = row, .reason = "not JSON" });
  return mr_faults_spare (faults, 0, rows, arena);
}

const MrFault *
mr_json_place_faults (const MrJsonChunk *chunk, const MrOrigin *origin, MrFaults *faults, MrArena *arena)
{
  const MrFault *fatal = NULL;

  mr_faults_settle (faults);
  for (guint32 i = 0; i < faults->count; i++) {
    MrFault *fault = &faults->items[i];
    MrText record = origin->records[fault->row];
    MrJsonScanner scanner = mr_json_scanner (record, arena);
    gboolean is_part = chunk->kinds[fault->row] == MR_JSON_PART;

    /* Decoding stops at a bad value, and what follows it may be worse. */
    if (!mr_json_skip_all (&scanner)) {
      *fault = (MrFault){ fault->row, scanner.at - record.data, NULL, mr_json_explain (&scanner) };
      fatal = fatal || !is_part ? fatal : fault;
    }
    chunk->lines[fault->row] += count_lines (record.data, record.data + fault->byte);
    if (is_part)
      fault->reason =
          mr_arena_printf (arena, MR_JSON_AT_BYTE, fault->reason, origin->offsets[fault->row] + fault->byte);
  }
  return fatal;
}
