#include "lib/results.h"

#include "formats/json/writer.h"

#include <unistd.h>

static void
append_tallies (GString *json, const GArray *tallies, gboolean with_zeros)
{
  const char *joiner = "";

  g_string_append_c (json, '{');
  for (guint i = 0; i < tallies->len; i++) {
    const MrTally *tally = &g_array_index (tallies, MrTally, i);

    if (tally->count || with_zeros) {
      g_string_append (json, joiner);
      mr_json_append_string (json, tally->name);
      g_string_append_printf (json, ": %" G_GUINT64_FORMAT, tally->count);
      joiner = ", ";
    }
  }
  g_string_append_c (json, '}');
}

void
mr_step_result_append_json (GString *json, const MrStepResult *step)
{
  const MrCounts counts = step->current ? mr_counts_add (step->counts, *step->current) : step->counts;

  g_string_append (json, "{\"id\": ");
  mr_json_append_string (json, step->id);
  g_string_append_printf (json,
                          ", \"component\": \"%s\", \"NB_LINE\": %" G_GUINT64_FORMAT
                          ", \"NB_LINE_REJECT\": %" G_GUINT64_FORMAT ", \"ERROR_MESSAGE\": ",
                          step->component->name, counts.lines, counts.rejected);
  mr_json_append_string (json, step->error_message);
  g_string_append_printf (
      json, ", \"runs\": %" G_GUINT64_FORMAT ", \"rows_in\": %" G_GUINT64_FORMAT ", \"rows_out\": ",
      step->runs + (step->current != NULL), counts.rows_in);
  append_tallies (json, step->outputs, TRUE);
  g_string_append_printf (
      json, ", \"filtered\": %" G_GUINT64_FORMAT ", \"rejected\": %" G_GUINT64_FORMAT ", \"counts\": ",
      counts.filtered, counts.rejected);
  append_tallies (json, step->tallies, FALSE);
  g_string_append_printf (json, ", \"spilled\": %" G_GUINT64_FORMAT ", \"seconds\": %.6f}", step->spilled,
                          (double) step->nanoseconds / 1e9);
}

/* Not from getrusage(), which also counts what the process held before it became this program. */
static guint64
peak_memory (void)
{
  g_autofree char *status = NULL;
  const char *line =
      g_file_get_contents ("/proc/self/status", &status, NULL, NULL) ? strstr (status, "VmHWM:") : NULL;

  return line ? g_ascii_strtoull (line + strlen ("VmHWM:"), NULL, 10) * 1024 : 0;
}

char *
mr_report_json (const MrRun *run, const char *name, int exit_code, double seconds)
{
  guint n_steps = run && mr_run_problems (run)->len == 0 ? mr_run_n_steps (run) : 0;
  GString *json = g_string_new ("{\"job\": ");

  mr_json_append_string (json, run ? mr_run_name (run) : name);
  g_string_append_printf (
      json, exit_code == MR_STILL_RUNNING ? ", \"exit_code\": null" : ", \"exit_code\": %d", exit_code);
  g_string_append_printf (json, ", \"seconds\": %.6f, \"peak_memory\": %" G_GUINT64_FORMAT ", \"steps\": [",
                          seconds, peak_memory ());
  for (guint i = 0; i < n_steps; i++) {
    g_string_append (json, i ? ",\n  " : "\n  ");
    mr_step_result_append_json (json, mr_run_step (run, i));
  }
  return g_string_free (g_string_append (json, "]}\n"), FALSE);
}

gboolean
mr_report_is_stream (const char *path)
{
  return strcmp (path, "-") == 0 || g_str_has_prefix (path, "/dev/std")
         || (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR));
}

gboolean
mr_report_write (const char *path, const char *json, GError **error)
{
  g_autoptr (MrOutput) output = strcmp (path, "-") == 0
                                    ? mr_output_wrap (STDOUT_FILENO, "standard output", NULL)
                                    : mr_output_open (path, NULL, error);
  return output && mr_output_write (output, json, strlen (json), error) && mr_output_prepare (output, error)
         && mr_output_commit (output, error);
}
