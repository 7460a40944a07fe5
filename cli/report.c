#include "cli/report.h"

#include "cli/terminal.h"
#include "formats/json/writer.h"
#include "lib/results.h"

#include <unistd.h>

enum { MOST_TALLIES_SHOWN = 20 };

static void
append_count (GString *text, const char *before, guint64 count, const char *after)
{
  g_autofree char *number = mr_format_count (count);

  g_string_append_printf (text, "%s%s %s", before, number, after);
}

static void
append_step (GString *text, const MrStepResult *step, int id_width)
{
  const MrCounts *counts = &step->counts;
  guint n_tallies = 0;

  g_string_append_printf (text, "  %-*s", id_width, step->id);
  append_count (text, "  ", counts->lines, counts->lines == 1 ? "row" : "rows");
  if (counts->filtered)
    append_count (text, ", ", counts->filtered, "filtered out");
  if (counts->rejected)
    append_count (text, ", ", counts->rejected, "rejected");
  if (step->spilled) {
    g_autofree char *size = g_format_size (step->spilled);
    g_string_append_printf (text, ", %s spilled to disk", size);
  }
  g_string_append_c (text, '\n');

  for (guint i = 0; i < step->tallies->len; i++) {
    const MrTally *tally = &g_array_index (step->tallies, MrTally, i);

    if (tally->count && ++n_tallies <= MOST_TALLIES_SHOWN) {
      append_count (text, "    ", tally->count, tally->name);
      g_string_append_c (text, '\n');
    }
  }
  if (n_tallies > MOST_TALLIES_SHOWN)
    append_count (text, "    and ", n_tallies - MOST_TALLIES_SHOWN,
                  "more such counts, which --report lists\n");
}

static gboolean
had_rows (const MrStepResult *step)
{
  return step->runs
         && (step->counts.rows_in || step->component->frame
             || (step->component->inputs && !step->component->inputs->optional));
}

void
mr_summary_print (const MrRun *run, int exit_code, double seconds)
{
  const char *verb = mr_run_end (run) == MR_END_STOPPED ? "stopped after"
                     : exit_code                        ? "failed after"
                                                        : "done in";
  g_autoptr (GString) text = g_string_new (NULL);
  const GPtrArray *notes = mr_run_notes (run);
  int id_width = 0;

  g_string_printf (text, "millrace: %s %s %.3f s\n", mr_run_name (run), verb, seconds);
  for (guint i = 0; i < mr_run_n_steps (run); i++)
    if (had_rows (mr_run_step (run, i)))
      id_width = MAX (id_width, (int) strlen (mr_run_step (run, i)->id));
  for (guint i = 0; i < mr_run_n_steps (run); i++)
    if (had_rows (mr_run_step (run, i)))
      append_step (text, mr_run_step (run, i), id_width);
  for (guint i = 0; i < notes->len; i++) {
    g_autofree char *note = mr_remark_text (notes->pdata[i]);
    g_string_append_printf (text, "  note: %s\n", note);
  }
  fputs (text->str, stderr);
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

gboolean
mr_report_write (const char *path, const MrRun *run, const char *name, int exit_code, double seconds,
                 GError **error)
{
  guint n_steps = run && mr_run_problems (run)->len == 0 ? mr_run_n_steps (run) : 0;
  g_autoptr (GString) json = g_string_new ("{\"job\": ");

  mr_json_append_string (json, run ? mr_run_name (run) : name);
  g_string_append_printf (
      json, exit_code == MR_STILL_RUNNING ? ", \"exit_code\": null" : ", \"exit_code\": %d", exit_code);
  g_string_append_printf (json, ", \"seconds\": %.6f, \"peak_memory\": %" G_GUINT64_FORMAT ", \"steps\": [",
                          seconds, peak_memory ());
  for (guint i = 0; i < n_steps; i++) {
    g_string_append (json, i ? ",\n  " : "\n  ");
    mr_step_result_append_json (json, mr_run_step (run, i));
  }
  g_string_append (json, "]}\n");

  g_autoptr (MrOutput) output = strcmp (path, "-") == 0
                                    ? mr_output_wrap (STDOUT_FILENO, "standard output", NULL)
                                    : mr_output_open (path, NULL, error);
  return output && mr_output_write (output, json->str, json->len, error) && mr_output_prepare (output, error)
         && mr_output_commit (output, error);
}
