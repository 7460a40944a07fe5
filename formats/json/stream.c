#include "engine/data/error.h"
#include "formats/json/stream-private.h"

enum {
  SMALL = 256 << 10,
  SMALL_IN_PIPE = 16 << 20, /* where there are outer queries, since nothing can run ahead */
};

/* Failures */

gboolean
mr_json_stream_fail (MrJsonStream *self, const char *at, const char *reason)
{
  const MrJsonWindow *window = &self->window;

  return mr_fail (&self->failure, MR_ERROR_DATA, "%s: line %" G_GUINT64_FORMAT ": " MR_JSON_AT_BYTE,
                  mr_input_name (window->input), mr_json_window_line_of (window, at), reason,
                  window->offset + (at - window->at));
}

static gboolean
fail_scan (MrJsonStream *self, const MrJsonScanner *scanner)
{
  return mr_json_stream_fail (self, scanner->at, mr_json_explain (scanner));
}

static gboolean
fail_expecting (MrJsonStream *self, const char *what)
{
  MrJsonScanner scanner = mr_json_scanner (mr_json_window_hold_line (&self->window, 0, SMALL), self->scratch);

  scanner.expected = what;
  return fail_scan (self, &scanner);
}

static gboolean
fail_too_long (MrJsonStream *self)
{
  return mr_json_stream_fail (
      self, self->window.at,
      mr_arena_printf (self->scratch,
                       "a value that must be held whole is longer than %" G_GINT64_FORMAT
                       " bytes. %s, or raise max-record-size",
                       self->options->longest,
                       self->loop->path->n_steps ? "Simplify the loop and the queries"
                                                 : "Say with `loop` where its rows are"));
}

static gboolean
hold_whole (MrJsonStream *self, MrJsonScanner *scanner)
{
  MrJsonExtent extent =
      mr_json_window_hold (&self->window, self->options->longest, FALSE, self->scratch, scanner);

  return extent == MR_JSON_HELD
         || (extent == MR_JSON_LARGE ? fail_too_long (self) : fail_scan (self, scanner));
}

/* Values. Each has the loop's `states`, and the stream's `probes`. */

static MrJsonPlace *
place_of (const MrJsonStream *self)
{
  return self->depth ? self->levels[self->depth - 1].place : NULL;
}

static gboolean
needs_whole (const MrJsonStream *self, MrJsonStates states, int first)
{
  return !mr_json_opens (first) || self->loop->aligns || mr_json_needs_whole (self->loop->path, states, first)
         || mr_json_probes_need_whole (self, states, first);
}

static gboolean
open_level (MrJsonStream *self, MrJsonStates states, int first)
{
  const MrJsonLoop *loop = self->loop;

  if (self->depth == MR_JSON_MOST_DEPTH)
    return fail_expecting (self, MR_JSON_TOO_DEEP);

  MrJsonLevel *level = &self->levels[self->depth];
  if (!level->arena)
    *level =
        (MrJsonLevel){ .arena = mr_arena_new (), .probes = g_array_new (FALSE, FALSE, sizeof (MrJsonProbe)) };
  mr_arena_reset (level->arena);
  level->cursor = (MrJsonCursor){ .is_object = first == '{', .index = -1 };
  level->states = states;
  level->offset = self->window.offset;
  level->own = (MrJsonPlace){ .outer = place_of (self) };
  level->place = first == '{' ? &level->own : level->own.outer;
  mr_json_probes_open (self, level, states, first);
  mr_json_visit (&(MrJsonSearch){ .path = loop->path, .trail = self->finder.trail }, states, first);
  self->finder.root = &self->levels->own;
  self->depth++;
  mr_json_window_skip (&self->window, self->window.at + 1, 0);
  return TRUE;
}

static void
close_level (MrJsonStream *self)
{
  self->depth--;
  mr_json_probes_close (self, &self->levels[self->depth]);
  if (self->depth == 0)
    self->finder.root = NULL;
  mr_json_window_skip (&self->window, self->window.at + 1, 0);
}

