/* Writes rows as a Parquet file. Batches are taken apart in parallel, and join their row group in order. */
#include "components/files/file-names.h"
#include "engine/run/component.h"
#include "engine/run/split.h"
#include "formats/parquet/writer.h"

enum { COMPRESSION_ZSTD, COMPRESSION_NONE };
enum { PORTABLE_DIGITS = 38 };

typedef struct {
  char *file;
  int compression;
  gint64 level, group_rows, group_mebibytes, most_digits;
} ParquetParams;

typedef struct {
  MrParquetSchema *schema;
  MrParquetWriter *writer;
} ParquetState;

/* A batch's rows, which wait for their turn. */
typedef struct {
  MrParquetWriter *writer;
  MrParquetRows *rows;
} Parcel;

static MrParquetSchema *
schema_new (const MrStep *step, GError **error)
{
  const ParquetParams *params = mr_step_params (step);

  return mr_parquet_schema_new (mr_step_input (step), (gint32) params->most_digits, error);
}

/* Braces mean what they do for the writers of text, so that none is silently taken as it stands. */
static char *
find_path (const MrStep *step, GError **error)
{
  const ParquetParams *params = mr_step_params (step);
  g_autofree char *file = mr_step_name_part (step, params->file ? params->file : "");
  g_autoptr (MrFileNames) names = mr_file_names_new (file, mr_step_input (step), FALSE, NULL, error);

  if (!names)
    return NULL;
  if (mr_file_names_have_columns (names)) {
    mr_fail (error, MR_ERROR_INVALID,
             "file: Parquet is written to one file, so its name can hold no {column}");
    return NULL;
  }

  g_auto (GStrv) stem = mr_file_names_stem (names, NULL, 0);
  return g_strdup (*stem);
}

static gboolean
parquet_bind (MrStep *step, GError **error)
{
  g_autoptr (MrParquetSchema) schema = schema_new (step, error);
  g_autofree char *path = schema ? find_path (step, error) : NULL;

  mr_step_ask_for_workspace (step);
  return path != NULL;
}

static gboolean
parquet_open (MrStep *step, GError **error)
{
  const ParquetParams *params = mr_step_params (step);
  ParquetState *state = mr_step_state (step);
  g_autofree char *path = find_path (step, error);
  MrOutput *output = path ? mr_step_open_output (step, path, error) : NULL;
  MrParquetOptions options = { .level = params->compression == COMPRESSION_ZSTD ? (int) params->level : 0,
                               .group_rows = params->group_rows,
                               .group_bytes = (guint64) MAX (params->group_mebibytes, 0) << 20 };

  if (!output || !(state->schema = schema_new (step, error)))
    return FALSE;
  state->writer = mr_parquet_writer_new (state->schema, options, output, mr_step_workspace (step));
  return TRUE;
}

static gboolean
add_rows (void *data, guint32 first, guint32 end, GError **error)
{
  const Parcel *parcel = data;

  return mr_parquet_writer_add (parcel->writer, parcel->rows, end, error);
}

static void
parquet_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ParquetState *state = mr_step_state (step);
  Parcel *parcel = mr_arena_array (mr_task_arena (task), Parcel, 1);

  *parcel = (Parcel){ state->writer,
                      mr_parquet_shred (state->schema, batch, mr_task_arena (task), mr_task_faults (task)) };
  mr_task_hand_over (task, parcel->rows->rows, add_rows, parcel);
}

/* Says what the user did not choose, or may not expect a reader to refuse. */
static void
note_decimal (MrStep *step, const MrParquetNode *leaf)
{
  const char *name = mr_parquet_node_name (leaf);

  if (leaf->is_spelled_decimal)
    mr_step_note (step, "%s needs %d digits, and is written as text", name, leaf->precision);
  else if (leaf->type == MR_TYPE_DECIMAL && leaf->precision > PORTABLE_DIGITS)
    mr_step_note (step,
                  "%s is decimal(%d,%d), which Spark and Snowflake refuse and DuckDB rounds; "
                  "most-digits=\"%d\" makes it text",
                  name, leaf->precision, leaf->scale, PORTABLE_DIGITS);
  else if (leaf->measured)
    mr_step_note (step,
                  "%s is decimal(%d,%d) by its values; give it a scale to keep the type from run to run",
                  name, leaf->precision, leaf->scale);
}

static gboolean
parquet_finish (MrStep *step, GError **error)
{
  const ParquetState *state = mr_step_state (step);

  if (!mr_parquet_writer_finish (state->writer, error))
    return FALSE;
  for (guint i = 0; i < state->schema->leaves->len; i++)
    note_decimal (step, state->schema->leaves->pdata[i]);
  return TRUE;
}

static void
parquet_close (MrStep *step)
{
  ParquetState *state = mr_step_state (step);

  g_clear_pointer (&state->writer, mr_parquet_writer_free);
  g_clear_pointer (&state->schema, mr_parquet_schema_free);
}

static const MrParam parquet_params[] = {
  { .name = "file",
    MR_PATH (ParquetParams, file),
    .required = TRUE,
    .doc = "The file to write, or - for standard output." },
  { .name = "compression",
    MR_CHOICE (ParquetParams, compression, MR_CHOICES ("zstd", "none")),
    .fallback = "zstd",
    .main = TRUE,
    .doc = "How the pages are compressed." },
  { .name = "compression-level",
    MR_INTEGER (ParquetParams, level, 1, 19),
    .fallback = "1",
    .doc = "That of zstd. A higher one makes a smaller file, more slowly." },
  { .name = "row-group-rows",
    MR_INTEGER (ParquetParams, group_rows, 1, G_MAXINT32),
    .fallback = "1048576",
    .doc = "The most rows in a row group." },
  { .name = "row-group-mib",
    MR_INTEGER (ParquetParams, group_mebibytes, 1, 4096),
    .doc = "The size before encoding at which a row group ends, in MiB. By default 32, and up to 128 for "
           "over 1,024 columns." },
  { .name = "most-digits",
    MR_INTEGER (ParquetParams, most_digits, PORTABLE_DIGITS, 2 * (gint64) MR_DECIMAL_LIMIT),
    .fallback = "76",
    .early = TRUE,
    .doc = "A decimal column that needs more digits is written as text. Arrow and BigQuery take 76; Spark, "
           "Snowflake and DuckDB 38." },
  { .name = NULL },
};

const MrComponent mr_file_output_parquet = {
  .name = "file-output-parquet",
  .summary = "Write rows as a Parquet file.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (ParquetParams),
  .params = parquet_params,
  .state_size = sizeof (ParquetState),
  .bind = parquet_bind,
  .open = parquet_open,
  .push = parquet_push,
  .finish = parquet_finish,
  .close = parquet_close,
  .why_whole = mr_splits_freely,
};
