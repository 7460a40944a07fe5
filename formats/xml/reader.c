#include "formats/xml/reader.h"

#include "engine/data/error.h"
#include "engine/data/utf8.h"
#include "formats/xml/framer.h"
#include "formats/xml/scan.h"
#include "formats/xml/sequencer.h"
#include "formats/xml/survey.h"

#include <stdatomic.h>

enum { DEPTHS = MR_XML_DEEPEST + 1, USUAL_CHUNK = 192 << 10, FIRST_ROW_SIZE = 32 };

/* What the ordering asks of the framing, which runs ahead of it. */
typedef enum {
  WANTS_CHUNKS,
  WANTS_BATCHES, /* without a chunk, for rows that have waited */
  WANTS_NOTHING,
} Wish;

typedef struct {
  guint64 in_file, in_all;
  MrXmlSurvey survey; /* of the current file, while it has no match */
  char *complaint;    /* about the first file without one */
} Tally;

struct MrXmlReader {
  const MrXmlOptions *options;
  const MrXmlPlan *plan;
  const MrCancel *cancel;
  MrXmlPickers *pickers;
  _Atomic Wish wish;
  _Atomic gsize row_size; /* the bytes of file for each row, lately */

  /* For the framing. */
  GStrv paths;
  guint n_opened;
  MrXmlFeed *feed; /* NULL between files */
  MrXmlFramer *framer;
  guint64 bytes_before;
  GError *input_failure;

  /* For the ordering. */
  MrXmlSequencer *sequencer;
  guint64 *counts[2];
  Tally *tallies;
  MrArena *arena; /* for the surveys */
  guint64 left;   /* of the limit */
  char *external_dtd;
  GStrvBuilder *warnings;
  gboolean skipping; /* the rest of a file that is malformed */
  gboolean ended;
  GError *failure; /* the framing may take it once nothing more is wanted */
};

struct MrXmlBatch {
  MrArena *arena;
  guint32 most;
  const char *file, *encoding;
  MrXmlChunk chunk; /* it has no text if there is none */
  gboolean is_last;
  const GError *input_failure;

  MrXmlPicker *picker; /* from parsing until picking */
  const MrXmlTree *tree;
  MrXmlPicked picked;
  MrXmlSurvey *surveys;
  const char *external_dtd, *failure;
  gboolean is_malformed;
};

/* Framing */

static gboolean
open_next_file (MrXmlReader *self, GError **error)
{
  const MrXmlOptions *options = self->options;

  self->feed = mr_xml_feed_open (options->fence, self->paths[self->n_opened++], options->compression,
                                 options->encoding, self->cancel, error);
  self->framer = self->feed ? mr_xml_framer_new (self->feed, self->plan, options->ignore_dtd) : NULL;
  return self->feed != NULL;
}

static void
close_file (MrXmlReader *self)
{
  self->bytes_before += self->feed ? mr_input_position (mr_xml_feed_input (self->feed)) : 0;
  g_clear_pointer (&self->framer, mr_xml_framer_free);
  g_clear_pointer (&self->feed, mr_xml_feed_close);
}

static void
frame (MrXmlReader *self, MrXmlBatch *batch)
{
  if (self->feed || open_next_file (self, &self->input_failure)) {
    const char *path = self->paths[self->n_opened - 1];
    /* With a margin, since rows that do not fit have to wait. */
    gsize size = MIN (self->row_size * batch->most * 3 / 4, USUAL_CHUNK);

    batch->file = mr_input_show (path);
    batch->encoding = mr_xml_feed_encoding (self->feed);
    batch->chunk = mr_xml_framer_next (self->framer, size, batch->arena);
    if (batch->chunk.cuts.unfinished)
      return;
    if (mr_xml_feed_failure (self->feed))
      self->input_failure = g_error_copy (mr_xml_feed_failure (self->feed));
    close_file (self);
  }
  batch->input_failure = self->input_failure;
  batch->is_last = self->input_failure || !self->paths[self->n_opened];
}

MrXmlBatch *
mr_xml_reader_next (MrXmlReader *self, guint32 most, MrArena *arena, GError **error)
{
  Wish wish = self->wish;

  if (wish == WANTS_NOTHING) {
    if (self->failure)
      g_propagate_error (error, g_error_copy (self->failure));
    return NULL;
  }

  MrXmlBatch *batch = mr_arena_array (arena, MrXmlBatch, 1);
  *batch = (MrXmlBatch){ .arena = arena, .most = most };
  if (wish == WANTS_CHUNKS && !self->input_failure && (self->feed || self->paths[self->n_opened]))
    frame (self, batch);
  return batch;
}

