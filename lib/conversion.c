#include "lib/conversion.h"

#include "engine/io/compression.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "lib/step-options.h"

#include <unistd.h>

#define READER "file-input-ebcdic"
#define WRITER "file-output-ebcdic"
#define RECORD_MARK "{record}"

enum { READ, WRITE }; /* the places of the first steps */

typedef struct {
  MrJob *job;
  char *first;
  GPtrArray *more; /* further files of data */
  const char *output, *rejects, *format;
  GPtrArray *write; /* PARAM=VALUE */
  /* While the job is being shaped. */
  MrNode *copy;
  gboolean runs;
} Conversion;

/* The values of --to, which are also the extensions of files. The first is the default. */
enum { JSONL, JSON, CSV, TSV, PARQUET };
static const char *const format_names[] = { "jsonl", "json", "csv", "tsv", "parquet", NULL };

static const struct {
  const char *component, *param, *value;
} formats[] = {
  [JSONL] = { "file-output-json", "format", "lines" },
  [JSON] = { "file-output-json", "format", "array" },
  [CSV] = { "file-output-delimited", NULL, NULL },
  [TSV] = { "file-output-delimited", "separator", "\\t" },
  [PARQUET] = { "file-output-parquet", NULL, NULL },
};

/* Names that promise something else than any of those. */
static const char *const foreign_extensions[] = {
  "xlsx", "xls", "xml", "gz", "zst", "bz2", "xz", "zip", NULL
};

/* As the reader's `file` has them: a line for each. */
static char *
list_inputs (const Conversion *self)
{
  const MrRunSettings *settings = mr_job_settings (self->job);
  g_autofree char *first = mr_run_settings_resolve (settings, self->first);
  GString *list = g_string_new (first);

  for (guint i = 0; i < self->more->len; i++) {
    g_autofree char *path = mr_run_settings_resolve (settings, self->more->pdata[i]);

    g_string_append_printf (list, "\n%s", path);
  }
  return g_string_free (list, FALSE);
}

/* Gives the reader its files, unless an output would replace one. */
static gboolean
set_input (const Conversion *self, GError **error)
{
  const MrRunSettings *settings = mr_job_settings (self->job);
  const char *const outputs[] = { self->output, self->rejects, settings->report };
  g_autofree char *data = list_inputs (self);
  g_auto (GStrv) inputs = mr_input_expand (data, NULL);

  mr_node_set_literal (self->copy->children->pdata[READ], "file", data);
  for (gsize k = 0; k < G_N_ELEMENTS (outputs); k++) {
    g_autofree char *output = mr_run_settings_resolve (settings, outputs[k]);

    for (gsize i = 0; output && inputs && inputs[i]; i++)
      if (mr_path_is_same_file (inputs[i], output) && g_file_test (output, G_FILE_TEST_IS_REGULAR))
        return mr_fail (error, MR_ERROR_INVALID, "%s is the input, and writing there would destroy it",
                        outputs[k]);
  }
  return TRUE;
}

static gboolean
goes_to_terminal (const Conversion *self, const char *path)
{
  return self->runs && strcmp (path, "-") == 0 && isatty (STDOUT_FILENO);
}

static int
find_format (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strcasecmp (format_names[i], name) == 0)
      return (int) i;
  return -1;
}

/* A step that writes the rows `from` to `path`. `format` is a value of --to, or NULL to go by the path. */
static gboolean
add_writer (const Conversion *self, const char *id, const char *from, const char *path, const char *format,
            GError **error)
{
  const gboolean is_compressed = mr_compression_of_name (path) != MR_COMPRESSION_NONE;
  g_autofree char *plain =
      g_strndup (path, is_compressed ? (gsize) (strrchr (path, '.') - path) : strlen (path));
  g_autofree char *extension = g_ascii_strdown (strrchr (plain, '.') ? strrchr (plain, '.') + 1 : "", -1);
  int index = format ? find_format (format) : MAX (find_format (extension), 0);

  if (index < 0)
    return mr_fail (error, MR_ERROR_INVALID, "--to: \"%s\" is not one of: csv, tsv, jsonl, json, parquet",
                    format);
  if (!format && g_strv_contains (foreign_extensions, extension))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s: a .%s file cannot be written; name it .csv, .tsv, .jsonl, .json or .parquet", path,
                    extension);
  if (index == PARQUET && is_compressed)
    return mr_fail (error, MR_ERROR_INVALID, "%s: Parquet is compressed within; name it .parquet", path);
  if (index == PARQUET && goes_to_terminal (self, path))
    return mr_fail (error, MR_ERROR_INVALID, "Parquet is not for a terminal; give -o FILE, or a pipe");

  MrNode *step = mr_node_add (self->copy, formats[index].component);
  mr_node_set (step, "id", id);
  mr_node_set (step, "from", from);
  mr_node_set_literal (step, "file", path);
  if (formats[index].param)
    mr_node_set (step, formats[index].param, formats[index].value);
  return TRUE;
}

