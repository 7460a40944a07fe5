#include "formats/cobol/inspect/cursor.h"

MrRecordCursor *
mr_record_cursor_new (const MrRecordSource *source)
{
  MrRecordCursor *self = g_new (MrRecordCursor, 1);

  *self = (MrRecordCursor){
    .batch.first = 1, .source = source, .guide = *source->guide, .arena = mr_arena_new ()
  };
  /* Each record is judged alone, so a family need not be in one batch. */
  self->guide.count_whole = NULL;
  self->input = mr_input_open (source->path, source->compression, NULL, &self->failure);
  if (self->input)
    self->framer = mr_framer_new (self->input, source->framing, &self->guide, &self->failure);
  self->has_ended = !self->framer;
  return self;
}

void
mr_record_cursor_free (MrRecordCursor *self)
{
  mr_framer_free (self->framer);
  mr_input_close (self->input);
  mr_arena_free (self->arena);
  g_clear_error (&self->failure);
  g_free (self);
}

gboolean
mr_record_cursor_next (MrRecordCursor *self, guint32 most)
{
  if (self->has_ended)
    return FALSE;

  MrEnding ending = mr_ending_of (mr_framer_framing (self->framer));
  mr_arena_reset (self->arena);
  if (!mr_framer_next (self->framer, MIN (most, mr_reader_most_records (self->source->reader, ending)),
                       self->arena, &self->batch, &self->ends_file, &self->failure))
    self->batch.count = 0;
  self->has_ended = self->ends_file || !self->batch.count;
  return self->batch.count > 0;
}

MrReading *
mr_record_cursor_read (const MrRecordCursor *self)
{
  MrReading *reading = mr_reading_new (self->source->rules, &self->batch, mr_framer_framing (self->framer),
                                       self->ends_file, self->arena);

  mr_reader_judge (self->source->reader, reading);
  return reading;
}

/* Records of one length with nothing between them lie where their numbers say. */
static void
reckon (const MrRecordCursor *self, guint64 record, MrFramerMark *mark)
{
  const MrFraming *framing = mr_framer_framing (self->framer);
  guint64 length = mr_input_length (self->input), end = length - MIN (length, (guint64) framing->file_suffix);

  if (mark->format != framing->format || framing->format != MR_FORMAT_FIXED
      || framing->line_end != MR_LINE_END_NONE || end <= mark->offset)
    return;

  /* What ends the file may be no record, so a whole one is left before it. */
  guint64 left = (end - mark->offset) / framing->record_length;
  guint64 skipped = MIN (record - 1 - mark->records, left - (left > 0));
  mark->records += skipped;
  mark->offset += skipped * framing->record_length;
}

void
mr_record_cursor_approach (MrRecordCursor *self, guint64 record, const GArray *marks)
{
  MrFramerMark here;

  /* The framer learns from the first records what a header says, and always holds one more than it gave. */
  if (record < 3 || !mr_record_cursor_next (self, 1) || !mr_framer_mark (self->framer, &here)
      || here.records >= record)
    return;

  MrFramerMark best = here;
  for (guint i = 0; i < marks->len; i++) {
    const MrFramerMark *mark = &g_array_index (marks, MrFramerMark, i);

    if (mark->records > best.records && mark->records < record && mark->offset > best.offset)
      best = *mark;
  }
  reckon (self, record, &best);
  if (best.records > here.records)
    self->has_ended = !mr_framer_jump (self->framer, &best, &self->failure);
}