void
mr_xml_reader_progress (const MrXmlReader *self, guint64 *done, guint64 *total)
{
  const MrInput *input = self->feed ? mr_xml_feed_input (self->feed) : NULL;

  *done = self->bytes_before + (input ? mr_input_position (input) : 0);
  *total = self->paths[1] ? 0 : input ? mr_input_size (input) : *done;
}

/* Parsing */

static const char *
describe_error (const MrXmlBatch *batch)
{
  const MrXmlTree *tree = batch->tree;
  const char *more = "";

  if (tree->bad_bytes)
    return mr_arena_printf (batch->arena,
                            "%s: line %" G_GUINT64_FORMAT
                            ": the text is not %s. Set `encoding` to what it is, such "
                            "as windows-1252",
                            batch->file, mr_xml_chunk_line (&batch->chunk, tree->error_at), batch->encoding);
  if (tree->blames_open) {
    guint32 place = mr_xml_place (tree, tree->open);

    more = mr_arena_printf (batch->arena, ", which starts on line %" G_GUINT64_FORMAT,
                            place < batch->chunk.start ? batch->chunk.lines[tree->nodes[tree->open].depth]
                                                       : mr_xml_chunk_line (&batch->chunk, place));
  }
  return mr_arena_printf (batch->arena, "%s: line %" G_GUINT64_FORMAT ": %s%s", batch->file,
                          mr_xml_chunk_line (&batch->chunk, tree->error_at), tree->error, more);
}

static void
locate_rows (MrXmlBatch *batch)
{
  const MrXmlKernels *kernels = MR_KERNELS (mr_xml_kernels);
  const MrXmlChunk *chunk = &batch->chunk;
  guint32 counted = chunk->start;
  guint64 line = chunk->line;

  for (guint32 i = 0; i < batch->picked.count; i++) {
    MrXmlRow *row = &batch->picked.rows[i];
    guint32 place = MAX (row->place, counted);

    line += kernels->count_line_ends ((MrText){ chunk->text.data + counted, place - counted });
    counted = place;
    row->file = batch->file;
    row->line = line;
    row->offset = chunk->offset + place - chunk->start;
  }
}

static int
compare_by_output (gconstpointer first, gconstpointer second, gpointer unused)
{
  const MrXmlRow *a = first, *b = second;

  return a->root != b->root ? (a->root < b->root ? -1 : 1) : a->output - b->output;
}

static void
survey_unmatched (const MrXmlPlan *plan, MrXmlBatch *batch)
{
  gboolean *matched = mr_arena_array0 (batch->arena, gboolean, plan->n_outputs);

  for (guint32 i = 0; i < batch->picked.count; i++)
    matched[batch->picked.rows[i].output] = TRUE;
  batch->surveys = mr_arena_array0 (batch->arena, MrXmlSurvey, plan->n_outputs);
  for (guint i = 0; i < plan->n_outputs; i++)
    if (!matched[i])
      batch->surveys[i] = mr_xml_survey (&plan->outputs[i], batch->tree, batch->arena);
}

static void
pick (MrXmlReader *self, MrXmlBatch *batch, MrXmlCounts counts)
{
  MrXmlPicked *picked = &batch->picked;

  *picked = mr_xml_pick (batch->picker, counts, self->cancel, batch->arena);
  if (batch->tree->error || picked->failure)
    batch->failure = batch->tree->error
                         ? describe_error (batch)
                         : mr_arena_printf (batch->arena, "%s: %s", batch->file, picked->failure);
  batch->is_malformed = batch->tree->error != NULL;
  batch->external_dtd = batch->tree->external_dtd;
  locate_rows (batch);
  survey_unmatched (self->plan, batch);
  /* GLib's sort is stable. */
  if (self->plan->options.order == MR_XML_BY_OUTPUT)
    g_qsort_with_data (picked->rows, (int) picked->count, sizeof *picked->rows, compare_by_output, NULL);
  mr_xml_pickers_give_back (self->pickers, g_steal_pointer (&batch->picker));
}

