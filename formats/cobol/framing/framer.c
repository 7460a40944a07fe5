/* A batch's bytes are read straight into its arena and cut there. Two things outlive a batch, and are copied:
 * the bytes after its last record, and one record more than it gives, which proves that the file goes on. */
#include "formats/cobol/framing/framer.h"

#include "engine/data/error.h"
#include "formats/cobol/framing/detect.h"
#include "formats/cobol/framing/twins.h"

enum {
  USUAL_READ = 256 << 10, /* with the columns made from it, this stays in the cache */
  LARGEST_READ = 1 << 20,
  SMALLEST_READ = 256,
  FEWEST_RECORDS = 64, /* that make a batch worth its overhead */
  MOST_RECORDS = 1 << 16,
  LARGEST_FAMILY = 256 << 20,
  RECORD_OVERHEAD = sizeof (MrText) + sizeof (guint64),
};

struct MrFramer {
  MrInput *input;
  MrCutter cutter;
  gsize file_suffix;
  gboolean has_twin;
  MrTwin twin;

  GByteArray *backlog; /* read but not cut, from byte `backlog_start` on */
  gsize backlog_start;
  guint64 offset;       /* in the file, of the first byte that is not cut */
  gboolean input_ended; /* the backlog is all that is left */

  MrArena *held_arena;
  MrCuts held; /* cut but not given */

  guint64 given;     /* records so far */
  gsize usual_span;  /* bytes that a record has lately taken, with its framing */
  gboolean finished; /* nothing more will be cut */
  GError *failure;   /* why, unless the file has simply ended */
};

/* A batch's buffer. */
typedef struct {
  char *start; /* of what is not cut */
  char *filled, *end;
} Buffer;

static gsize
backlog_size (const MrFramer *framer)
{
  return framer->backlog->len - framer->backlog_start;
}

static gboolean
at_end (const MrFramer *framer)
{
  return framer->input_ended && backlog_size (framer) == 0;
}

static Buffer
buffer_new (gsize size, MrArena *arena)
{
  char *start = mr_arena_alloc (arena, size);

  return (Buffer){ start, start, start + size };
}

/* Moves what is not cut to a buffer with room for `more` bytes. Records stay where they are. */
static void
buffer_grow (Buffer *buffer, gsize more, MrArena *arena)
{
  gsize kept = buffer->filled - buffer->start;
  Buffer larger = buffer_new (kept + more, arena);

  larger.filled = mempcpy (larger.start, buffer->start, kept);
  *buffer = larger;
}

/* Adds at least a byte, unless the input has ended. It waits for a pipe only if it has nothing else to add.
 */
static gboolean
fill (MrFramer *framer, Buffer *buffer, GError **error)
{
  gsize taken = MIN (backlog_size (framer), (gsize) (buffer->end - buffer->filled));

  if (taken) {
    buffer->filled = mempcpy (buffer->filled, framer->backlog->data + framer->backlog_start, taken);
    framer->backlog_start += taken;
  }
  if (framer->input_ended || buffer->filled == buffer->end || (taken && !mr_input_is_ready (framer->input)))
    return TRUE;

  gssize got = mr_input_read (framer->input, buffer->filled, buffer->end - buffer->filled, error);

  if (got < 0)
    return FALSE;
  buffer->filled += got;
  framer->input_ended = got == 0;
  return TRUE;
}

/* Puts what is not cut back in front of the backlog. */
static void
unread (MrFramer *framer, const Buffer *buffer)
{
  gsize size = buffer->filled - buffer->start;

  /* While a backlog is left, all these bytes came from it. */
  if (backlog_size (framer)) {
    framer->backlog_start -= size;
    return;
  }
  framer->backlog_start = 0;
  g_byte_array_append (g_byte_array_set_size (framer->backlog, 0), (const guint8 *) buffer->start, size);
}

/* The bytes of a buffer that are known not to be the file's suffix. */
static MrStretch
stretch_of (const MrFramer *framer, const Buffer *buffer)
{
  gsize size = buffer->filled - buffer->start;
  gsize withheld = framer->file_suffix - MIN (framer->file_suffix, backlog_size (framer));

  return (MrStretch){ buffer->start, buffer->start + size - MIN (size, withheld), framer->offset,
                      at_end (framer) };
}

/* Opening */

static gboolean
fail_too_short (const MrFramer *framer, guint64 size, GError **error)
{
  return mr_fail (error, MR_ERROR_DATA,
                  "%s: has only %" G_GUINT64_FORMAT " bytes, fewer than file-prefix and file-suffix skip",
                  mr_input_name (framer->input), size);
}

