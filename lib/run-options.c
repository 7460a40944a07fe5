#include "lib/run-options.h"

#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "engine/io/share.h"
#include "engine/run/paths.h"

enum { MOST_THREADS = 1024, MOST_BATCH_ROWS = 1 << 16, LARGEST_INDEX = 256 << 20 };

MrRunSettings *
mr_run_settings_new (void)
{
  MrRunSettings *settings = g_new0 (MrRunSettings, 1);

  settings->run.log_level = MR_LOG_INFO;
  settings->contexts = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  settings->context_params = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  settings->overrides = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  settings->path_maps = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  return settings;
}

void
mr_run_settings_free (MrRunSettings *settings)
{
  g_ptr_array_unref (settings->contexts);
  g_ptr_array_unref (settings->context_params);
  g_ptr_array_unref (settings->overrides);
  g_ptr_array_unref (settings->path_maps);
  g_clear_pointer (&settings->run.index, g_bytes_unref);
  g_free (settings->origin);
  g_free (settings);
}

char *
mr_run_settings_resolve (const MrRunSettings *settings, const char *path)
{
  return path ? mr_path_resolve (path, settings->origin, NULL) : NULL;
}

static gboolean
take_pair (const char *name, const char *value, gpointer data, GError **error)
{
  MrRunSettings *settings = data;
  GPtrArray *pairs = g_str_equal (name, "variable")        ? settings->contexts
                     : g_str_equal (name, "context_param") ? settings->context_params
                     : g_str_equal (name, "set")           ? settings->overrides
                                                           : settings->path_maps;
  gboolean ok = mr_option_pair (name, value, pairs, error);

  /* A list may move as it grows. */
  settings->run.contexts = (const char *const *) settings->contexts->pdata;
  settings->run.context_params = (const char *const *) settings->context_params->pdata;
  settings->run.overrides = (const char *const *) settings->overrides->pdata;
  settings->run.path_maps = (const char *const *) settings->path_maps->pdata;
  return ok;
}

void
mr_run_settings_add_job_options (MrRunSettings *settings, MrOptions *options)
{
  mr_options_add_heading (options, "The job");
  mr_options_add (
      options, (MrOption){ "variable", 'c', "NAME=VALUE", "Sets a context variable.", take_pair, settings });
  mr_options_add (options,
                  (MrOption){ "context_param", 0, "NAME=VALUE",
                              "The same. For a Talend job, \\n, \\t and the like in the value are escapes.",
                              take_pair, settings });
  mr_options_add (options,
                  (MrOption){ "context", 0, "NAME", "Takes the context variables' defaults from a named set.",
                              mr_option_text, &settings->run.context_set });
  mr_options_add (options, (MrOption){ "set", 0, "STEP.PARAM=VALUE", "Overrides a parameter of a step.",
                                       take_pair, settings });
  mr_options_add (options,
                  (MrOption){ "map-path", 0, "FROM=TO",
                              "Rewrites the start of every path. The longest match wins, and \\ matches /.",
                              take_pair, settings });
}

static gboolean
take_count (const char *value, guint most, guint *count, GError **error)
{
  guint64 number = 0;
  gboolean ok = g_ascii_string_to_unsigned (value, 10, 1, most, &number, NULL);

  *count = number;
  return ok || mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not a whole number from 1 to %u", value, most);
}

static gboolean
take_threads (const char *name, const char *value, gpointer data, GError **error)
{
  return take_count (value, MOST_THREADS, data, error);
}

static gboolean
take_batch_rows (const char *name, const char *value, gpointer data, GError **error)
{
  return take_count (value, MOST_BATCH_ROWS, data, error);
}

static gboolean
take_size (const char *name, const char *value, gpointer data, GError **error)
{
  return mr_read_size (value, data, error);
}

static gboolean
take_log_level (const char *name, const char *value, gpointer data, GError **error)
{
  return mr_choose (mr_log_level_names, value, data, error);
}

static gboolean
take_folder (const char *name, const char *value, gpointer data, GError **error)
{
  MrRunSettings *settings = data;
  g_autofree char *folder = mr_path_absolute (value);

  g_free (settings->origin);
  settings->run.origin = settings->origin = g_build_filename (folder, "job", NULL);
  return TRUE;
}

void
mr_run_settings_take_index (MrRunSettings *settings, GBytes *index)
{
  g_clear_pointer (&settings->run.index, g_bytes_unref);
  settings->run.index = index;
  settings->index_file = NULL;
}