/* FALSE without a failure if it is not JSON. */
static gboolean
search_held (MrJsonStream *self, MrJsonScanner *scanner, MrJsonStates states, MrJsonYield *yield)
{
  MrText value = { scanner->at, scanner->end - scanner->at };

  mr_json_probes_search (self, value);
  scanner->depth = self->depth;
  if (!mr_json_finder_search (&self->finder, scanner, self->closed ? 0 : states, place_of (self)))
    return FALSE;
  *yield = (MrJsonYield){ value, self->window.offset, self->window.line, self->finder.count,
                          .rows = self->finder.rows };
  mr_json_window_skip (&self->window, scanner->end, -1);
  return TRUE;
}

/* Runs */

/* Whether the rest of a document's line starts as it may. */
static gboolean
is_well_followed (MrText rest, gboolean is_all, char first)
{
  MrJsonScanner scanner = mr_json_scanner (rest, NULL);
  int next = mr_json_peek (&scanner);

  if (next < 0 && is_all)
    return TRUE;
  return mr_json_opens (next) || memchr (rest.data, '\n', scanner.at - rest.data)
         || (next >= 0 && !mr_json_opens (first) && scanner.at > rest.data);
}

static gboolean
cut_run (MrJsonStream *self, guint32 most, MrJsonYield *yield)
{
  MrJsonWindow *window = &self->window;
  MrText text = mr_json_window_text (window);
  gboolean on_top = self->depth == 0;
  MrJsonCuts cuts = { .commas = !on_top,
                      .objects_only = on_top && self->loop->path->unwraps,
                      .one_line = on_top && self->last_document != ON_SEVERAL_LINES,
                      .spans = mr_arena_array (self->scratch, MrJsonSpan, most),
                      .most = most };

  if (on_top && self->last_document == ON_ONE_LINE)
    MR_KERNELS (mr_json_cut_kernels)->cut_lines (text, &cuts);
  if (cuts.count == 0)
    MR_KERNELS (mr_json_cut_kernels)->cut (text, &cuts);
  for (guint32 i = 0; text.size > (gsize) self->options->longest && i < cuts.count; i++)
    if (cuts.spans[i].end - cuts.spans[i].start > self->options->longest)
      cuts.count = i;
  /* One document of a run tells how the next is to be cut, so they must be of one kind. */
  for (guint32 i = 0; on_top && !cuts.one_line && i < cuts.count; i++)
    if (cuts.spans[i].start_line == cuts.spans[i].end_line)
      cuts.count = i + 1;
  if (on_top && cuts.count) {
    gsize end = cuts.spans[cuts.count - 1].end;

    cuts.count -= !is_well_followed ((MrText){ text.data + end, text.size - end }, window->ended, '{');
  }
  if (cuts.count == 0)
    return FALSE;

  const MrJsonSpan *last = &cuts.spans[cuts.count - 1];
  *yield = (MrJsonYield){ { text.data, last->end }, window->offset, window->line, cuts.count, on_top,
                          .spans = cuts.spans };
  mr_json_window_skip (window, text.data + last->end, last->end_line);
  self->finder.trail = NULL;
  self->starved = cuts.starved;
  if (on_top)
    self->last_document = last->start_line == last->end_line ? ON_ONE_LINE : ON_SEVERAL_LINES;
  return TRUE;
}

/* Inside a document */

static gboolean
take_mark (MrJsonStream *self, char mark, const char *what)
{
  if (mr_json_window_peek (&self->window, TRUE) != mark)
    return fail_expecting (self, what);
  mr_json_window_skip (&self->window, self->window.at + 1, 0);
  return TRUE;
}

static gboolean
take_key (MrJsonStream *self, MrText *key)
{
  MrJsonScanner scanner;

  if (mr_json_window_peek (&self->window, TRUE) != '"')
    return fail_expecting (self, "a key in double quotes");
  if (!hold_whole (self, &scanner))
    return FALSE;
  mr_json_scan_value (&scanner, key);
  *key = mr_text_copy (*key, self->scratch);
  mr_json_window_skip (&self->window, scanner.end, 0);
  return take_mark (self, ':', "a colon");
}

