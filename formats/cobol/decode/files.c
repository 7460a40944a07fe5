#include "formats/cobol/decode/files.h"

#include "engine/data/error.h"

enum { RECORDS_PASSED_AT_ONCE = 4096 };

struct MrRecordFiles {
  MrRecordFilesOptions options;
  MrFileWalk *walk;
  guint64 records_before; /* in earlier files */

  /* The current file. */
  MrInput *input;
  MrFramer *framer; /* NULL after the last */
  MrFileRange range;
  gboolean has_begun, has_ended; /* the share's records */
  guint32 most_records;
  guint64 n_framed;
};

/* Files */

static void
close_file (MrRecordFiles *self)
{
  g_clear_pointer (&self->framer, mr_framer_free);
  g_clear_pointer (&self->input, mr_input_close);
}

static gboolean
begin_file (MrRecordFiles *self, GError **error)
{
  const MrFraming *framing = mr_framer_framing (self->framer);
  gboolean measures = framing->format == MR_FORMAT_CONTENT || !mr_framer_is_decided (self->framer);
  g_autofree char *own = mr_framer_describe (self->framer),
                  *all = g_strconcat (own, measures ? self->options.measuring : "", NULL);

  if (!mr_file_walk_begin (self->walk, self->input, 1, all, &self->range, error))
    return FALSE;
  self->most_records = mr_reader_most_records (self->options.reader, mr_ending_of (framing));
  self->has_begun = self->range.start == 0;
  self->has_ended = self->range.end == 0;
  return TRUE;
}

static gboolean
open_next_file (MrRecordFiles *self, GError **error)
{
  const MrRecordFilesOptions *options = &self->options;

  close_file (self);
  self->records_before += self->n_framed;
  self->n_framed = 0;

  const char *path = mr_file_walk_next (self->walk, &self->records_before);
  if (!path)
    return TRUE;
  self->input = mr_input_open_in (options->fence, path, options->compression, options->cancel, error);
  self->framer = self->input ? mr_framer_new (self->input, options->framing, options->guide, error) : NULL;
  return self->framer && begin_file (self, error);
}

static gboolean
check_not_empty (const MrRecordFiles *self, GError **error)
{
  const MrItem *required = mr_reader_required (self->options.reader);

  return self->n_framed || !required || self->range.start > 0
         || mr_fail (error, MR_ERROR_DATA, "%s: has no records, so %s is missing",
                     mr_input_name (self->input), required->name);
}

/* The share */

/* The first of the records that lies at or after an offset, and with which a share can start; or their count.
 */
static guint32
find_border (const MrRecordFiles *self, const MrOrigin *origin, gboolean ends_file, guint64 offset,
             MrArena *arena)
{
  guint32 record = 0;

  if (origin->offsets[origin->count - 1] < offset)
    return origin->count;
  while (origin->offsets[record] < offset)
    record++;
  return mr_families_find_start (
      self->options.families,
      mr_reading_new (self->options.rules, origin, mr_framer_framing (self->framer), ends_file, arena),
      record);
}

static void
keep_share (MrRecordFiles *self, MrOrigin *origin, gboolean *ends_file, MrArena *arena)
{
  guint32 end = find_border (self, origin, *ends_file, self->range.end, arena);
  guint32 first = self->has_begun ? 0 : find_border (self, origin, *ends_file, self->range.start, arena);

  self->has_begun = first < origin->count;
  self->has_ended = end < origin->count;
  *ends_file &= !self->has_ended;
  first = MIN (first, end);
  *origin = (MrOrigin){
    origin->file, origin->first + first, end - first, origin->records + first, origin->offsets + first, NULL
  };
}

