/* Reads mainframe files. The framer cuts one file after another; records are then sorted by type and decoded
 * in parallel, with an ordered stage between only if something looks beyond one record. */
#include "components/mainframe/file-input-ebcdic.h"

#include "components/mainframe/findings.h"
#include "components/mainframe/framing-params.h"
#include "components/mainframe/reader-params.h"
#include "engine/run/balance.h"
#include "engine/run/split.h"
#include "engine/run/trace.h"
#include "engine/run/transaction.h"
#include "formats/cobol/decode/files.h"
#include "formats/cobol/decode/guide.h"
#include "formats/cobol/decode/visit.h"

typedef struct {
  char *file;
  int compression;
  char *length_field;
  MrLayoutParams layout;
  MrFraming framing;
  MrReaderParams reader;

  MrBoundReader bound;
  MrFraming implied; /* the framing, with what the layout says of it */
  const MrItem *length_item;
  const MrFindings *findings;
} InputParams;

typedef struct {
  MrRecordGuide *guide;
  MrReaderState *reader;
  GString *measuring;
  MrRecordFiles *files; /* NULL if the step does without */
} InputState;

static gboolean
bind_length_field (InputParams *params, GError **error)
{
  const MrRules *rules = params->bound.rules;
  const MrItem *item = mr_layout_find (mr_rules_layout (rules), mr_rules_records (rules)->pdata[0],
                                       params->length_field, error);

  if (!item)
    return FALSE;
  if (item->type != MR_TYPE_LONG || mr_table_of (item) || mr_walker_moves (mr_rules_walker (rules), item))
    return mr_fail (error, MR_ERROR_INVALID, "length-field: %s is no whole number at a fixed place",
                    item->name);
  if (params->framing.format != MR_UNSET && params->framing.format != MR_FORMAT_CONTENT)
    return mr_fail (error, MR_ERROR_INVALID, "length-field goes with record-format content");
  params->length_item = item;
  params->implied.format = MR_FORMAT_CONTENT;
  params->implied.length_adjustment = 0;
  return TRUE;
}

static gboolean
bind_framing (InputParams *params, GError **error)
{
  MrFraming *framing = &params->implied;

  *framing = params->framing;
  if (params->length_field && !bind_length_field (params, error))
    return FALSE;
  if (params->layout.xc2j)
    mr_framing_params_follow_xc2j (framing, mr_rules_layout (params->bound.rules));
  return mr_framing_check (framing, error);
}

static void
sort_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const InputParams *params = mr_step_params (step);

  mr_reader_sort (params->bound.reader, *mr_task_slot (task));
}

static void
follow_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const InputParams *params = mr_step_params (step);
  const InputState *state = mr_step_state (step);

  mr_reader_follow (params->bound.reader, state->reader, *mr_task_slot (task));
}

static guint32
count_children (const MrReading *reading)
{
  guint32 count = 0;

  for (guint32 record = 0; reading->parents && record < reading->pass->count; record++)
    count += reading->parents[record] != 0;
  return count;
}

static void
decode_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const InputParams *params = mr_step_params (step);
  MrReading *reading = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  guint count = params->bound.n_outputs;
  const gboolean **needed = mr_arena_array (arena, const gboolean *, count);
  MrStreamRows *rows = mr_arena_array (arena, MrStreamRows, count);

  for (guint port = 0; port < count; port++)
    needed[port] = mr_step_needed (step, port);
  mr_task_filter (task, mr_reader_decode (params->bound.reader, reading, needed, rows));
  mr_task_absorb (task, count_children (reading));
  mr_findings_report (params->findings, task, reading, batch->rows);
  for (guint port = 0; port < count; port++)
    mr_task_emit (task, port, mr_stream_batch (&rows[port], batch, arena));
}

static gboolean
input_bind (MrStep *step, GError **error)
{
  InputParams *params = mr_step_params (step);

  if (!mr_reader_params_bind (step, &params->reader, &params->layout, MAX (params->framing.record_prefix, 0),
                              &params->bound, error)
      || !bind_framing (params, error))
    return FALSE;

  g_autofree char *options = mr_layout_params_as_options (&params->layout);
  params->findings = mr_findings_new (step, params->bound.rules, options);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, sort_stage);
  if (mr_reader_is_ordered (params->bound.reader))
    mr_step_add_stage (step, MR_STAGE_ORDERED, follow_stage);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, decode_stage);
  return TRUE;
}

static const char *
input_why_whole (const MrStep *step)
{
  return mr_reader_why_whole (((const InputParams *) mr_step_params (step))->bound.reader);
}

static MrRecordGuide *
guide_new (const InputParams *params)
{
  const MrBoundReader *bound = &params->bound;

  return mr_guide_new (bound->rules, bound->families, bound->reader, params->length_item,
                       params->framing.length_adjustment);
}

const MrLayoutParams *
mr_file_input_ebcdic_layout (MrStep *step)
{
  return &((const InputParams *) mr_step_params (step))->layout;
}

const char *
mr_file_input_ebcdic_file (MrStep *step, MrCompression *compression)
{
  const InputParams *params = mr_step_params (step);

  *compression = params->compression;
  return params->file;
}

MrRecordSource
mr_file_input_ebcdic_source (MrStep *step, const char *path)
{
  const InputParams *params = mr_step_params (step);

  return (MrRecordSource){ path,
                           params->compression,
                           &params->implied,
                           params->bound.rules,
                           params->bound.reader,
                           mr_step_own (step, guide_new (params), (GDestroyNotify) mr_guide_free) };
}

