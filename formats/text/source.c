/* Text is read straight into the batch's arena, about as much as a batch takes, and what is left over after
 * its last record is held for the next. Where a file is cut never depends on how its bytes arrive. */
#include "engine/data/error.h"
#include "engine/io/memory.h"
#include "formats/text/scan-kernels.h"
#include "formats/text/separator.h"
#include "formats/text/source-private.h"

enum {
  LEAST_READ = 1 << 10,
  USUAL_READ = 256 << 10,
  LARGEST_READ = 1 << 20, /* for long records, of which a batch should have LEAST_RECORDS */
  LEAST_RECORDS = 256,
  LEAST_LONGEST = 16 << 20,
  LARGEST_BUFFER = 1 << 30,
  RECORDS_PASSED_AT_ONCE = 4096,
};

/* Text on its way to being a chunk. */
typedef struct {
  char *data;
  gsize size, room;
  MrTextCuts cuts;
  guint32 taken; /* of the cuts */
} Draft;

/* Records */

/* Takes what is held before it reads, and waits for a pipe only once, and only if it may. */
static void
fill (MrTextSource *self, Draft *draft, gboolean may_wait)
{
  gsize held = MIN (held_text (self).size, draft->room - draft->size);

  memcpy (draft->data + draft->size, held_text (self).data, held);
  self->given += held;
  draft->size += held;
  for (may_wait &= held == 0;
       draft->size < draft->room && !self->ended && (may_wait || mr_input_is_ready (self->input));
       may_wait = FALSE)
    draft->size += mr_text_file_read (self, draft->data + draft->size, draft->room - draft->size);
}

static void
put_back (MrTextSource *self, MrText rest)
{
  if (held_text (self).size) {
    self->given -= rest.size;
    return;
  }
  g_string_truncate (self->held, self->given = 0);
  g_string_append_len (self->held, rest.data, (gssize) rest.size);
}

static void
cut_lines (MrText text, MrText line_end, MrTextCuts *cuts)
{
  const char *at = text.data;

  if (line_end.size == 1) {
    cuts->count = MR_KERNELS (mr_scan_kernels)->find_lines (text, *line_end.data, cuts->ends, cuts->most);
    return;
  }
  while (cuts->count < cuts->most && (at = mr_separator_find (at, text.data + text.size, line_end))) {
    at += line_end.size;
    cuts->ends[cuts->count++] = at - text.data;
  }
}

static gsize
start_of (const Draft *draft, guint32 record)
{
  return record ? draft->cuts.ends[record - 1] : 0;
}

static void
cut (const MrTextSource *self, Draft *draft)
{
  MrText text = { draft->data, draft->size };

  draft->cuts.count = 0;
  if (self->cutter.cut)
    self->cutter.cut (self->cutter.data, text, &draft->cuts);
  else
    cut_lines (text, self->line_end, &draft->cuts);
}

/* The last record of a file needs no line end. */
static void
cut_last (const MrTextSource *self, Draft *draft)
{
  MrTextCuts *cuts = &draft->cuts;

  if (cuts->count == cuts->most || start_of (draft, cuts->count) == draft->size)
    return;
  if (self->cutter.unended) {
    cuts->ends[cuts->count++] = draft->size;
    return;
  }
  memcpy (draft->data + draft->size, self->line_end.data, self->line_end.size);
  draft->size += self->line_end.size;
  cut (self, draft);
  if (start_of (draft, cuts->count) < draft->size)
    draft->size -= self->line_end.size;
}

static MrText
record_of (const Draft *draft, guint32 record)
{
  gsize start = start_of (draft, record);

  return (MrText){ draft->data + start,
                   (record < draft->cuts.count ? draft->cuts.ends[record] : draft->size) - start };
}

static gboolean
counts (const MrTextSource *self, const Draft *draft, guint32 record)
{
  return !self->cutter.is_blank
         || !self->cutter.is_blank (self->cutter.data,
                                    mr_text_chomp (record_of (draft, record), self->line_end));
}

