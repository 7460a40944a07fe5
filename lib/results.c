#include "lib/results.h"

#include "formats/json/writer.h"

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
