#include "engine/store/run-file.h"

MrRunWriter
mr_run_writer (MrSpill *spill, char *buffer, gsize capacity)
{
  return (MrRunWriter){ spill, buffer, capacity, .run.offset = mr_spill_size (spill) };
}

static gboolean
write_through (MrRunWriter *writer, const char *data, gsize size, GError **error)
{
  writer->run.size += size;
  return !size || mr_spill_append (writer->spill, data, size, error);
}

gboolean
mr_run_writer_flush (MrRunWriter *writer, GError **error)
{
  gsize used = writer->used;

  writer->used = 0;
  return write_through (writer, writer->buffer, used, error);
}

static inline gboolean
make_room (MrRunWriter *writer, gsize size, GError **error)
{
  writer->run.largest = MAX (writer->run.largest, size);
  return size <= writer->capacity - writer->used || mr_run_writer_flush (writer, error);
}

gboolean
mr_run_writer_add (MrRunWriter *writer, const MrRecord *record, GError **error)
{
  gsize size = mr_record_size (record);

  if (!make_room (writer, size, error))
    return FALSE;
  if (size <= writer->capacity) {
    mr_record_write (writer->buffer + writer->used, record);
    writer->used += size;
    return TRUE;
  }

  char head[MR_RECORD_MOST_HEAD], sequence[MR_RECORD_MOST_SEQUENCE];
  gsize head_size = (gsize) (mr_record_write_head (head, record) - head);
  gsize sequence_size = (gsize) (mr_record_write_sequence (sequence, record->sequence) - sequence);
  return write_through (writer, head, head_size, error)
         && write_through (writer, record->key.data, record->key.size, error)
         && write_through (writer, sequence, sequence_size, error)
         && write_through (writer, record->payload.data, record->payload.size, error);
}

gboolean
mr_run_writer_copy (MrRunWriter *writer, MrText record, GError **error)
{
  if (!make_room (writer, record.size, error))
    return FALSE;
  if (record.size > writer->capacity)
    return write_through (writer, record.data, record.size, error);
  mr_copy_over (writer->buffer + writer->used, record);
  writer->used += record.size;
  return TRUE;
}

gsize
mr_run_reader_least (MrSpilledRun run)
{
  return MAX (run.largest, MR_RECORD_MOST_HEAD);
}

MrRunReader
mr_run_reader (const MrSpill *spill, MrSpilledRun run, char *buffer, gsize capacity)
{
  return (MrRunReader){ spill, run.offset, run.size, buffer, capacity, buffer, { buffer, 0 } };
}

MrRunReader
mr_run_reader_of_buffer (const MrRunWriter *writer)
{
  return (MrRunReader){ .end = writer->buffer + writer->used, .record = { writer->buffer, 0 } };
}

/* The size of the record at `at`, or 0 if it is not all in the buffer. */
static inline gsize
whole_size (const MrRunReader *reader, const char *at)
{
  gsize present = (gsize) (reader->end - at);

  if (present < 2 || ((guint8) at[0] == MR_RECORD_LONG && present < MR_RECORD_MOST_HEAD))
    return 0;

  MrText key = mr_record_key (at);
  if ((gsize) (key.data - at) + key.size >= present)
    return 0;

  gsize size = mr_record_stored_size (at);
  return size <= present ? size : 0;
}

gboolean
mr_run_reader_next (MrRunReader *reader, GError **error)
{
  const char *at = reader->record.data + reader->record.size;

  reader->record = (MrText){ at, whole_size (reader, at) };
  if (G_LIKELY (reader->record.size) || !reader->left)
    return TRUE;

  gsize kept = (gsize) (reader->end - at), size = MIN (reader->capacity - kept, reader->left);
  memmove (reader->buffer, at, kept);
  if (!mr_spill_read (reader->spill, reader->offset, reader->buffer + kept, size, error))
    return FALSE;
  reader->offset += size;
  reader->left -= size;
  reader->end = reader->buffer + kept + size;
  reader->record = (MrText){ reader->buffer, whole_size (reader, reader->buffer) };
  return TRUE;
}