static gboolean
take_child (MrJsonStream *self, MrJsonLevel *level, guint32 most, MrJsonYield *yield)
{
  int first = mr_json_window_peek (&self->window, TRUE);
  MrJsonScanner scanner = { .arena = self->scratch };
  gboolean is_tested =
      mr_json_tests_children (self->loop->path, level->states) || mr_json_probes_test_children (self, level);

  if (most && mr_json_opens (first) && !level->cursor.is_object && level->probes->len == 0
      && mr_json_takes_all (self->loop->path, level->states) && cut_run (self, most, yield)) {
    level->cursor.index += yield->count - 1;
    return mr_json_finder_look_around (&self->finder, level->place, &yield->outer);
  }
  if (is_tested && !hold_whole (self, &scanner))
    return FALSE;

  MrJsonSearch search = { .path = self->loop->path, .scanner = scanner, .trail = self->finder.trail };
  MrJsonStates states = mr_json_child_states (&search, level->states, &level->cursor, 0);
  mr_json_probes_pass_down (self, level, &scanner);
  if (!is_tested && needs_whole (self, states, first)) {
    if (!hold_whole (self, &scanner))
      return FALSE;
  } else if (!is_tested) {
    MrJsonExtent extent = mr_json_window_hold (&self->window, self->small, FALSE, self->scratch, &scanner);

    if (extent != MR_JSON_HELD)
      return extent == MR_JSON_LARGE ? open_level (self, states, first) : fail_scan (self, &scanner);
  }
  return search_held (self, &scanner, states, yield) || (!self->failure && fail_scan (self, &scanner));
}

static gboolean
step_inside (MrJsonStream *self, guint32 most, MrJsonYield *yield)
{
  MrJsonLevel *level = &self->levels[self->depth - 1];
  MrJsonCursor *cursor = &level->cursor;

  if (mr_json_window_peek (&self->window, TRUE) == (cursor->is_object ? '}' : ']')) {
    close_level (self);
    return TRUE;
  }
  if (++cursor->index > 0 && !take_mark (self, ',', cursor->is_object ? "a comma or }" : "a comma or ]"))
    return FALSE;
  return (!cursor->is_object || take_key (self, &cursor->key)) && take_child (self, level, most, yield);
}

/* Between documents */

static gboolean
is_next_line_an_object (MrJsonStream *self, gsize from)
{
  if (from > mr_json_window_text (&self->window).size)
    return FALSE;

  MrText line = mr_json_window_hold_line (&self->window, from, self->options->longest);
  MrJsonScanner scanner = mr_json_scanner (line, self->scratch);
  return line.size && *line.data == '{' && mr_json_skip_all (&scanner);
}

/* In JSON Lines, a document that is not JSON is just a bad line, and the next line starts afresh. Elsewhere
 * nothing tells where it ends. */
static gboolean
take_malformed (MrJsonStream *self, const MrJsonScanner *scanner, MrJsonYield *yield)
{
  MrJsonWindow *window = &self->window;

  fail_scan (self, scanner);

  gsize size = mr_json_window_hold_line (window, 0, self->options->longest).size;
  MrJsonScanner rest = { .at = window->at + 1, .end = window->at + size };
  gboolean is_indented = mr_json_opens (*window->at) && mr_json_peek (&rest) < 0;
  gboolean is_in_lines =
      self->last_document == NO_DOCUMENT
          ? *window->at != '[' && !is_indented && is_next_line_an_object (self, size + 1)
          : self->last_document == ON_ONE_LINE && (!is_indented || is_next_line_an_object (self, size + 1));
  if (!is_in_lines || size > (gsize) self->options->longest)
    return FALSE;
  g_clear_error (&self->failure);
  *yield = (MrJsonYield){
    { window->at, size - (window->at[size - 1] == '\r') }, window->offset, window->line, .count = 1
  };
  mr_json_window_skip (window, window->at + size, 0);
  self->last_document = ON_ONE_LINE;
  return TRUE;
}

