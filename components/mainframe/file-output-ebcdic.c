/* Writes mainframe files. Rows are encoded and framed in parallel; an ordered stage follows only to fill
 * blocks, or to see that a header and a trailer stand where they must. */
#include "components/mainframe/column-params.h"
#include "components/mainframe/framing-params.h"
#include "engine/io/compression.h"
#include "engine/run/split.h"
#include "formats/cobol/decode/measure.h"
#include "formats/cobol/encode/encoder.h"
#include "formats/cobol/framing/frame-writer.h"

/* A short row may give a long record, so batches are bounded by what they become. */
enum { MOST_BATCH_BYTES = 4 << 20 };

typedef struct {
  char *file;
  int is_plain;
  char *type_column;
  gboolean keep_fillers, by_position;
  GPtrArray *fields; /* of MrFieldElement */
  MrLayoutParams layout;
  MrFraming framing;
  MrRecordParams records;

  MrEncoder *encoder;
  MrFraming implied; /* the framing, with what the layout says of it */
  const MrCodePage *code_page;
  guint32 shortest, longest;
  gint64 most_size;       /* of a record with its padding */
  const MrItem *required; /* at an end of the file, or NULL */
} OutputParams;

typedef struct {
  MrOutput *output;
  MrFrameWriter *writer;
  gboolean started, closed; /* there has been a record; there has been one that only the last may be */
  char *not_last;           /* why the record so far last cannot stay that */
} OutputState;

/* Binding */

static gboolean
bind_rules (MrStep *step, const MrLayout *layout, MrEncoderOptions *options, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  MrRules *rules =
      mr_record_params_bind (step, &params->records, layout, MAX (params->framing.record_prefix, 0), error);

  if (!(options->rules = rules))
    return FALSE;
  /* Unlike a reader, a writer can tell the types by their keys alone. */
  options->no_rules = layout->records->len > 1 && mr_rules_count (rules) == 0;
  if (!options->no_rules && !mr_rules_finish (rules, error))
    return FALSE;
  options->families = mr_record_params_families (step, &params->records, rules, TRUE, NULL, error);
  return options->families != NULL;
}

static gboolean
bind_fields (MrStep *step, const MrLayout *layout, MrShapeOptions *shape, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  GArray *changes = mr_step_own (step, mr_field_changes_new (), (GDestroyNotify) g_array_unref);

  *shape = (MrShapeOptions){ .names = params->records.names,
                             .keep_fillers = params->keep_fillers,
                             .changes = changes };
  if (!mr_field_changes_add (step, changes, params->fields, layout, NULL, shape->names, error))
    return FALSE;
  for (guint i = 0; i < changes->len; i++) {
    const MrItem *item = g_array_index (changes, MrFieldChange, i).item;

    if (item->renames)
      return mr_fail (error, MR_ERROR_INVALID,
                      "%s is a level 66, and is written through the items that it renames", item->name);
  }
  return TRUE;
}

static MrFrameWriter *
frame_writer_new (const OutputParams *params, GError **error)
{
  return mr_frame_writer_new (&params->implied, params->code_page, params->shortest, params->longest, error);
}

static gboolean
bind_framing (OutputParams *params, const MrLayout *layout, MrEncoderOptions *options, GError **error)
{
  const GPtrArray *records = options->no_rules ? layout->records : mr_rules_records (options->rules);

  params->implied = params->framing;
  if (params->layout.xc2j)
    mr_framing_params_follow_xc2j (&params->implied, layout);
  params->code_page = ((const MrItem *) records->pdata[0])->code_page;
  params->shortest = G_MAXUINT32;
  for (guint i = 0; i < records->len; i++) {
    params->shortest = MIN (params->shortest, ((const MrItem *) records->pdata[i])->size);
    params->longest = MAX (params->longest, ((const MrItem *) records->pdata[i])->size);
  }
  if (!options->no_rules) {
    MrMeasurer *measurer = mr_measurer_new (options->rules, NULL, 0);

    params->shortest = mr_measurer_shortest (measurer);
    params->required = mr_rules_required (options->rules);
    mr_measurer_free (measurer);
  }

  MrFraming settled = mr_framing_settle (&params->implied, params->longest, params->code_page->ebcdic);
  options->variable = settled.format != MR_FORMAT_FIXED;
  params->most_size =
      MAX (params->longest + settled.record_prefix + settled.record_suffix, settled.record_length);

  g_autoptr (MrFrameWriter) trial = frame_writer_new (params, error);
  return trial != NULL;
}