/* The first record that is too long, even if it is not yet whole, or G_MAXUINT32. */
static guint32
find_too_long (const MrTextSource *self, const Draft *draft)
{
  guint32 count = draft->cuts.count + (draft->cuts.count < draft->cuts.most);
  gsize most = self->options.longest;

  for (guint32 i = 0; draft->size > most && i < count; i++)
    if (record_of (draft, i).size > most)
      return i;
  return G_MAXUINT32;
}

/* Of the first `count` records, those that have a footer's worth after them and are within the limit. */
static guint32
choose_records (MrTextSource *self, const Draft *draft, guint32 count, guint32 most)
{
  guint32 taken = 0;

  for (gint64 footer = self->options.footer; count > 0 && footer > 0; count--)
    footer -= counts (self, draft, count - 1);
  if (self->options.limit < 0)
    return MIN (count, most);
  for (; taken < MIN (count, most) && self->left; taken++)
    self->left -= counts (self, draft, taken);
  return taken;
}

/* At most `most`: the records before the next end of the range, which the first one is. */
static guint32
before_border (const MrTextSource *self, const Draft *draft, guint32 most)
{
  guint64 border = self->offset < self->range.start ? self->range.start : self->range.end;
  guint32 count = MIN (most, draft->cuts.count);

  while (count > 1 && self->offset + start_of (draft, count - 1) >= border)
    count--;
  return count;
}

/* Says why nothing more comes of a file, which is an error unless only its footer is left. */
static gboolean
check_rest (MrTextSource *self, const Draft *draft, guint32 too_long, GError **error)
{
  guint32 stuck = MIN (too_long, draft->cuts.count);
  MrText rest = record_of (draft, stuck);

  self->line += self->line_end.size
                    ? mr_separator_count ((MrText){ draft->data, start_of (draft, stuck) }, self->line_end)
                    : stuck;
  if (too_long != G_MAXUINT32)
    return mr_text_file_fail_too_long (self, (MrText){ rest.data, self->options.longest }, error);
  return mr_text_file_check (self, error)
         && (rest.size == 0
             || mr_fail (error, MR_ERROR_DATA,
                         "%s: line %" G_GUINT64_FORMAT ": a quote is not closed before the file ends. Mend "
                         "the file, or set quote=\"\" if quotes are plain text",
                         self->name, self->line));
}

static void
make_room (const MrTextSource *self, Draft *draft, gsize room, MrArena *arena)
{
  char *data = mr_arena_alloc (arena, room + self->line_end.size);

  draft->data = draft->size ? memcpy (data, draft->data, draft->size) : data;
  draft->room = room;
}

/* Twice as much, or near the limit just enough to tell that a record is too long. */
static gsize
next_room (const MrTextSource *self, gsize room)
{
  gsize enough = (gsize) self->options.longest + LARGEST_READ;

  return room >= LARGEST_READ && room < enough && 3 * room > enough ? enough : 2 * room;
}

static void
make_cuts (Draft *draft, guint32 most, MrArena *arena)
{
  draft->cuts = (MrTextCuts){ .ends = mr_arena_array (arena, guint32, (gsize) most + 64), .most = most };
}

/* A little less than the batch could take, so that little is left over. */
static gsize
read_size (const MrTextSource *self, guint32 most)
{
  gsize usual = CLAMP (self->record_size * LEAST_RECORDS, USUAL_READ, LARGEST_READ);

  if (!self->record_size)
    return FIRST_READ;
  return MAX (CLAMP (self->record_size * (most - most / 32), LEAST_READ, usual), self->record_size);
}