/* The scanner has the document, and follows it if the window moves. */
static gboolean
check_what_follows (MrJsonStream *self, MrJsonScanner *scanner)
{
  MrJsonWindow *window = &self->window;
  gsize size = scanner->end - scanner->at;
  MrJsonScanner rest;

  do
    rest = (MrJsonScanner){ window->at + size, window->end, self->scratch, "nothing after the value", 0 };
  while (mr_json_peek (&rest) < 0 && !memchr (window->at + size, '\n', rest.at - window->at - size)
         && rest.at - window->at - size < SMALL && mr_json_window_read (window));
  *scanner = mr_json_scanner ((MrText){ window->at, size }, self->scratch);
  if (is_well_followed ((MrText){ scanner->end, window->end - scanner->end }, TRUE, *window->at))
    return TRUE;
  if (mr_json_skip_value (scanner))
    *scanner = rest;
  return FALSE;
}

static gboolean
step_on_top (MrJsonStream *self, int first, guint32 most, MrJsonYield *yield)
{
  const MrJsonLoop *loop = self->loop;
  gboolean is_whole = needs_whole (self, MR_JSON_START, first);
  gboolean may_run = most && mr_json_opens (first) && loop->path->n_steps == 0 && loop->n_outer == 0;
  guint64 line = self->window.line;
  MrJsonScanner scanner;

  if (may_run && cut_run (self, most, yield))
    return TRUE;

  MrJsonExtent extent =
      mr_json_window_hold (&self->window, is_whole ? (gsize) self->options->longest : self->small,
                           self->last_document != ON_SEVERAL_LINES, self->scratch, &scanner);
  if (extent == MR_JSON_LARGE) {
    self->last_document = ON_SEVERAL_LINES;
    return is_whole ? fail_too_long (self) : open_level (self, MR_JSON_START, first);
  }
  if (extent == MR_JSON_MALFORMED || !check_what_follows (self, &scanner))
    return take_malformed (self, &scanner, yield);
  /* It must fare the same whether or not it was all in the window at first. */
  if (may_run && cut_run (self, most, yield))
    return TRUE;
  if (!search_held (self, &scanner, MR_JSON_START, yield))
    return take_malformed (self, &scanner, yield);
  self->last_document = self->window.line == line ? ON_ONE_LINE : ON_SEVERAL_LINES;
  return TRUE;
}

/* Files that were joined bring their byte order marks. Gives the first byte of the next document. */
static int
find_document (MrJsonWindow *window)
{
  static const char mark[] = "\uFEFF";
  int first;

  while ((first = mr_json_window_peek (window, TRUE)) == (guint8) *mark) {
    while (mr_json_window_text (window).size < strlen (mark) && mr_json_window_read (window))
      ;
    if (strncmp (window->at, mark, strlen (mark)) != 0)
      break;
    mr_json_window_skip (window, window->at + strlen (mark), 0);
  }
  return first;
}

/* The whole */

gboolean
mr_json_stream_step (MrJsonStream *self, guint32 most, MrJsonYield *yield, gboolean *ended, GError **error)
{
  int first = self->depth ? mr_json_window_peek (&self->window, TRUE) : find_document (&self->window);

  mr_arena_reset (self->scratch);
  g_array_set_size (self->probes, 0);
  self->finder.rows = NULL;
  self->finder.count = 0;
  self->starved = FALSE;
  *yield = (MrJsonYield){ 0 };
  *ended = first < 0 && self->depth == 0;
  if (self->depth == 0)
    self->document_line = self->window.line;

  gboolean good =
      *ended || (self->depth ? step_inside (self, most, yield) : step_on_top (self, first, most, yield));
  if (yield->count)
    self->document_line = 0;
  if (!*ended && self->depth == 0 && self->document_line && self->n_barren++ == 0)
    self->first_barren = self->document_line;
  /* A read that failed has cut the text short, and is then the cause of whatever else. */
  if (self->window.failure && (!good || *ended || (yield->count && !yield->spans && !yield->rows))) {
    g_propagate_error (error, g_error_copy (self->window.failure));
    return FALSE;
  }
  if (!good)
    g_propagate_error (error, g_steal_pointer (&self->failure));
  return good && mr_cancel_check (self->cancel, error);
}

gboolean
mr_json_stream_is_drained (MrJsonStream *self)
{
  return self->starved || mr_json_window_peek (&self->window, FALSE) < 0;
}

