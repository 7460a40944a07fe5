#include "formats/cobol/framing/frame-writer.h"

#include "engine/data/error.h"
#include "formats/cobol/framing/length-word.h"

struct MrFrameWriter {
  MrFraming framing;
  MrLengthWord word;
  guint8 space;
  gsize around;       /* prefix and suffix */
  gint64 least, most; /* bytes in a record, with those */

  char line_end[2];
  gsize line_end_size;
  MrLineEndBytes line_breakers; /* what a reader of text would take for a line end */

  char header[MR_MF_HEADER];

  char *block; /* the one being filled, from its word on */
  gsize block_used;
};

gboolean
mr_frame_writer_is_ordered (const MrFraming *framing)
{
  return framing->format == MR_FORMAT_BLOCKED || framing->format == MR_FORMAT_SPANNED;
}

static void
choose_line_end (MrFrameWriter *writer)
{
  if (writer->framing.line_end == MR_LINE_END_NONE)
    return;

  MrLineEndBytes bytes = mr_line_end_bytes (writer->framing.line_end);

  if (bytes.cr == MR_CR_ALWAYS)
    writer->line_end[writer->line_end_size++] = MR_CR;
  writer->line_end[writer->line_end_size++] = (char) bytes.last;
  /* Unless told otherwise, a reader takes every line end of the kind. */
  writer->line_breakers =
      bytes.last == MR_CR
          ? bytes
          : mr_line_end_bytes (writer->framing.line_end >= MR_LINE_END_EBCDIC_NL ? MR_LINE_END_EBCDIC_ANY
                                                                                 : MR_LINE_END_ANY);
}

static gboolean
prepare_blocks (MrFrameWriter *writer, GError **error)
{
  const MrLengthWord *word = &writer->word;
  gint64 size = writer->framing.block_size, room = size - 2 * (gint64) word->size;

  if (room < 1 || (!word->ibm_shape && size - word->size > mr_length_word_most (word)))
    return mr_fail (error, MR_ERROR_INVALID,
                    "block-size %" G_GINT64_FORMAT " does not suit the length-word %s", size,
                    writer->framing.length_word);
  writer->most = writer->framing.format == MR_FORMAT_SPANNED ? MR_LONGEST_RECORD : MIN (writer->most, room);
  writer->block = g_malloc (size + MR_LONGEST_WORD);
  writer->block_used = word->size;
  return TRUE;
}

MrFrameWriter *
mr_frame_writer_new (const MrFraming *framing, const MrCodePage *code_page, guint32 shortest, guint32 longest,
                     GError **error)
{
  if (!mr_framing_check (framing, error))
    return NULL;

  g_autoptr (MrFrameWriter) writer = g_new0 (MrFrameWriter, 1);
  MrLengthWord *word = &writer->word;

  writer->framing = mr_framing_settle (framing, longest, code_page->ebcdic);
  writer->space = code_page->space;
  writer->around = writer->framing.record_prefix + writer->framing.record_suffix;
  writer->most =
      writer->framing.format == MR_FORMAT_FIXED ? writer->framing.record_length : MR_LONGEST_RECORD;
  choose_line_end (writer);
  if (!mr_format_has_length_words (writer->framing.format))
    return g_steal_pointer (&writer);

  mr_length_word_parse (&writer->framing, word);
  writer->least = word->to_data;
  writer->most = mr_length_word_most (word);
  if (word->micro_focus) {
    word->size = word->width =
        mr_micro_focus_write_header (shortest + writer->around, longest + writer->around, writer->header);
    writer->most = MIN (longest + writer->around, MR_LONGEST_RECORD);
  }
  if (mr_frame_writer_is_ordered (framing) && !prepare_blocks (writer, error))
    return NULL;
  return g_steal_pointer (&writer);
}

void
mr_frame_writer_free (MrFrameWriter *writer)
{
  if (!writer)
    return;
  g_free (writer->block);
  g_free (writer);
}

MrText
mr_frame_writer_start (const MrFrameWriter *writer)
{
  return (MrText){ writer->header, writer->word.micro_focus ? MR_MF_HEADER : 0 };
}

/* Checking */