static gboolean
skip_file_prefix (MrFramer *framer, guint64 prefix, MrArena *arena, GError **error)
{
  gsize room = MIN (prefix, USUAL_READ);
  char *scrap = mr_arena_bytes (arena, room);

  while (framer->offset < prefix && !framer->input_ended) {
    Buffer buffer = { scrap, scrap, scrap + MIN (room, prefix - framer->offset) };

    if (!fill (framer, &buffer, error))
      return FALSE;
    framer->offset += buffer.filled - scrap;
  }
  return framer->offset == prefix || framer->offset == 0 || fail_too_short (framer, framer->offset, error);
}

/* Reads exactly as much as detection asks for, however a pipe delivers it, and a byte to see if there is
 * more. */
static gboolean
take_sample (MrFramer *framer, const MrFraming *framing, const MrRecordGuide *guide, MrArena *arena,
             MrSample *sample, GError **error)
{
  Buffer buffer = buffer_new (0, arena);

  *sample = (MrSample){ .file = mr_input_name (framer->input),
                        .start = { mr_text_empty.data, mr_text_empty.data, 0, FALSE } };
  for (;;) {
    gsize wanted = mr_framing_sample_size (framing, guide, &sample->start);

    if (wanted <= mr_stretch_size (&sample->start) || at_end (framer))
      break;
    buffer_grow (&buffer, wanted + framer->file_suffix + 1 - (buffer.filled - buffer.start), arena);
    while (buffer.filled < buffer.end && !at_end (framer))
      if (!fill (framer, &buffer, error))
        return FALSE;
    sample->start = stretch_of (framer, &buffer);
  }
  unread (framer, &buffer);

  guint64 length = mr_input_length (framer->input), skipped = framer->offset + framer->file_suffix;

  sample->size = length - MIN (length, skipped);
  return TRUE;
}

static gboolean
start (MrFramer *framer, const MrFraming *framing, const MrRecordGuide *guide, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrSample sample;
  MrDetection found;

  if (!mr_framing_check (framing, error) || !skip_file_prefix (framer, framing->file_prefix, arena, error)
      || !take_sample (framer, framing, guide, arena, &sample, error)
      || !mr_framing_detect (framing, guide, &sample, &found, error))
    return FALSE;
  framer->cutter = mr_cutter_new (&found.framing, guide);
  framer->usual_span =
      found.framing.format == MR_FORMAT_FIXED ? found.framing.record_length : MAX (guide->longest, 1);
  framer->has_twin = found.has_twin;
  if (found.has_twin)
    framer->twin.variable = mr_cutter_new (&found.twin, guide);
  return TRUE;
}

MrFramer *
mr_framer_new (MrInput *input, const MrFraming *framing, const MrRecordGuide *guide, GError **error)
{
  g_autoptr (MrFramer) framer = g_new0 (MrFramer, 1);

  framer->input = input;
  framer->file_suffix = framing->file_suffix;
  framer->backlog = g_byte_array_new ();
  framer->held_arena = mr_arena_new ();
  return start (framer, framing, guide, error) ? g_steal_pointer (&framer) : NULL;
}

void
mr_framer_free (MrFramer *framer)
{
  if (!framer)
    return;
  g_byte_array_unref (framer->backlog);
  mr_arena_free (framer->held_arena);
  g_clear_error (&framer->failure);
  g_free (framer);
}

const MrFraming *
mr_framer_framing (const MrFramer *framer)
{
  return &framer->cutter.framing;
}

gboolean
mr_framer_is_decided (const MrFramer *framer)
{
  return !framer->has_twin;
}

/* Cutting */

/* A copy of the records from number `first` on, with room for at least `room`. */
static MrCuts
copy_cuts (const MrCuts *cuts, guint32 first, guint32 room, gboolean with_bytes, MrArena *arena)
{
  room = MAX (room, cuts->count - first);

  MrCuts copy = { mr_arena_array (arena, MrText, room), mr_arena_array (arena, guint64, room), 0, room };

  for (guint32 i = first; i < cuts->count; i++) {
    copy.records[copy.count] = with_bytes ? mr_text_copy (cuts->records[i], arena) : cuts->records[i];
    copy.offsets[copy.count++] = cuts->offsets[i];
  }
  return copy;
}

static gsize
read_size (const MrFramer *framer, guint32 records)
{
  gsize most = CLAMP (FEWEST_RECORDS * framer->usual_span, USUAL_READ, LARGEST_READ);

  return CLAMP (records * framer->usual_span, SMALLEST_READ, most) + framer->file_suffix;
}