/* The step before this one may ask for the columns before this one is bound. */
static const MrSchema *
output_wants (MrStep *step, GError **error)
{
  OutputParams *params = mr_step_params (step);
  MrEncoderOptions options = { .type_column = params->type_column, .by_position = params->by_position };

  if (params->encoder)
    return mr_encoder_wanted (params->encoder);
  if (params->by_position && params->type_column) {
    mr_fail (error, MR_ERROR_INVALID, "by-position and type-column do not go together");
    return NULL;
  }
  params->layout.for_writing = TRUE;

  const MrLayout *layout = mr_layout_params_bind (step, &params->layout, NULL, NULL, error);
  if (!layout || !bind_rules (step, layout, &options, error)
      || !bind_fields (step, layout, &options.shape, error) || !bind_framing (params, layout, &options, error)
      || !(params->encoder = mr_encoder_new (&options, error)))
    return NULL;
  return mr_encoder_wanted (mr_step_own (step, params->encoder, (GDestroyNotify) mr_encoder_free));
}

/* Stages */

/* A row's records are written together or not at all. */
static MrRows
drop_unframed (const OutputState *state, const MrEncoded *encoded, const MrText *bodies, MrTask *task)
{
  MrArena *arena = mr_task_arena (task);
  MrFaults faults = { 0 };

  mr_frame_writer_check (state->writer, bodies, mr_rows_all (encoded->count), &faults, arena);
  if (faults.count == 0)
    return mr_rows_all (encoded->count);

  guint32 *kept = mr_arena_array (arena, guint32, encoded->count), count = 0;
  guint8 *bad = mr_arena_alloc0 (arena, encoded->rows[encoded->count - 1] + 1);
  for (guint32 i = 0; i < faults.count; i++) {
    faults.items[i].row = encoded->rows[faults.items[i].row];
    bad[faults.items[i].row] = TRUE;
    mr_faults_add (mr_task_faults (task), arena, faults.items[i]);
  }
  for (guint32 i = 0; i < encoded->count; i++)
    if (!bad[encoded->rows[i]])
      kept[count++] = i;
  return (MrRows){ kept, count };
}

/* A batch between the stages. */
typedef struct {
  MrEncoded encoded;
  const MrText *bodies; /* the records without their prefixes */
  MrRows good;          /* of the records */
} Work;

static void
encode_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const OutputParams *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  Work *work = *mr_task_slot (task) = mr_arena_array (arena, Work, 1);
  guint32 row = mr_rows_at (batch->rows, 0);
  gboolean is_first = mr_task_origin (task)->first + mr_lineage_record (batch->lineage, row) == 1;
  gint64 prefix = params->framing.record_prefix;

  work->encoded =
      mr_encoder_run (params->encoder, batch, is_first ? row : MR_NO_ROW, arena, mr_task_faults (task));
  work->bodies = work->encoded.records;
  if (prefix > 0) {
    MrText *bodies = mr_arena_array (arena, MrText, work->encoded.count);

    for (guint32 i = 0; i < work->encoded.count; i++)
      bodies[i] = (MrText){ work->bodies[i].data + prefix, work->bodies[i].size - prefix };
    work->bodies = bodies;
  }
  work->good = drop_unframed (mr_step_state (step), &work->encoded, work->bodies, task);
}

static void
place_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const OutputParams *params = mr_step_params (step);
  OutputState *state = mr_step_state (step);
  const Work *work = *mr_task_slot (task);
  const MrEncoded *encoded = &work->encoded;
  MrArena *arena = mr_task_arena (task);

  MR_EACH_ROW (record, work->good) {
    MrPosition position = state->started ? MR_POSITION_LAST : MR_POSITION_FIRST;
    const char *reason = NULL;

    if (state->closed)
      reason = "the record before this one can only be the file's last";
    else if (!state->started || encoded->at_end[record])
      reason = mr_encoder_misplaced (params->encoder, encoded, record, position, arena);
    if (reason) {
      mr_task_fail (
          task, encoded->rows[record], 0,
          mr_arena_printf (arena, "%s cannot stand here: %s", encoded->types[record]->name, reason));
      return;
    }
    state->closed = state->started && encoded->at_end[record];
    state->started = TRUE;
  }
  if (work->good.count) {
    guint32 last = mr_rows_at (work->good, work->good.count - 1);

    g_free (state->not_last);
    state->not_last =
        g_strdup (mr_encoder_misplaced (params->encoder, encoded, last, MR_POSITION_LAST, arena));
  }
}

static void
frame_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const OutputState *state = mr_step_state (step);
  const Work *work = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrLines lines =
      mr_frame_writer_frame (state->writer, work->bodies, work->good, mr_task_faults (task), arena);

  lines.rows.index = lines.rows.index
                         ? mr_rows_compose (work->encoded.rows, lines.rows.index, lines.rows.count, arena)
                         : work->encoded.rows;
  mr_task_write (task, state->output, lines);
}

