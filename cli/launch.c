#include "cli/launch.h"

#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "engine/io/share.h"

#include <signal.h>

enum { SHELL_SIGNAL_BASE = 128 };

static void
add_setting (MrLaunch *launch, const char *name, const char *value)
{
  g_ptr_array_add (launch->settings, g_strdup (name));
  g_ptr_array_add (launch->settings, g_strdup (value));
}

static gboolean
take_setting (const char *name, const char *value, gpointer data, GError **error)
{
  MrLaunch *launch = data;
  const MrOption *option = mr_options_find (mr_job_option_table (launch->model), name);

  add_setting (launch, name, value);
  return option->func (name, value, option->data, error);
}

MrLaunch *
mr_launch_new (MrJob *model, MrOptions *options)
{
  const MrOptions *table = mr_job_option_table (model);
  MrLaunch *launch = g_new (MrLaunch, 1);

  *launch = (MrLaunch){ model, .settings = g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < mr_options_count (table); i++) {
    MrOption option = *mr_options_at (table, i);

    option.func = take_setting;
    option.data = launch;
    mr_options_add_choice (options, option, mr_options_choices (table, i));
  }
  return launch;
}

void
mr_launch_free (MrLaunch *launch)
{
  mr_job_free (launch->model);
  g_ptr_array_unref (launch->settings);
  g_free (launch->index_file);
  g_free (launch);
}

static gboolean
take_index_file (const char *name, const char *value, gpointer data, GError **error)
{
  MrLaunch *launch = data;

  g_free (launch->index_file);
  launch->index_file = g_strdup (value);
  return TRUE;
}

static gboolean
take_n_partitions (const char *name, const char *value, gpointer data, GError **error)
{
  return mr_share_parse_count (value, data, error);
}

void
mr_launch_add_terminal_options (MrLaunch *launch, MrOptions *options)
{
  mr_options_add_heading (options, "In place of running");
  mr_options_add (options, (MrOption){ "write-index", 0, "FILE",
                                       "Frames the input once, and writes an index for --index.",
                                       take_index_file, launch });
  mr_options_add (options, (MrOption){ "partitions", 0, "N", "How many partitions that index is for.",
                                       take_n_partitions, &launch->n_partitions });
  mr_options_add_heading (options, "The terminal");
  mr_options_add (options, (MrOption){ "quiet", 'q', NULL,
                                       "No progress bar and no summary. Warnings and errors remain.",
                                       mr_option_flag, &launch->quiet });
}

void
mr_launch_configure (const MrLaunch *launch, MrJob *job)
{
  for (guint i = 0; i < launch->settings->len; i += 2)
    mr_job_set_option (job, launch->settings->pdata[i], launch->settings->pdata[i + 1]);
}

/* A job file's paths start from its own folder, and there is no knowing where this one will be saved. */
static void
make_paths_absolute (MrNode *node, const MrParam *table)
{
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];
    const MrParam *param = mr_params_find (table, attribute->name, FALSE);

    if (param && param->kind == MR_PARAM_PATH && strcmp (attribute->value, "-") != 0
        && !g_path_is_absolute (attribute->value)) {
      g_autofree char *folder = g_get_current_dir (),
                      *path = g_build_filename (folder, attribute->value, NULL);
      mr_node_set (node, attribute->name, path);
    }
  }
  for (guint i = 0; i < node->children->len; i++) {
    MrNode *child = node->children->pdata[i];
    make_paths_absolute (child, table ? mr_params_find (table, child->name, TRUE)->table
                                      : mr_component_find (child->name)->params);
  }
}

static int
print_job (MrJob *job)
{
  MrRun *run = mr_job_bound (job);
  g_autoptr (GError) error = NULL;

  if (!run)
    return MR_EXIT_USAGE;
  if (!mr_run_probe (run, &error))
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);
  make_paths_absolute (mr_job_bound_node (job), NULL);

  g_autofree char *xml = mr_job_write (mr_job_bound_node (job));
  fputs (xml, stdout);
  return MR_EXIT_DONE;
}

