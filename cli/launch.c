#include "cli/launch.h"

#include "cli/progress.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/terminal.h"

#include <signal.h>
#include <stdio.h>

enum { MOST_THREADS = 1024, MOST_BATCH_ROWS = 1 << 16, SHELL_SIGNAL_BASE = 128 };

MrLaunch *
mr_launch_new (void)
{
  MrLaunch *launch = g_new0 (MrLaunch, 1);

  launch->run.log_level = MR_LOG_INFO;
  launch->contexts = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  launch->context_params = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  launch->overrides = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  launch->path_maps = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  launch->started = g_get_monotonic_time ();
  return launch;
}

void
mr_launch_free (MrLaunch *launch)
{
  g_ptr_array_unref (launch->contexts);
  g_ptr_array_unref (launch->context_params);
  g_ptr_array_unref (launch->overrides);
  g_ptr_array_unref (launch->path_maps);
  g_free (launch);
}

void
mr_launch_add_job_options (MrLaunch *launch, MrOptions *options)
{
  mr_options_add_heading (options, "The job");
  mr_options_add (options, (MrOption){ "variable", 'c', "NAME=VALUE", "Sets a context variable.",
                                       mr_option_pair, launch->contexts });
  mr_options_add (options,
                  (MrOption){ "context_param", 0, "NAME=VALUE",
                              "The same. For a Talend job, \\n, \\t and the like in the value are escapes.",
                              mr_option_pair, launch->context_params });
  mr_options_add (options,
                  (MrOption){ "context", 0, "NAME", "Takes the context variables' defaults from a named set.",
                              mr_option_text, &launch->run.context_set });
  mr_options_add (options, (MrOption){ "set", 0, "STEP.PARAM=VALUE", "Overrides a parameter of a step.",
                                       mr_option_pair, launch->overrides });
  mr_options_add (options,
                  (MrOption){ "map-path", 0, "FROM=TO",
                              "Rewrites the start of every path. The longest match wins, and \\ matches /.",
                              mr_option_pair, launch->path_maps });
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

void
mr_launch_add_run_options (MrLaunch *launch, MrOptions *options)
{
  MrRunOptions *run = &launch->run;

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
                              mr_option_text, &launch->report });
  mr_options_add (options, (MrOption){ "log-level", 0, "LEVEL",
                                       "error, warning, info (the default, with the summary) or debug.",
                                       take_log_level, &run->log_level });
  mr_options_add (options, (MrOption){ "quiet", 'q', NULL,
                                       "No progress bar and no summary. Warnings and errors remain.",
                                       mr_option_flag, &launch->quiet });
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
mr_launch_add_talend_options (MrLaunch *launch, MrOptions *options)
{
  /* They serve Studio and the Administration Center, and a variable's type is declared in its job. */
  static const char *const unused[] = { "stat_port",    "trace_port",           "client_host",
                                        "context_type", "parent_part_launcher", "resuming_logs_dir_path" };
  MrRunOptions *run = &launch->run;

  mr_options_add_heading (options, "As for the launcher of a Talend job");
  mr_options_add (options, (MrOption){ "watch", 0, NULL, "Prints how many milliseconds the job took.",
                                       mr_option_flag, &launch->watch });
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
    mr_options_add (options, (MrOption){ unused[i], 0, "VALUE", NULL, mr_option_text, &launch->unused });
}

MrRun *
mr_launch_bind (MrLaunch *launch, MrNode *job)
{
  launch->run.contexts = (const char *const *) launch->contexts->pdata;
  launch->run.context_params = (const char *const *) launch->context_params->pdata;
  launch->run.overrides = (const char *const *) launch->overrides->pdata;
  launch->run.path_maps = (const char *const *) launch->path_maps->pdata;
  return mr_job_bind (job, &launch->run);
}

gboolean
mr_launch_complain (const MrRun *run)
{
  const GPtrArray *problems = mr_run_problems (run);

  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *text = mr_remark_text (problems->pdata[i]);
    mr_complain (MR_EXIT_USAGE, "%s", text);
  }
  return problems->len > 0;
}

static double
seconds_so_far (const MrLaunch *launch)
{
  return (double) (g_get_monotonic_time () - launch->started) / G_USEC_PER_SEC;
}

static int
write_report (const MrLaunch *launch, const MrRun *run, const char *name, int exit_code)
{
  g_autoptr (GError) error = NULL;

  if (launch->report
      && !mr_report_write (launch->report, run, name, exit_code, seconds_so_far (launch), &error))
    return mr_complain (exit_code ? exit_code : MR_EXIT_FAILED, "--report: %s", error->message);
  return exit_code;
}

/* A stream gets only the last report. If this one cannot be written, the last will say so. */
static void
rewrite_report (const MrRun *run, gpointer data)
{
  const MrLaunch *launch = data;
  const char *path = launch->report;

  if (strcmp (path, "-") != 0 && !g_str_has_prefix (path, "/dev/std")
      && (g_file_test (path, G_FILE_TEST_IS_REGULAR) || !g_file_test (path, G_FILE_TEST_EXISTS)))
    mr_report_write (path, run, NULL, MR_STILL_RUNNING, seconds_so_far (launch), NULL);
}

int
mr_launch_run (MrLaunch *launch, MrNode *job)
{
  MrProgressBar bar;
  gboolean talks = !launch->quiet && launch->run.log_level >= MR_LOG_INFO;

  if (talks)
    mr_progress_bar_attach (&bar, &launch->run);
  launch->run.cancel = mr_signals_catch ();
  launch->run.pulse = launch->report ? rewrite_report : NULL;
  launch->run.pulse_data = launch;

  g_autoptr (MrRun) run = mr_launch_bind (launch, job);
  if (mr_launch_complain (run))
    return write_report (launch, run, NULL, MR_EXIT_USAGE);

  int exit_code = mr_run_execute (run);
  MrEnd end = mr_run_end (run);
  int fatal = end == MR_END_CLOSED ? SIGPIPE : end == MR_END_STOPPED ? mr_signals_received () : 0;
  if (end == MR_END_STOPPED)
    mr_complain (0, "stopped by SIG%s; the unfinished subjob has changed no file", sigabbrev_np (fatal));
  if (launch->watch && !fatal)
    printf ("%.0f milliseconds\n", seconds_so_far (launch) * 1000);
  if (talks && end != MR_END_CLOSED)
    mr_summary_print (run, exit_code, seconds_so_far (launch));
  exit_code = write_report (launch, run, NULL, fatal ? SHELL_SIGNAL_BASE + fatal : exit_code);
  /* Steps remove their temporary files as the run is freed. */
  g_clear_pointer (&run, mr_run_free);
  if (fatal)
    mr_signals_die (fatal);
  return exit_code;
}

int
mr_launch_run_file (MrLaunch *launch, const char *path)
{
  g_autoptr (GError) error = NULL;
  MrNode *job = mr_job_read (path, &error);

  if (!job)
    return write_report (launch, NULL, path, mr_complain (MR_EXIT_USAGE, "%s", error->message));
  return mr_launch_run (launch, job);
}
