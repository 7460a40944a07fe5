/* Ends the sources of a preview early. To the steps after one, its input has simply ended. */
#include "engine/run/previewer.h"

/* Once the rows are there, reading on only makes the counts and the rejects fuller. */
enum { SPARE_MICROSECONDS = 50 * 1000 };

/* Of a source, in the current run of its subjob. */
typedef struct {
  gint64 began;
  gboolean is_cut;
} Reading;

static gboolean
is_lookup (const MrPreviewer *self, const MrStep *source)
{
  return !source->run->caller
         && g_hash_table_contains (self->ancestry->lookups,
                                   g_hash_table_lookup (self->whole->steps_by_id, source->id));
}

void
mr_preview_note_cut (MrPreviewer *self, const MrStep *source, MrCutCause cause, guint64 records)
{
  GArray *cuts = self->result.cuts;
  g_autofree char *id = source->run->caller ? g_strdup_printf ("%s of %s", source->id, source->run->name)
                                            : g_strdup (source->id);

  for (guint i = 0; i < cuts->len; i++)
    if (strcmp (g_array_index (cuts, MrCut, i).step, id) == 0)
      return;

  MrCut cut = { g_steal_pointer (&id), cause, is_lookup (self, source), records };
  g_array_append_val (cuts, cut);
}

static Reading *
reading_of (MrPreviewer *self, MrStep *source, gboolean begins)
{
  if (begins)
    g_hash_table_insert (self->readings, source,
                         g_memdup2 (&(Reading){ .began = g_get_monotonic_time () }, sizeof (Reading)));
  return g_hash_table_lookup (self->readings, source);
}

gboolean
mr_preview_frame (MrStep *source, MrTask *task, guint32 most, GError **error)
{
  MrPreviewer *self = source->run->options.previewer;
  Reading *reading = reading_of (self, source, task->number == 0);
  const MrCap *cap = is_lookup (self, source) ? &self->request.lookup_cap : &self->request.cap;
  /* A preview has one thread, so all that was framed has been counted. */
  guint64 given = source->counts.rows_in,
          left = cap->records ? cap->records - MIN (given, cap->records) : most;
  gint64 spent = g_get_monotonic_time () - reading->began;
  gboolean is_late = given && cap->millis && spent > cap->millis * 1000;
  gboolean has_enough = self->request.hurries && self->full_since && self->tap->flow == source->flow
                        && g_get_monotonic_time () - self->full_since > SPARE_MICROSECONDS;

  if (left && !is_late && !has_enough)
    return source->component->frame (source, task, MIN (most, left), &task->origin, error);

  /* One more record tells a cut from the end. */
  g_autoptr (GError) beyond = NULL;
  reading->is_cut = !source->component->frame (source, task, 1, &task->origin, &beyond) || task->origin.count;
  task->origin.count = 0;
  if (reading->is_cut)
    mr_preview_note_cut (self, source, left && !has_enough ? MR_CUT_TIME : MR_CUT_RECORDS, given);
  return TRUE;
}

gboolean
mr_preview_has_cut (const MrStep *step)
{
  const MrPreviewer *self = step->run->options.previewer;
  const Reading *reading = self ? g_hash_table_lookup (self->readings, step) : NULL;

  return reading && reading->is_cut;
}