/* Cuts what the buffer holds, and notes if that was the last. */
static void
cut (MrFramer *framer, Buffer *buffer, MrCuts *cuts, MrArena *arena)
{
  MrCutter *cutter = &framer->cutter;
  MrStretch from = stretch_of (framer, buffer);
  guint64 size = framer->offset + (buffer->filled - buffer->start);
  guint32 before = cuts->count;

  if (framer->has_twin)
    mr_twin_run (&framer->twin, cutter, &from, cuts, arena);
  else
    mr_cutter_run (cutter, &from, cuts, arena);
  if (cuts->count > before)
    framer->usual_span = (from.offset - framer->offset - 1) / (cuts->count - before) + 1;
  buffer->start += from.offset - framer->offset;
  framer->offset = from.offset;
  if (cutter->damage)
    g_set_error (&framer->failure, MR_ERROR, MR_ERROR_DATA,
                 "%s: record %" G_GUINT64_FORMAT ", byte %" G_GUINT64_FORMAT ": %s. %s",
                 mr_input_name (framer->input), framer->given + cuts->count + 1, cutter->damage_offset,
                 cutter->damage, cutter->advice);
  else if (from.last && size && size < (guint64) cutter->framing.file_prefix + framer->file_suffix)
    fail_too_short (framer, size, &framer->failure);
  framer->finished = framer->failure || (from.last && cuts->count < cuts->room && !framer->twin.parted);
}

/* Chooses between twins that have parted after `before` records. It leaves the buffer empty. */
static void
decide (MrFramer *framer, Buffer *buffer, guint64 before, MrArena *arena)
{
  g_autoptr (MrArena) scrap = mr_arena_new ();
  const MrRecordGuide *guide = framer->cutter.guide;
  MrFraming open = framer->cutter.framing, found;
  MrSample sample;

  unread (framer, buffer);
  *buffer = buffer_new (0, arena);
  open.format = MR_UNSET;
  framer->has_twin = framer->twin.parted = FALSE;
  framer->finished = !take_sample (framer, &open, guide, scrap, &sample, &framer->failure);
  sample.before = before;
  framer->finished = framer->finished
                     || !mr_framing_choose (&framer->cutter.framing, &framer->twin.variable.framing, guide,
                                            &sample, &found, &framer->failure);
  if (framer->finished)
    return;
  framer->cutter = mr_cutter_new (&found, guide);
  if (before)
    mr_cutter_resume (&framer->cutter);
}

/* Reads once and cuts. */
static void
advance (MrFramer *framer, Buffer *buffer, MrCuts *cuts, MrArena *arena)
{
  /* Doubling keeps the work for one long record in proportion to its length. */
  if (buffer->filled == buffer->end)
    buffer_grow (buffer,
                 MAX (read_size (framer, cuts->room - cuts->count), (gsize) (buffer->filled - buffer->start)),
                 arena);

  g_autoptr (GError) error = NULL;
  gboolean filled = fill (framer, buffer, &error);

  cut (framer, buffer, cuts, arena);
  /* Bytes that were read before a failure come first: it will happen again when they are cut. */
  if (!filled && !framer->finished && !framer->twin.parted && cuts->count < cuts->room) {
    framer->failure = g_steal_pointer (&error);
    framer->finished = TRUE;
  }
}

static MrOrigin
origin_of (const MrFramer *framer, const MrCuts *cuts, guint32 count)
{
  return (MrOrigin){
    mr_input_name (framer->input), framer->given + 1, count, cuts->records, cuts->offsets, NULL
  };
}

/* How many of the records can be given now. */
static guint32
count_ready (const MrFramer *framer, const MrCuts *cuts, guint32 most, MrArena *arena)
{
  const MrRecordGuide *guide = framer->cutter.guide;

  if (framer->finished)
    return guide->count_whole ? cuts->count : MIN (cuts->count, most);
  if (cuts->count < 2)
    return 0;
  if (!guide->count_whole)
    return MIN (cuts->count - 1, most);

  MrOrigin records = origin_of (framer, cuts, cuts->count - 1);

  return guide->count_whole (guide->data, &records, &framer->cutter.framing, arena);
}

/* Makes room for more of a family that has filled `cuts`. */
static void
make_room (MrFramer *framer, Buffer *buffer, MrCuts *cuts, MrArena *arena)
{
  *cuts = copy_cuts (cuts, 0, 2 * cuts->room, FALSE, arena);
  cut (framer, buffer, cuts, arena);
}

static gboolean
check_family (MrFramer *framer, const MrCuts *cuts, GError **error)
{
  if (cuts->count < 2
      || framer->offset - cuts->offsets[0] + (guint64) cuts->count * RECORD_OVERHEAD <= LARGEST_FAMILY)
    return TRUE;
  return mr_fail (error, MR_ERROR_DATA,
                  "%s: record %" G_GUINT64_FORMAT
                  ": with its children it is larger than the limit of %d MiB. "
                  "Read the record types apart, not nested.",
                  mr_input_name (framer->input), framer->given + 1, LARGEST_FAMILY >> 20);
}