/* Leaves `taken` at 0 at the end of the file. */
static gboolean
draft_records (MrTextSource *self, guint32 most, MrArena *arena, Draft *draft, GError **error)
{
  make_room (self, draft, read_size (self, most), arena);
  make_cuts (draft, most + MAX (self->options.footer, 0), arena);
  for (gboolean may_wait = held_text (self).size == 0;;) {
    fill (self, draft, may_wait);

    gboolean ended = self->ended && held_text (self).size == 0;
    cut (self, draft);
    if (ended && !self->failure)
      cut_last (self, draft);

    guint32 too_long = find_too_long (self, draft);
    draft->taken =
        choose_records (self, draft, MIN (draft->cuts.count, too_long), before_border (self, draft, most));
    may_wait = draft->cuts.count < draft->cuts.most;
    if (draft->taken)
      return TRUE;
    if (too_long != G_MAXUINT32 || (ended && may_wait))
      return check_rest (self, draft, too_long, error);
    if (draft->room >= LARGEST_BUFFER / 2)
      return mr_fail (error, MR_ERROR_DATA, "%s: the footer takes more than %d MiB", self->name,
                      LARGEST_BUFFER >> 22);
    if (!may_wait)
      make_cuts (draft, 2 * draft->cuts.most, arena);
    else if (draft->size == draft->room)
      make_room (self, draft, next_room (self, draft->room), arena);
    /* The line end that cut_last() added may have passed the room. */
    draft->room = MAX (draft->room, draft->size);
  }
}

static void
finish_chunk (MrTextSource *self, const Draft *draft, MrArena *arena, MrTextChunk *chunk)
{
  guint32 count = draft->taken;
  MrText text = { draft->data, start_of (draft, count) };

  *chunk = (MrTextChunk){ .count = count,
                          .text = text,
                          .records = mr_arena_array (arena, MrText, count),
                          .ends = draft->cuts.ends,
                          .line_end = self->line_end,
                          .encoding = mr_decoding_encoding (self->decoding),
                          .replaces = self->options.replaces == TRUE,
                          .span_lines = draft->cuts.span_lines,
                          .offset = self->offset,
                          .line = self->line,
                          .offsets = mr_arena_array (arena, guint64, count),
                          .lines = mr_arena_array (arena, guint64, count) };
  put_back (self, (MrText){ text.data + text.size, draft->size - text.size });
  self->offset += text.size;
  self->line += chunk->span_lines ? mr_separator_count (text, self->line_end) : count;
  self->record_size = (text.size + count / 2) / count;
}

/* Shares */

static gboolean
jump (MrTextSource *self, const MrFrameMark *mark, GError **error)
{
  guint64 distance = mark->offset - self->offset, held = MIN (distance, held_text (self).size);

  self->given += held;
  self->offset = mark->offset;
  self->line = mark->number;
  mr_text_source_set_counted (self, mark->count);
  return mr_decoding_skip (self->decoding, distance - held, error);
}

/* Comes as near to the range as the current text goes. */
static gboolean
pass_over (MrTextSource *self, MrArena *arena, GError **error)
{
  const MrFrameMark *mark = mr_file_walk_mark (self->walk, self->offset);
  MrArenaMark start = mr_arena_mark (arena);
  GError *failure = NULL;

  if (mark && !jump (self, mark, error))
    return FALSE;
  while (self->left && self->offset < MIN (self->range.start, self->range.end)) {
    Draft draft = { 0 };

    if (!mr_cancel_check (self->cancel, &failure)
        || !draft_records (self, RECORDS_PASSED_AT_ONCE, arena, &draft, &failure))
      break;
    if (!draft.taken)
      return TRUE;
    finish_chunk (self, &draft, arena, &(MrTextChunk){ 0 });
    mr_file_walk_note (self->walk,
                       (MrFrameMark){ self->offset, self->line, .count = mr_text_source_counted (self) });
    mr_arena_rewind (arena, start);
  }
  if (failure && mr_file_range_disowns (self->range, self->offset, &failure))
    self->range.end = 0;
  if (failure)
    g_propagate_error (error, failure);
  return !failure;
}

static gboolean
is_in_range (const MrTextSource *self)
{
  return self->left && self->offset >= self->range.start && self->offset < self->range.end;
}