static gboolean
output_bind (MrStep *step, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();

  if (!output_wants (step, error)
      || !mr_encoder_bind (params->encoder, mr_step_input (step), mr_env_settings (mr_step_env (step))->zone,
                           unused, error))
    return FALSE;
  if (unused->len) {
    g_ptr_array_add (unused, NULL);
    g_autofree char *names = g_strjoinv (", ", (char **) unused->pdata);
    mr_step_note (step, "the layout has no item for these columns, so they are not written: %s", names);
  }
  mr_step_limit_batches (step, MOST_BATCH_BYTES / params->most_size);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, encode_stage);
  if (params->required)
    mr_step_add_stage (step, MR_STAGE_ORDERED, place_stage);
  mr_step_add_stage (step,
                     mr_frame_writer_is_ordered (&params->implied) ? MR_STAGE_ORDERED : MR_STAGE_PARALLEL,
                     frame_stage);
  return TRUE;
}

/* Running */

static gboolean
put (const OutputState *state, MrText bytes, GError **error)
{
  return bytes.size == 0 || mr_output_write (state->output, bytes.data, bytes.size, error);
}

static gboolean
output_open (MrStep *step, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  OutputState *state = mr_step_state (step);

  state->writer = frame_writer_new (params, error);
  state->output = state->writer ? mr_step_open_output (step, params->file, error) : NULL;
  return state->output
         && (params->is_plain
             || mr_output_compress (state->output, mr_compression_of_name (params->file), error))
         && (!mr_step_writes_header (step) || put (state, mr_frame_writer_start (state->writer), error));
}

static gboolean
output_finish (MrStep *step, GError **error)
{
  const OutputParams *params = mr_step_params (step);
  const OutputState *state = mr_step_state (step);

  if (params->required && !state->started)
    return mr_fail (error, MR_ERROR_DATA, "there are no records, so %s is missing", params->required->name);
  if (state->not_last)
    return mr_fail (error, MR_ERROR_DATA, "the file cannot end with its last record: %s", state->not_last);
  return put (state, mr_frame_writer_finish (state->writer), error);
}

static void
output_close (MrStep *step)
{
  OutputState *state = mr_step_state (step);

  mr_frame_writer_free (state->writer);
  g_free (state->not_last);
}

static const char *
output_why_whole (const MrStep *step)
{
  return ((const OutputParams *) mr_step_params (step))->required
             ? "it checks which records are the file's first and last"
             : NULL;
}

static const MrParam output_params[] = {
  { .name = "file",
    MR_PATH (OutputParams, file),
    .required = TRUE,
    .doc = "The file to write, or - for standard output." },
  { .name = "compression",
    MR_CHOICE (OutputParams, is_plain, MR_CHOICES ("auto", "none")),
    .fallback = "auto",
    .doc = "With `auto`, a name that ends in .gz or .zst has it compressed so." },
  { MR_INCLUDE (OutputParams, layout, mr_layout_params), .early = TRUE },
  { MR_INCLUDE (OutputParams, framing, mr_framing_output_params), .early = TRUE },
  { MR_INCLUDE (OutputParams, records, mr_record_params), .early = TRUE },
  { .name = "type-column",
    MR_TEXT (OutputParams, type_column),
    .early = TRUE,
    .doc = "The column that names each row's type of record." },
  { .name = "by-position",
    MR_BOOLEAN (OutputParams, by_position),
    .fallback = "false",
    .early = TRUE,
    .doc = "Gives the columns to the items in order, whatever their names. The first picks among the types "
           "of an xc2j file, and a null is a bad row." },
  { .name = "keep-fillers",
    MR_BOOLEAN (OutputParams, keep_fillers),
    .fallback = "false",
    .early = TRUE,
    .doc = "Takes each FILLER from a column too, as a reader gives it." },
  { .name = "field",
    MR_ELEMENTS (OutputParams, fields, MrFieldElement,
                 MR_PARAMS ({ MR_INCLUDE (MrFieldElement, declared, mr_declared_params) })),
    .early = TRUE,
    .doc = "Takes an item as another type: a date with its pattern, a group's text, or any item's bytes." },
  { .name = NULL },
};

const MrComponent mr_file_output_ebcdic = {
  .name = "file-output-ebcdic",
  .summary = "Write mainframe records, as a COBOL copybook describes them.",
  .family = "mainframe",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .doc = "A column for each item, nested or flat, matched by name." }),
  .params_size = sizeof (OutputParams),
  .params = output_params,
  .state_size = sizeof (OutputState),
  .wants = output_wants,
  .bind = output_bind,
  .open = output_open,
  .finish = output_finish,
  .close = output_close,
  .why_whole = output_why_whole,
};