enum { MARK_LEVEL, MARK_INDEX, MARK_LAST_DOCUMENT };

/* Tells the innermost level from any other, and is 0 for none. */
static guint64
name_level (const MrJsonStream *self)
{
  return self->depth ? self->levels[self->depth - 1].offset + 1 : 0;
}

gboolean
mr_json_stream_mark (const MrJsonStream *self, MrFrameMark *mark)
{
  const MrJsonCursor *cursor = self->depth ? &self->levels[self->depth - 1].cursor : NULL;

  *mark = (MrFrameMark){ self->window.offset, self->window.line,
                         .state = { [MARK_LEVEL] = name_level (self),
                                    [MARK_INDEX] = cursor ? cursor->index : 0,
                                    [MARK_LAST_DOCUMENT] = self->last_document } };
  return !self->finder.trail && (!cursor || (!cursor->is_object && self->loop->n_outer == 0));
}

gboolean
mr_json_stream_jump (MrJsonStream *self, const MrFrameMark *mark)
{
  if (mark->state[MARK_LEVEL] != name_level (self))
    return FALSE;
  if (self->depth)
    self->levels[self->depth - 1].cursor.index = (gint64) mark->state[MARK_INDEX];
  self->last_document = mark->state[MARK_LAST_DOCUMENT];
  self->finder.trail = NULL;
  self->document_line = 0;
  mr_json_window_jump (&self->window, mark->offset, mark->number);
  return TRUE;
}

MrJsonWindow *
mr_json_stream_window (MrJsonStream *self)
{
  return &self->window;
}

char *
mr_json_stream_remark (const MrJsonStream *self, gboolean *is_mistake)
{
  if (self->last_document == NO_DOCUMENT)
    return g_strdup ("it is empty");
  if (self->finder.trail)
    return mr_json_trail_explain (self->trail, self->loop->path, is_mistake);
  if (self->n_barren == 0 || self->loop->path->n_steps == 0)
    return NULL;
  return g_strdup_printf ("the loop matches nothing in %" G_GUINT64_FORMAT
                          " of its documents, first on line %" G_GUINT64_FORMAT,
                          self->n_barren, self->first_barren);
}

MrJsonStream *
mr_json_stream_open (const char *path, const MrJsonOptions *options, const MrJsonLoop *loop,
                     const MrCancel *cancel, GError **error)
{
  MrInput *input = mr_input_open_in (options->fence, path, options->compression, cancel, error);

  if (!input)
    return NULL;

  MrJsonStream *self = g_new (MrJsonStream, 1);
  *self =
      (MrJsonStream){ path,
                      options,
                      loop,
                      cancel,
                      .small = MIN (options->longest,
                                    loop->n_outer && !mr_json_can_look_ahead (path) ? SMALL_IN_PIPE : SMALL),
                      .scratch = mr_arena_new (),
                      .trail = mr_json_trail_new (),
                      .levels = g_new0 (MrJsonLevel, MR_JSON_MOST_DEPTH),
                      .probes = g_array_new (FALSE, FALSE, sizeof (MrJsonProbe)) };
  self->finder = (MrJsonFinder){ loop, self->scratch, self->trail, mr_json_probes_look_ahead, .data = self };
  if (mr_json_window_init (&self->window, input, options->encoding, error))
    return self;
  mr_json_stream_close (self);
  return NULL;
}

void
mr_json_stream_close (MrJsonStream *self)
{
  for (const MrJsonLevel *level = self->levels; level < self->levels + MR_JSON_MOST_DEPTH && level->arena;
       level++) {
    mr_arena_free (level->arena);
    g_array_unref (level->probes);
  }
  g_clear_pointer (&self->scout, mr_json_stream_close);
  g_clear_pointer (&self->closed, g_hash_table_unref);
  g_clear_pointer (&self->kept, mr_arena_free);
  g_clear_error (&self->failure);
  mr_json_window_clear (&self->window);
  mr_json_trail_free (self->trail);
  mr_arena_free (self->scratch);
  g_array_unref (self->probes);
  g_free (self->levels);
  g_free (self);
}