/* The reader says what its record types are once it is bound, so a copy of the job is bound first. */
static gboolean
add_writer_per_record (const Conversion *self, GError **error)
{
  mr_node_set (self->copy->children->pdata[READ], "output-per-record", "true");

  g_autoptr (MrRun) trial = mr_job_bind (mr_node_copy (self->copy), mr_job_options (self->job));
  const GArray *outputs = mr_run_step (trial, 0)->outputs;
  /* If it has problems it has no outputs, and the real job will have the same problems. */
  for (guint i = 0; i < outputs->len; i++) {
    const char *record = g_array_index (outputs, MrTally, i).name;
    g_autofree char *id =
        g_strcanon (g_strconcat ("write_", record, NULL), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
    g_autofree char *from = g_strconcat ("read.", record, NULL),
                    *name = g_strdelimit (g_strdup (record), "/", '_');
    g_autoptr (GString) path = g_string_new (self->output);

    g_string_replace (path, RECORD_MARK, name, 0);
    if (strcmp (record, "reject") != 0 && !add_writer (self, id, from, path->str, self->format, error))
      return FALSE;
  }
  return TRUE;
}

/* Gives each PARAM=VALUE to all the steps after the reader. */
static void
set_on_writers (const Conversion *self)
{
  for (guint i = 0; i < self->write->len; i++) {
    g_auto (GStrv) parts = g_strsplit (self->write->pdata[i], "=", 2);

    for (guint k = WRITE; k < self->copy->children->len; k++)
      mr_node_set_literal (self->copy->children->pdata[k], parts[0], parts[1]);
  }
}

static gboolean
add_rejects_writer (const Conversion *self, GError **error)
{
  return !self->rejects || add_writer (self, "rejects", "read.reject", self->rejects, NULL, error);
}

static gboolean
add_row_writers (const Conversion *self, GError **error)
{
  if (!self->output)
    return (!self->format && !self->write->len)
           || mr_fail (error, MR_ERROR_INVALID, "the options `to` and `write` need an `output`");
  if (!(strstr (self->output, RECORD_MARK)
            ? add_writer_per_record (self, error)
            : add_writer (self, "write", "read", self->output, self->format, error)))
    return FALSE;
  set_on_writers (self);
  return TRUE;
}

static gboolean
shape_decoder (gpointer data, MrNode *copy, gboolean runs, GError **error)
{
  Conversion *self = data;

  self->copy = copy;
  self->runs = runs;
  return set_input (self, error) && add_row_writers (self, error) && add_rejects_writer (self, error);
}

static gboolean
shape_encoder (gpointer data, MrNode *copy, gboolean runs, GError **error)
{
  Conversion *self = data;
  MrNode *write = copy->children->pdata[WRITE];
  const char *max_rejects = mr_node_get (copy->children->pdata[READ], "max-rejects");

  self->copy = copy;
  self->runs = runs;
  if (goes_to_terminal (self, self->output))
    return mr_fail (error, MR_ERROR_INVALID, "records are not for a terminal; give -o FILE, or a pipe");
  mr_node_set_literal (write, "file", self->output);
  if (max_rejects)
    mr_node_set (write, "max-rejects", max_rejects);
  if (self->rejects)
    mr_node_set (write, "reject-at-source", "true");
  return set_input (self, error) && add_rejects_writer (self, error);
}

static void
conversion_free (gpointer data)
{
  Conversion *self = data;

  g_ptr_array_unref (self->write);
  g_ptr_array_unref (self->more);
  g_free (self->first);
  g_free (self);
}

static Conversion *
conversion_new (const char *name, const char *reader, const char *data)
{
  Conversion *self = g_new (Conversion, 1);
  MrNode *root = mr_node_new ("job"), *read = mr_node_add (root, reader);

  *self = (Conversion){ mr_job_new (root), g_strdup (data), g_ptr_array_new (), .write = g_ptr_array_new () };
  mr_node_set (root, "name", name);
  mr_node_set (root, "format", "1");
  mr_node_set (read, "id", "read");
  mr_node_set (read, "file", "-");
  if (!data)
    mr_job_fail (self->job, MR_EXIT_USAGE, "no data was given");
  return self;
}

static MrNode *
reader_of (const Conversion *self)
{
  return mr_job_node (self->job)->children->pdata[READ];
}

static void
add_output_options (Conversion *self, MrOptions *options)
{
  mr_options_add (options,
                  (MrOption){ "output", 'o', "FILE", "The file to write; by default standard output.",
                              mr_option_text, &self->output });
  mr_options_add (
      options,
      (MrOption){
          "rejects", 0, "FILE",
          "Writes bad records here, with their reasons, and goes on. Without it the first one fails the run.",
          mr_option_text, &self->rejects });
  mr_step_options_add (options, mr_step_params_table,
                       MR_CHOICES ("id", "from", "as", "die-on-error", "reject-at-source"), reader_of (self));
  mr_run_settings_add_run_options (mr_job_settings (self->job), options);
}

void
mr_decode_options_add (MrOptions *options, MrNode *step)
{
  mr_options_add_heading (options, "Reading");
  mr_layout_options_add (options, step);
  mr_step_options_add (options, mr_component_find (READER)->params, MR_CHOICES ("file", "output-per-record"),
                       step);
  mr_options_add_heading (options, "Record types");
  mr_record_options_add (options, step);
  mr_reader_options_add (options, step);
}

static gboolean
add_data (const char *name, const char *value, gpointer more, GError **error)
{
  g_ptr_array_add (more, (char *) value);
  return TRUE;
}

MrJob *
mr_job_open_decoder (const char *data)
{
  Conversion *self = conversion_new ("decode", READER, data);
  MrOptions *options = mr_job_option_table (self->job);

  mr_job_add_shaper (self->job, (MrJobShaper){ shape_decoder, self, conversion_free });
  mr_decode_options_add (options, reader_of (self));
  mr_options_add (options, (MrOption){ "data", 0, "FILE", NULL, add_data, self->more });
  mr_options_add_heading (options, "Writing");
  mr_options_add_choice (options,
                         (MrOption){ "to", 0, "FORMAT",
                                     "csv, tsv, jsonl, json or parquet. By default it follows the name "
                                     "given to -o, and is otherwise jsonl.",
                                     mr_option_text, &self->format },
                         format_names);
  mr_options_add (
      options,
      (MrOption){ "write", 0, "PARAM=VALUE",
                  "A parameter of the step that writes that format, such as compression=none for Parquet.",
                  mr_option_pair, self->write });
  add_output_options (self, options);
  return self->job;
}

MrJob *
mr_job_open_encoder (const char *data)
{
  Conversion *self = conversion_new ("encode", "file-input-json", data);
  MrOptions *options = mr_job_option_table (self->job);
  MrNode *write = mr_node_add (mr_job_node (self->job), WRITER);

  self->output = "-";
  mr_job_add_shaper (self->job, (MrJobShaper){ shape_encoder, self, conversion_free });
  mr_node_set (write, "id", "write");
  mr_node_set (write, "from", "read");
  mr_options_add_heading (options, "Records");
  mr_layout_options_add (options, write);
  mr_step_options_add (options, mr_component_find (WRITER)->params, MR_CHOICES ("file"), write);
  mr_options_add_heading (options, "Record types");
  mr_record_options_add (options, write);
  mr_options_add_heading (options, "Writing");
  add_output_options (self, options);
  return self->job;
}