MrTextChunk *
mr_text_source_next (MrTextSource *self, guint32 most, MrArena *arena, MrOrigin *origin, GError **error)
{
  MrTextChunk *chunk = mr_arena_array0 (arena, MrTextChunk, 1);
  MrArenaMark mark = mr_arena_mark (arena);

  *origin = (MrOrigin){ 0 };
  while (self->left && self->input) {
    Draft draft = { 0 };

    if ((self->offset < self->range.start && !pass_over (self, arena, error))
        || (is_in_range (self) && !draft_records (self, most, arena, &draft, error)))
      return NULL;
    if (draft.taken) {
      finish_chunk (self, &draft, arena, chunk);
      *origin =
          (MrOrigin){ self->name, chunk->line, chunk->count, chunk->records, chunk->offsets, chunk->lines };
      break;
    }
    if (!self->left)
      break;

    const gboolean goes_on = self->range.end == MR_NEVER && mr_input_go_on (self->input);
    mr_arena_rewind (arena, mark);
    if (!(goes_on ? mr_text_file_begin : mr_text_file_open_next) (self, error))
      return NULL;
  }
  return chunk;
}

/* The whole */

static void
cut_nothing (void *data, MrText text, MrTextCuts *cuts)
{
}

gboolean
mr_text_options_check (const MrTextOptions *options, GError **error)
{
  return mr_encoding_check (options->encoding, error);
}

static gboolean
make_index (MrTextSource *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (!mr_text_source_next (self, 1, arena, &(MrOrigin){ 0 }, error))
    return FALSE;
  mr_file_walk_end (self->walk, mr_text_source_counted (self));
  return TRUE;
}

MrTextSource *
mr_text_source_open (const MrTextOptions *options, const MrTextCutter *cutter, const MrCancel *cancel,
                     GError **error)
{
  g_autoptr (MrTextSource) self = g_new (MrTextSource, 1);
  gboolean is_one_record = options->row_separator && !*options->row_separator;

  *self = (MrTextSource){ .options = *options,
                          .cutter = cutter ? *cutter : (MrTextCutter){ 0 },
                          .cancel = cancel,
                          .left = options->limit < 0 ? G_MAXUINT64 : (guint64) options->limit,
                          .held = g_string_new (NULL) };
  self->options.file = NULL;
  if (options->longest <= 0)
    self->options.longest = mr_memory_longest_record (LEAST_LONGEST);
  self->options.encoding = g_strdup (options->encoding);
  self->options.row_separator =
      options->row_separator && !is_one_record ? mr_separator_unescape (options->row_separator) : NULL;
  if (is_one_record) {
    self->cutter.cut = cut_nothing;
    self->cutter.unended = TRUE;
  }
  if (!mr_text_options_check (options, error))
    return NULL;
  if (options->is_absent)
    return g_steal_pointer (&self);
  self->walk = mr_file_walk_new (options->file, options->share, options->limit >= 0, error);
  if (!self->walk || !mr_text_file_open_next (self, error))
    return NULL;
  return !mr_file_walk_makes_index (self->walk) || make_index (self, error) ? g_steal_pointer (&self) : NULL;
}

void
mr_text_source_close (MrTextSource *self)
{
  mr_text_file_close (self);
  g_string_free (self->held, TRUE);
  g_clear_pointer (&self->walk, mr_file_walk_free);
  g_free (self->options.encoding);
  g_free (self->options.row_separator);
  g_free (self);
}

void
mr_text_source_progress (const MrTextSource *self, guint64 *done, guint64 *total)
{
  *done = self->bytes_before + (self->input ? mr_input_position (self->input) : 0);
  *total = self->input && !mr_file_walk_has_several (self->walk) ? mr_input_size (self->input) : 0;
}

const char *
mr_text_source_name (const MrTextSource *self)
{
  return self->name;
}

guint64
mr_text_source_line (const MrTextSource *self)
{
  return self->line;
}

MrText
mr_text_source_line_end (const MrTextSource *self)
{
  return self->line_end;
}

const char *
mr_text_source_encoding (const MrTextSource *self)
{
  return mr_decoding_encoding (self->decoding).name;
}