static const char *
explain_length (const MrFrameWriter *writer, gint64 size, MrArena *arena)
{
  static const char *const limits[] = {
    [MR_FORMAT_FIXED] = "the record-length",
    [MR_FORMAT_RDW] = "what its length word can hold. Spanned records may be longer",
    [MR_FORMAT_BLOCKED] = "what block-size and its length word allow. Spanned records may be longer",
    [MR_FORMAT_SPANNED] = "the limit",
    [MR_FORMAT_TEXT] = "the limit",
    [MR_FORMAT_CONTENT] = "the limit",
  };

  if (size < writer->least)
    return mr_arena_printf (arena, "the record has %" G_GINT64_FORMAT " bytes, fewer than length-adjustment",
                            size);
  return mr_arena_printf (arena,
                          "the record has %" G_GINT64_FORMAT " bytes, more than %" G_GINT64_FORMAT ", %s",
                          size, writer->most, limits[writer->framing.format]);
}

/* The first byte of a text record that would not be read back as part of it, or NULL. */
static const char *
find_line_breaker (const MrFrameWriter *writer, MrText record)
{
  MrLineEndBytes breakers = writer->line_breakers;
  const char *found = memchr (record.data, breakers.last, record.size);

  if (!found && breakers.other_last != breakers.last)
    found = memchr (record.data, breakers.other_last, record.size);
  if (!found && record.size && record.data[record.size - 1] == MR_CR && !writer->framing.record_suffix
      && writer->line_end_size == 1)
    found = record.data + record.size - 1;
  return found;
}

/* Gives the rows whose records the format can hold, and adds up the sizes of those. */
static MrRows
check (const MrFrameWriter *writer, const MrText *records, MrRows rows, MrFaults *faults, gsize *total,
       MrArena *arena)
{
  guint32 first_fault = faults->count;

  MR_EACH_ROW (row, rows) {
    gint64 size = records[row].size + writer->around;
    const char *breaker =
        writer->framing.format == MR_FORMAT_TEXT ? find_line_breaker (writer, records[row]) : NULL;

    if (size > writer->most || size < writer->least)
      mr_faults_add (faults, arena, (MrFault){ .row = row, .reason = explain_length (writer, size, arena) });
    else if (breaker)
      mr_faults_add (faults, arena,
                     (MrFault){ .row = row,
                                .reason = mr_arena_printf (
                                    arena,
                                    "byte %d of the record is %02X, which would end the "
                                    "line. Use a record-format other than text",
                                    (int) (breaker - records[row].data) + 1, (guint8) *breaker) });
    else
      *total += writer->framing.format == MR_FORMAT_FIXED ? writer->framing.record_length : size;
  }
  return mr_faults_spare (faults, first_fault, rows, arena);
}

void
mr_frame_writer_check (const MrFrameWriter *writer, const MrText *records, MrRows rows, MrFaults *faults,
                       MrArena *arena)
{
  check (writer, records, rows, faults, &(gsize){ 0 }, arena);
}

/* Records on their own */

static inline char *
put_spaces (const MrFrameWriter *writer, char *out, gsize count)
{
  return count ? (char *) memset (out, writer->space, count) + count : out;
}

/* The record with its prefix, and spaces up to `size` bytes. */
static inline char *
put_record (const MrFrameWriter *writer, char *out, MrText record, gsize size)
{
  gsize prefix = writer->framing.record_prefix;

  out = mempcpy (put_spaces (writer, out, prefix), record.data, record.size);
  return put_spaces (writer, out, size - prefix - record.size);
}

static char *
put_plain (MrFrameWriter *writer, char *out, MrText record, MrArena *arena)
{
  out = put_record (writer, out, record,
                    writer->framing.format == MR_FORMAT_FIXED ? (gsize) writer->framing.record_length
                                                              : record.size + writer->around);
  memcpy (out, writer->line_end, sizeof writer->line_end);
  return out + writer->line_end_size;
}

static char *
put_with_word (MrFrameWriter *writer, char *out, MrText record, MrArena *arena)
{
  const MrLengthWord *word = &writer->word;
  gsize size = record.size + writer->around;
  char *start = out;

  mr_length_word_write (word, size, start);
  out = put_record (writer, start + word->size, record, size);
  if (word->repeated)
    return mempcpy (out, start, word->size);
  if (word->micro_focus) {
    gsize span = mr_micro_focus_span (word->size, size);

    *start |= MR_MF_DATA << 4;
    memset (out, ' ', start + span - out);
    return start + span;
  }
  return out;
}

/* Records in blocks. A block goes out with the record that finds it full. */

static void
put_word (const MrLengthWord *word, gsize size, char *out)
{
  char bytes[MR_LONGEST_WORD];

  mr_length_word_write (word, size, bytes);
  memcpy (out, bytes, word->size);
}