static void
replace_bad_bytes (MrXmlChunk *chunk, MrArena *arena)
{
  const char *text = chunk->text.data;
  g_autofree char *before = g_utf8_make_valid (text, chunk->start);
  g_autofree char *stretch = g_utf8_make_valid (text + chunk->start, chunk->end - chunk->start);
  g_autofree char *after = g_utf8_make_valid (text + chunk->end, (gssize) (chunk->text.size - chunk->end));

  chunk->text = mr_text_of (mr_arena_printf (arena, "%s%s%s", before, stretch, after));
  chunk->start = strlen (before);
  chunk->end = chunk->start + strlen (stretch);
}

void
mr_xml_reader_parse (MrXmlReader *self, MrXmlBatch *batch)
{
  if (!batch->chunk.text.data)
    return;
  if (self->options->replaces && !mr_is_utf8 (batch->chunk.text))
    replace_bad_bytes (&batch->chunk, batch->arena);
  batch->picker = mr_xml_pickers_take (self->pickers);
  batch->tree = mr_xml_picker_parse (batch->picker, batch->chunk.text, batch->chunk.cuts, batch->arena);
  /* Positions need the counts of the chunk before. */
  if (self->plan->n_counters == 0)
    pick (self, batch, (MrXmlCounts){ 0 });
}

/* Ordering */

static void
pick_with_counts (MrXmlReader *self, MrXmlBatch *batch)
{
  guint64 *before = self->counts[0], *after = self->counts[1];

  pick (self, batch, (MrXmlCounts){ self->plan->n_counters, before, after });
  self->counts[0] = after;
  self->counts[1] = before;
}

static void
end_file (MrXmlReader *self, const char *file)
{
  g_autoptr (GString) complaints = g_string_new (NULL);
  gboolean any_match = FALSE, any_record = FALSE;

  for (guint i = 0; i < self->plan->n_outputs; i++) {
    Tally *tally = &self->tallies[i];
    g_autofree char *complaint =
        tally->in_file ? NULL : mr_xml_survey_describe (&tally->survey, &self->plan->outputs[i]);

    any_match |= tally->in_file > 0;
    any_record |= mr_xml_survey_saw_records (&tally->survey, &self->plan->outputs[i]);
    if (complaint)
      g_string_append_printf (complaints, "%s%s", complaints->len ? "; " : "", complaint);
    *tally = (Tally){ .in_all = tally->in_all + tally->in_file,
                      .complaint = tally->complaint ? tally->complaint : g_steal_pointer (&complaint) };
  }
  mr_arena_reset (self->arena);
  if (!any_match && any_record && self->options->if_no_match == MR_XML_NO_MATCH_FAILS)
    mr_fail (&self->failure, MR_ERROR_DATA, "%s: %s. If that is as it should be, set if-no-match=\"empty\"",
             file, complaints->str);
}

static void
skip (MrXmlReader *self, const MrXmlBatch *batch)
{
  if (!self->skipping) {
    g_strv_builder_add (self->warnings, mr_arena_printf (batch->arena, "skipped a file: %s", batch->failure));
    mr_xml_sequencer_discard (self->sequencer);
    for (guint i = 0; i < self->plan->n_outputs; i++)
      self->tallies[i] =
          (Tally){ .in_all = self->tallies[i].in_all, .complaint = self->tallies[i].complaint };
  }
  self->skipping = batch->chunk.cuts.unfinished > 0;
}

/* A fault in the file is kept for when the rows before it are out. */
static gboolean
admit (MrXmlReader *self, MrXmlBatch *batch, GError **error)
{
  const MrXmlPicked *picked = &batch->picked;

  for (guint32 i = 0; i < picked->count; i++)
    picked->rows[i].number = ++self->tallies[picked->rows[i].output].in_file;
  for (guint i = 0; i < self->plan->n_outputs; i++)
    if (self->tallies[i].in_file == 0)
      mr_xml_survey_add (&self->tallies[i].survey, &batch->surveys[i], self->arena);
  if (batch->external_dtd && !self->external_dtd)
    self->external_dtd = g_strdup (batch->external_dtd);
  self->row_size = picked->count ? (batch->chunk.end - batch->chunk.start) / picked->count + 1
                                 : MIN (2 * self->row_size, USUAL_CHUNK);
  if (batch->failure && !batch->input_failure)
    mr_fail (&self->failure, MR_ERROR_DATA, "%s", batch->failure);
  else if (!batch->chunk.cuts.unfinished && !batch->input_failure)
    end_file (self, batch->file);
  return mr_xml_sequencer_add (self->sequencer, picked, error);
}