static gboolean
hurry (MrRecordFiles *self, GError **error)
{
  MrFramerMark here;

  if (!mr_framer_mark (self->framer, &here))
    return TRUE;
  mr_file_walk_note (self->walk, (MrFrameMark){ here.offset, here.records,
                                                .state = { here.block_left, here.format, here.marks } });

  const MrFrameMark *mark = mr_file_walk_mark (self->walk, here.offset);
  return (!mark
          || mr_framer_jump (self->framer,
                             &(MrFramerMark){ mark->number, mark->offset, mark->state[0],
                                              (int) mark->state[1], mark->state[2] },
                             error))
         && mr_framer_leap (self->framer, MIN (self->range.start, self->range.end), error);
}

/* Frames once in the current file. The count may be 0 without the file having ended. */
static gboolean
frame (MrRecordFiles *self, guint32 most, MrArena *arena, MrOrigin *origin, gboolean *ends_file,
       GError **error)
{
  GError *failure = NULL;

  if (!mr_framer_next (self->framer, MIN (most, self->most_records), arena, origin, ends_file, &failure)) {
    guint64 offset;

    origin->count = 0;
    self->has_ended =
        mr_framer_failed_at (self->framer, &offset) && mr_file_range_disowns (self->range, offset, &failure);
    if (failure)
      g_propagate_error (error, failure);
    return self->has_ended;
  }
  if (origin->count == 0) {
    self->has_ended = TRUE;
    return check_not_empty (self, error);
  }
  self->n_framed = origin->first - 1 + origin->count;
  keep_share (self, origin, ends_file, arena);
  return self->has_begun || (mr_cancel_check (self->options.cancel, error) && hurry (self, error));
}

gboolean
mr_record_files_next (MrRecordFiles *self, guint32 most, MrArena *arena, MrOrigin *origin,
                      MrReading **reading, GError **error)
{
  MrArenaMark start = mr_arena_mark (arena);
  gboolean ends_file = FALSE;

  for (*origin = (MrOrigin){ 0 }; origin->count == 0;) {
    mr_arena_rewind (arena, start);
    if (!self->framer)
      return TRUE;
    if (self->has_ended ? !open_next_file (self, error)
                        : !frame (self, most, arena, origin, &ends_file, error))
      return FALSE;
  }
  /* The batch may outlive its file. */
  origin->file = mr_arena_printf (arena, "%s", origin->file);
  *reading = mr_reading_new (self->options.rules, origin, mr_framer_framing (self->framer), ends_file, arena);
  (*reading)->first_key = self->records_before + origin->first;
  return TRUE;
}

/* The whole */

static gboolean
make_index (MrRecordFiles *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrReading *none;

  if (!mr_record_files_next (self, RECORDS_PASSED_AT_ONCE, arena, &(MrOrigin){ 0 }, &none, error))
    return FALSE;
  mr_file_walk_end (self->walk, self->records_before);
  return TRUE;
}

MrRecordFiles *
mr_record_files_open (const MrRecordFilesOptions *options, GError **error)
{
  MrRecordFiles *self = g_new (MrRecordFiles, 1);

  *self =
      (MrRecordFiles){ *options, .walk = mr_file_walk_new (options->pattern, options->share,
                                                           mr_reader_gives_keys (options->reader), error) };
  if (self->walk && open_next_file (self, error)
      && (!mr_file_walk_makes_index (self->walk) || make_index (self, error)))
    return self;
  mr_record_files_close (self);
  return NULL;
}

void
mr_record_files_close (MrRecordFiles *self)
{
  close_file (self);
  g_clear_pointer (&self->walk, mr_file_walk_free);
  g_free (self);
}

const MrFraming *
mr_record_files_framing (const MrRecordFiles *self)
{
  return self->framer && !mr_file_walk_has_several (self->walk) && mr_framer_is_decided (self->framer)
             ? mr_framer_framing (self->framer)
             : NULL;
}

void
mr_record_files_progress (const MrRecordFiles *self, guint64 *done, guint64 *total)
{
  *done = mr_input_position (self->input);
  *total = mr_file_walk_has_several (self->walk) ? 0 : mr_input_size (self->input);
}