gboolean
mr_framer_next (MrFramer *framer, guint32 most, MrArena *arena, MrOrigin *records, gboolean *ends_file,
                GError **error)
{
  most = CLAMP (most, 1, MOST_RECORDS);

  MrCuts cuts = copy_cuts (&framer->held, 0, most + 1, TRUE, arena);
  Buffer buffer = buffer_new (0, arena);
  guint32 count = 0, asked = 0;

  for (;;) {
    if (framer->twin.parted)
      decide (framer, &buffer, framer->given + cuts.count, arena);
    if (!framer->finished && cuts.count < cuts.room)
      advance (framer, &buffer, &cuts, arena);
    /* The guide looks at all the records each time, so it is asked only when there are many more. */
    if (framer->finished || cuts.count == cuts.room || cuts.count > asked + asked / 2) {
      count = count_ready (framer, &cuts, most, arena);
      asked = cuts.count;
    }
    if (count || framer->finished)
      break;
    if (!check_family (framer, &cuts, error))
      return FALSE;
    if (cuts.count == cuts.room)
      make_room (framer, &buffer, &cuts, arena);
  }
  unread (framer, &buffer);
  mr_arena_reset (framer->held_arena);
  framer->held = copy_cuts (&cuts, count, 0, TRUE, framer->held_arena);

  *records = origin_of (framer, &cuts, count);
  *ends_file = framer->finished && !framer->failure && framer->held.count == 0;
  framer->given += count;
  if (count || !framer->failure)
    return TRUE;
  g_propagate_error (error, g_error_copy (framer->failure));
  return FALSE;
}

gboolean
mr_framer_failed_at (const MrFramer *framer, guint64 *offset)
{
  *offset = framer->cutter.damage ? framer->cutter.damage_offset : framer->offset;
  return framer->failure != NULL;
}

char *
mr_framer_describe (const MrFramer *framer)
{
  const MrFraming *framing = &framer->cutter.framing;
  const gint64 numbers[] = { framing->format,
                             framing->format == MR_FORMAT_FIXED ? framing->record_length : 0,
                             framing->record_prefix,
                             framing->record_suffix,
                             framing->file_prefix,
                             framing->file_suffix,
                             framing->line_end,
                             framing->length_counts,
                             framing->length_adjustment,
                             framing->keeps_word,
                             framer->has_twin };
  GString *text = g_string_new (framing->length_word);

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_string_append_printf (text, " %" G_GINT64_FORMAT, numbers[i]);
  return g_string_free (text, FALSE);
}

guint
mr_framer_word_size (const MrFramer *framer)
{
  return mr_format_has_length_words (framer->cutter.framing.format) ? framer->cutter.word.size : 0;
}

/* Marks */

gboolean
mr_framer_mark (const MrFramer *framer, MrFramerMark *mark)
{
  *mark = (MrFramerMark){ framer->given + framer->held.count, framer->offset, framer->cutter.block_left,
                          framer->has_twin ? MR_UNSET : framer->cutter.framing.format, framer->cutter.marks };
  return !framer->finished;
}

gboolean
mr_framer_jump (MrFramer *framer, const MrFramerMark *mark, GError **error)
{
  guint64 distance = mark->offset - framer->offset, at_hand = MIN (distance, backlog_size (framer));

  if (framer->has_twin && mark->format != MR_UNSET) {
    if (mark->format != framer->cutter.framing.format)
      framer->cutter = framer->twin.variable;
    framer->has_twin = FALSE;
  }
  framer->twin.parted = FALSE;
  mr_cutter_resume (&framer->cutter);
  framer->cutter.block_left = mark->block_left;
  framer->cutter.marks = mark->marks;
  framer->backlog_start += at_hand;
  framer->offset = mark->offset;
  framer->given = mark->records;
  framer->held.count = 0;
  return mr_input_skip (framer->input, distance - at_hand, error);
}

gboolean
mr_framer_leap (MrFramer *framer, guint64 offset, GError **error)
{
  const MrFraming *framing = &framer->cutter.framing;
  guint64 length = framing->record_length, size = mr_input_length (framer->input);
  MrFramerMark mark;

  if (framing->format != MR_FORMAT_FIXED || framing->line_end != MR_LINE_END_NONE || framer->has_twin
      || !mr_framer_mark (framer, &mark))
    return TRUE;

  /* The last whole record is left to be cut, since it shows how the file ends. */
  guint64 goal = MIN (offset, size - MIN (size, framer->file_suffix + length));
  if (goal <= mark.offset + length)
    return TRUE;

  guint64 count = (goal - mark.offset - 1) / length;
  mark.records += count;
  mark.offset += count * length;
  return mr_framer_jump (framer, &mark, error);
}
