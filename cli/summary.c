#include "cli/summary.h"

#include "cli/terminal.h"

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