gboolean
mr_run_settings_load_index (MrRunSettings *settings, GError **error)
{
  g_autofree char *path = mr_run_settings_resolve (settings, settings->index_file);

  if (!path)
    return TRUE;
  if (!settings->run.n_partitions)
    return mr_fail (error, MR_ERROR_INVALID, "an index is for partitions; give --partition K/N too");

  GString *bytes = mr_input_slurp (path, LARGEST_INDEX, error);
  if (bytes)
    mr_run_settings_take_index (settings, g_string_free_to_bytes (bytes));
  return bytes != NULL;
}

static gboolean
take_partition (const char *name, const char *value, gpointer data, GError **error)
{
  MrRunOptions *run = data;

  return mr_share_parse (value, &run->partition, &run->n_partitions, error);
}

void
mr_run_settings_add_partition_options (MrRunSettings *settings, MrOptions *options)
{
  mr_options_add_heading (options, "Partitions");
  mr_options_add (options, (MrOption){ "partition", 0, "K/N",
                                       "Reads only the Kth of N shares of the input. K counts from 1, and "
                                       "stands for {partition} in the name of an output.",
                                       take_partition, &settings->run });
  mr_options_add (options,
                  (MrOption){ "index", 0, "FILE",
                              "What --write-index has made, by which a partition goes straight to its share.",
                              mr_option_text, &settings->index_file });
}

void
mr_run_settings_add_run_options (MrRunSettings *settings, MrOptions *options)
{
  MrRunOptions *run = &settings->run;

  mr_options_add_heading (options, "The run");
  mr_options_add (options, (MrOption){ "threads", 0, "N", "The most threads; by default one for each core.",
                                       take_threads, &run->threads });
  mr_options_add (options, (MrOption){ "memory", 0, "SIZE",
                                       "Memory for rows, such as 64M; by default a quarter of what there is.",
                                       take_size, &run->memory });
  mr_options_add (options, (MrOption){ "batch-rows", 0, "N",
                                       "The most rows in a batch. It changes the speed, never the result.",
                                       take_batch_rows, &run->batch_rows });
  mr_options_add (options,
                  (MrOption){ "report", 0, "FILE", "Writes each step's counts as JSON, also after a failure.",
                              mr_option_text, &settings->report });
  mr_options_add_choice (options,
                         (MrOption){ "log-level", 0, "LEVEL",
                                     "error, warning, info (the default, with the summary) or debug.",
                                     take_log_level, &run->log_level },
                         mr_log_level_names);
  /* A command has its working folder for this, which a library must not change. */
  mr_options_add (options, (MrOption){ "folder", 0, "FOLDER", NULL, take_folder, settings });
  mr_run_settings_add_partition_options (settings, options);
}

static gboolean
take_log4j_level (const char *name, const char *value, gpointer data, GError **error)
{
  static const MrLogLevel levels[] = { MR_LOG_ERROR, MR_LOG_ERROR, MR_LOG_ERROR, MR_LOG_WARNING,
                                       MR_LOG_INFO,  MR_LOG_DEBUG, MR_LOG_DEBUG };
  int choice = 0;

  if (!mr_choose (MR_CHOICES ("off", "fatal", "error", "warn", "info", "debug", "trace"), value, &choice,
                  error))
    return FALSE;
  *(MrLogLevel *) data = levels[choice];
  return TRUE;
}

void
mr_run_settings_add_talend_options (MrRunSettings *settings, MrOptions *options)
{
  /* They serve Studio and the Administration Center, and a variable's type is declared in its job. */
  static const char *const unused[] = { "stat_port",    "trace_port",           "client_host",
                                        "context_type", "parent_part_launcher", "resuming_logs_dir_path" };
  MrRunOptions *run = &settings->run;

  mr_options_add_heading (options, "As for the launcher of a Talend job");
  mr_options_add (options, (MrOption){ "log4jLevel", 0, "LEVEL", "--log-level, by log4j's names.",
                                       take_log4j_level, &run->log_level });
  mr_options_add (
      options,
      (MrOption){ "pid", 0, "ID",
                  "What catchers and code call this execution; by default six random letters and digits.",
                  mr_option_text, &run->pid });
  mr_options_add (options,
                  (MrOption){ "father_pid", 0, "ID", "The id of the execution that started this one.",
                              mr_option_text, &run->father_pid });
  mr_options_add (options, (MrOption){ "root_pid", 0, "ID", "The id of the outermost execution.",
                                       mr_option_text, &run->root_pid });
  mr_options_add (options, (MrOption){ "father_node", 0, "STEP", "The step that started this execution.",
                                       mr_option_text, &run->father_node });
  for (gsize i = 0; i < G_N_ELEMENTS (unused); i++)
    mr_options_add (options, (MrOption){ unused[i], 0, "VALUE", NULL, mr_option_text, &settings->unused });
}