static void
describe_items (const GPtrArray *items, GString *text)
{
  for (guint i = 0; i < items->len; i++) {
    const MrItem *item = items->pdata[i];

    g_string_append_printf (text, "(%s %u %u %u %d", item->name, item->offset, item->size, item->most_entries,
                            item->coding);
    describe_items (item->children, text);
    g_string_append_c (text, ')');
  }
}

static void
describe_elements (const GPtrArray *elements, GString *text)
{
  for (guint i = 0; i < elements->len; i++) {
    const GPtrArray *attributes = (*(const MrNode *const *) elements->pdata[i])->attributes;

    for (guint k = 0; k < attributes->len; k++) {
      const MrAttribute *attribute = attributes->pdata[k];

      g_string_append_printf (text, " %s=%s", attribute->name, attribute->value);
    }
  }
}

/* What a record's own length depends on: the layouts, and what chooses among them. */
static GString *
describe_measuring (const InputParams *params, const MrRecordGuide *guide)
{
  const MrRecordParams *records = &params->reader.records;
  GString *text = g_string_new (params->length_field);

  g_string_append_printf (text, " %" G_GINT64_FORMAT " %s %s %d", params->framing.length_adjustment,
                          guide->code_page->name, records->type_field ? records->type_field : "",
                          records->tables);
  describe_items (mr_rules_records (params->bound.rules), text);
  describe_elements (records->records, text);
  describe_elements (records->skips, text);
  describe_elements (records->counts, text);
  describe_elements (params->reader.outputs, text);
  return text;
}

static gboolean
input_open (MrStep *step, GError **error)
{
  const InputParams *params = mr_step_params (step);
  const MrBoundReader *bound = &params->bound;
  InputState *state = mr_step_state (step);

  state->guide = guide_new (params);
  state->reader = mr_reader_state_new (bound->reader);
  state->measuring = mr_step_share (step) ? describe_measuring (params, state->guide) : g_string_new (NULL);
  if (mr_input_is_missing (params->file) && mr_step_is_redone (step))
    return TRUE;

  MrRecordFilesOptions options = { .pattern = params->file,
                                   .fence = mr_step_fence (step),
                                   .compression = params->compression,
                                   .share = mr_step_share (step),
                                   .cancel = mr_step_cancel (step),
                                   .framing = &params->implied,
                                   .guide = state->guide,
                                   .rules = bound->rules,
                                   .families = bound->families,
                                   .reader = bound->reader,
                                   .measuring = state->measuring->str };
  state->files = mr_record_files_open (&options, error);
  if (state->files && mr_record_files_framing (state->files))
    mr_framing_params_worked_out (step, &params->implied, mr_record_files_framing (state->files));
  return state->files != NULL;
}

static gboolean
input_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  MrRecordFiles *files = ((InputState *) mr_step_state (step))->files;
  MrReading *reading = NULL;
  guint64 done, total;

  if (files && !mr_record_files_next (files, most, mr_task_arena (task), origin, &reading, error))
    return FALSE;
  if (!reading)
    return TRUE;
  *mr_task_slot (task) = reading;
  mr_record_files_progress (files, &done, &total);
  mr_step_progress (step, done, total);
  return TRUE;
}

static void
input_close (MrStep *step)
{
  InputState *state = mr_step_state (step);

  g_clear_pointer (&state->files, mr_record_files_close);
  g_string_free (state->measuring, TRUE);
  mr_guide_free (state->guide);
  mr_reader_state_free (state->reader);
}

typedef struct {
  MrRecordPlace *place;
  MrArena *arena;
} Locator;

static const char *
path_of (const MrItem *item, MrArena *arena)
{
  return item->parent ? mr_arena_printf (arena, "%s.%s", path_of (item->parent, arena), item->name)
                      : item->name;
}

static void
locate_item (const MrVisited *visited, gpointer data)
{
  const Locator *locator = data;

  mr_place_add_field (locator->place, path_of (visited->item, locator->arena), visited->offset,
                      visited->item->size, locator->arena);
}

static void
input_locate (MrStep *step, MrTask *task, guint32 record, MrRecordPlace *place)
{
  const InputParams *params = mr_step_params (step);
  const MrItem *item = mr_rules_records (params->bound.rules)->pdata[0];

  place->encoding = item->code_page->name;
  mr_reading_visit (*mr_task_slot (task), record, MR_BRANCHES_CHOSEN, locate_item,
                    &(Locator){ place, mr_task_arena (task) });
}

static const MrParam input_params[] = {
  { .name = "file",
    MR_PATH (InputParams, file),
    .required = TRUE,
    .doc = "The file, a pattern with * or ? for several, or - for standard input." },
  { .name = "compression",
    MR_CHOICE (InputParams, compression, mr_compression_names),
    .fallback = "auto",
    .doc = "How the file is compressed." },
  { MR_INCLUDE (InputParams, layout, mr_layout_params), .early = TRUE },
  { MR_INCLUDE (InputParams, framing, mr_framing_params), .early = TRUE },
  { .name = "length-field",
    MR_TEXT (InputParams, length_field),
    .early = TRUE,
    .doc =
        "The item that holds each record's length, where nothing else frames them. See length-adjustment." },
  { MR_INCLUDE (InputParams, reader, mr_reader_params), .early = TRUE },
  { .name = NULL },
};

const MrComponent mr_file_input_ebcdic = {
  .name = "file-input-ebcdic",
  .summary = "Read mainframe records, as a COBOL copybook describes them.",
  .family = "mainframe",
  .params_size = sizeof (InputParams),
  .params = input_params,
  .state_size = sizeof (InputState),
  .bind = input_bind,
  .open = input_open,
  .frame = input_frame,
  .close = input_close,
  .why_whole = input_why_whole,
  .locate = input_locate,
};