static MrText
close_block (MrFrameWriter *writer)
{
  const MrLengthWord *word = &writer->word;
  gsize size = writer->block_used;

  if (word->ibm_shape && size > MR_IBM_LONGEST) {
    put_word (&(MrLengthWord){ .size = MR_IBM_WORD, .width = MR_IBM_WORD, .to_data = word->to_data },
              size - word->size, writer->block);
    *writer->block = (char) (*writer->block | MR_IBM_HIGH_BIT);
  } else {
    put_word (word, size - word->size, writer->block);
  }
  writer->block_used = word->size;
  return (MrText){ writer->block, size };
}

/* The most bytes of a record that the block can still take, or -1 if not even an empty one. */
static gint64
block_room (const MrFrameWriter *writer)
{
  gint64 room = writer->framing.block_size - (gint64) (writer->block_used + writer->word.size);

  return CLAMP (room, -1, mr_length_word_most (&writer->word));
}

static char *
put_in_blocks (MrFrameWriter *writer, char *out, MrText record, MrArena *arena)
{
  gboolean may_split = writer->framing.format == MR_FORMAT_SPANNED;
  guint flags = 0;

  if (writer->around) {
    char *whole = mr_arena_bytes (arena, record.size + writer->around);

    put_record (writer, whole, record, record.size + writer->around);
    record = (MrText){ whole, record.size + writer->around };
  }
  do {
    if (block_room (writer) < (gint64) (may_split ? MIN (record.size, 1) : record.size)) {
      MrText block = close_block (writer);

      out = mempcpy (out, block.data, block.size);
    }

    gsize size = MIN (record.size, (gsize) block_room (writer));
    char *segment = writer->block + writer->block_used;

    flags = (flags ? MR_SEGMENT_PRECEDES : 0) | (size < record.size ? MR_SEGMENT_FOLLOWS : 0);
    put_word (&writer->word, size, segment);
    if (flags)
      segment[2] = (char) flags;
    memcpy (segment + writer->word.size, record.data, size);
    writer->block_used += writer->word.size + size;
    record = (MrText){ record.data + size, record.size - size };
  } while (record.size);
  return out;
}

MrText
mr_frame_writer_finish (MrFrameWriter *writer)
{
  return writer->block_used > writer->word.size ? close_block (writer) : mr_text_empty;
}

/* Batches */

static gboolean
is_framed_already (const MrFrameWriter *writer, const MrText *records, MrRows rows)
{
  if (writer->framing.format != MR_FORMAT_FIXED || writer->line_end_size || rows.count == 0)
    return FALSE;

  const char *next = records[mr_rows_at (rows, 0)].data;

  MR_EACH_ROW (row, rows) {
    if (records[row].data != next || records[row].size != (gsize) writer->framing.record_length)
      return FALSE;
    next += records[row].size;
  }
  return TRUE;
}

/* The most bytes that `count` records of `total` bytes in all can come to. */
static gsize
framed_size (const MrFrameWriter *writer, guint32 count, gsize total)
{
  gsize size = total + (gsize) count * 2 * MR_LONGEST_WORD;

  if (!writer->block)
    return size;

  /* Each split costs the words of a block and of a segment. A block may be closed with a word's room unused.
   */
  gint64 between_splits =
      MIN (writer->framing.block_size - 3 * (gint64) writer->word.size, mr_length_word_most (&writer->word));

  return writer->framing.block_size + size + (size / MAX (between_splits, 1) + 1) * 2 * writer->word.size;
}

MrLines
mr_frame_writer_frame (MrFrameWriter *writer, const MrText *records, MrRows rows, MrFaults *faults,
                       MrArena *arena)
{
  gsize total = 0;

  rows = check (writer, records, rows, faults, &total, arena);

  gsize *ends = mr_arena_array (arena, gsize, rows.count);

  if (is_framed_already (writer, records, rows)) {
    for (guint32 i = 0; i < rows.count; i++)
      ends[i] = (i + 1) * (gsize) writer->framing.record_length;
    return (MrLines){ records[mr_rows_at (rows, 0)].data, ends, rows, 0 };
  }

  char *(*put) (MrFrameWriter *, char *, MrText, MrArena *) = writer->block       ? put_in_blocks
                                                              : writer->word.size ? put_with_word
                                                                                  : put_plain;
  char *start = mr_arena_alloc (arena, framed_size (writer, rows.count, total)), *out = start;

  for (guint32 i = 0; i < rows.count; i++) {
    out = put (writer, out, records[mr_rows_at (rows, i)], arena);
    ends[i] = out - start;
  }
  return (MrLines){ start, ends, rows, 0 };
}