const MrXmlRow *
mr_xml_reader_order (MrXmlReader *self, MrXmlBatch *batch, guint32 *count)
{
  GError *error = NULL;

  *count = 0;
  if (self->wish == WANTS_NOTHING)
    return NULL;
  mr_xml_sequencer_begin (self->sequencer, MIN (batch->most, self->left), batch->arena);
  if (batch->picker)
    pick_with_counts (self, batch);
  if (batch->chunk.text.data && (self->skipping || (batch->is_malformed && self->options->skips_malformed)))
    skip (self, batch);
  else if (batch->chunk.text.data && !self->failure)
    admit (self, batch, &error);
  if (batch->input_failure && !self->failure)
    self->failure = g_error_copy (batch->input_failure);
  self->ended |= batch->is_last || self->failure;

  const MrXmlRow *rows = error ? NULL : mr_xml_sequencer_end (self->sequencer, count, &error);
  self->left -= *count;
  /* What is wrong beyond the limit does not matter. */
  if (error || self->left == 0) {
    g_clear_error (&self->failure);
    self->failure = error;
    self->wish = WANTS_NOTHING;
  } else {
    self->wish = mr_xml_sequencer_has_more (self->sequencer) ? WANTS_BATCHES
                 : self->ended                               ? WANTS_NOTHING
                                                             : WANTS_CHUNKS;
  }
  return rows;
}

GStrv
mr_xml_reader_warnings (MrXmlReader *self)
{
  /* How far the reading went beyond the limit is chance. */
  for (guint i = 0; i < self->plan->n_outputs && self->left; i++)
    if (self->tallies[i].in_all == 0 && self->tallies[i].complaint)
      g_strv_builder_add (self->warnings, self->tallies[i].complaint);
  if (self->external_dtd)
    g_strv_builder_add (self->warnings,
                        mr_arena_printf (self->arena,
                                         "the external DTD %s was not read, so its defaults do not apply",
                                         self->external_dtd));
  return g_strv_builder_end (self->warnings);
}

/* Opening */

MrXmlReader *
mr_xml_reader_open (const MrXmlOptions *options, const MrXmlPlan *plan, MrWorkspace *workspace,
                    const MrCancel *cancel, GError **error)
{
  MrXmlReader *self = g_new (MrXmlReader, 1);

  *self = (MrXmlReader){ .options = options,
                         .plan = plan,
                         .cancel = cancel,
                         .pickers = mr_xml_pickers_new (plan),
                         .wish = options->limit == 0 ? WANTS_NOTHING : WANTS_CHUNKS,
                         .row_size = FIRST_ROW_SIZE,
                         .paths = mr_input_expand (options->file, error),
                         .sequencer = mr_xml_sequencer_new (plan, options->skips_malformed, workspace),
                         .warnings = g_strv_builder_new (),
                         .tallies = g_new0 (Tally, plan->n_outputs),
                         .arena = mr_arena_new (),
                         .left = options->limit < 0 ? G_MAXUINT64 : (guint64) options->limit };
  for (guint i = 0; i < G_N_ELEMENTS (self->counts); i++)
    self->counts[i] = g_new0 (guint64, (gsize) DEPTHS * plan->n_counters);
  if (self->paths && open_next_file (self, error))
    return self;
  mr_xml_reader_close (self);
  return NULL;
}

void
mr_xml_reader_close (MrXmlReader *self)
{
  close_file (self);
  for (guint i = 0; i < self->plan->n_outputs; i++)
    g_free (self->tallies[i].complaint);
  for (guint i = 0; i < G_N_ELEMENTS (self->counts); i++)
    g_free (self->counts[i]);
  mr_xml_sequencer_free (self->sequencer);
  mr_xml_pickers_free (self->pickers);
  mr_arena_free (self->arena);
  g_clear_error (&self->input_failure);
  g_clear_error (&self->failure);
  g_strv_builder_unref (self->warnings);
  g_strfreev (self->paths);
  g_free (self->tallies);
  g_free (self->external_dtd);
  g_free (self);
}