/* The name is easily given in the place of the data's or the job's. */
static gboolean
holds_something_else (const char *path)
{
  g_autoptr (MrInput) input = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                  ? mr_input_open (path, MR_COMPRESSION_NONE, NULL, NULL)
                                  : NULL;
  char start[sizeof MR_INDEX_START] = "";

  return input && mr_input_read (input, start, sizeof start - 1, NULL) != 0
         && strcmp (start, MR_INDEX_START) != 0;
}

/* What its partitions would refuse is refused now, before they are queued. */
static int
write_index (const MrLaunch *launch, MrJob *job)
{
  g_autoptr (GError) error = NULL;
  const void *index = NULL;
  size_t size = 0;

  if (!launch->index_file || !launch->n_partitions)
    return mr_complain (
        MR_EXIT_USAGE,
        "--write-index FILE and --partitions N go together. To run one partition, give --partition K/N");
  if (holds_something_else (launch->index_file))
    return mr_complain (MR_EXIT_USAGE, "%s: is no index, and writing one there would destroy it",
                        launch->index_file);
  mr_job_options (job)->partition = 1;
  mr_job_options (job)->n_partitions = launch->n_partitions;

  int code = mr_job_make_index (job, launch->n_partitions, &index, &size);
  if (code || mr_write_whole_file (launch->index_file, (MrText){ index, size }, &error))
    return code;
  return mr_complain (MR_EXIT_FAILED, "%s", error->message);
}

typedef struct {
  gboolean talks, watch;
  int fatal; /* the signal that is to end the process, or 0 */
} Ending;

static void
complain (const char *message)
{
  mr_complain (0, "%s", message);
}

static int
say_last_words (const MrRun *run, int exit_code, double seconds, gpointer data)
{
  Ending *ending = data;
  MrEnd end = mr_run_end (run);

  ending->fatal = end == MR_END_CLOSED ? SIGPIPE : end == MR_END_STOPPED ? mr_signals_received () : 0;
  if (end == MR_END_STOPPED)
    mr_complain (0, "stopped by SIG%s; the unfinished subjob has changed no file",
                 sigabbrev_np (ending->fatal));
  if (ending->watch && !ending->fatal)
    printf ("%.0f milliseconds\n", seconds * 1000);
  if (ending->talks && end != MR_END_CLOSED)
    mr_summary_print (run, exit_code, seconds);
  return ending->fatal ? SHELL_SIGNAL_BASE + ending->fatal : exit_code;
}

int
mr_launch_run (MrLaunch *launch, MrJobOpener open, const char *path)
{
  /* The job gets its memory, since fresh pages are most of what a small one costs. */
  g_clear_pointer (&launch->model, mr_job_free);

  MrJob *job = open (path);
  MrRunOptions *options = mr_job_options (job);
  MrProgressBar bar;

  mr_launch_configure (launch, job);
  if (mr_job_error (job))
    complain (mr_job_error (job));

  Ending ending = { !launch->quiet && options->log_level >= MR_LOG_INFO, launch->watch, 0 };
  mr_job_watch (job, (MrJobWatcher){ complain, say_last_words, &ending });
  gboolean indexes = launch->index_file || launch->n_partitions, runs = !indexes && !launch->print_job;
  if (ending.talks && runs)
    mr_progress_bar_attach (&bar, options);
  if (runs)
    options->cancel = mr_signals_catch ();

  int exit_code = runs ? mr_job_run (job) : indexes ? write_index (launch, job) : print_job (job);
  /* Steps remove their temporary files as the job is freed. */
  mr_job_free (job);
  if (ending.fatal)
    mr_signals_die (ending.fatal);
  return exit_code;
}

int
mr_launch_conversion (const MrSyntax *syntax, MrJobOpener open, const MrArguments *arguments)
{
  g_autoptr (MrOptions) options = mr_options_new ();
  g_autoptr (MrLaunch) launch = mr_launch_new (open ("-"), options);
  int exit_code;

  add_setting (launch, "output", "-");
  mr_launch_add_terminal_options (launch, options);
  mr_options_add (options,
                  (MrOption){ "print-job", 0, NULL,
                              "Prints the job instead of running it, with what was worked out filled in.",
                              mr_option_flag, &launch->print_job });

  char **operands = mr_arguments_parse (syntax, options, arguments, &exit_code);
  g_clear_pointer (&options, mr_options_free);
  return operands ? mr_launch_run (launch, open, operands[0]) : exit_code;
}
