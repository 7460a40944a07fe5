#include "designer/answers/rejects.h"

#include "designer/answers/places.h"
#include "engine/run/preview.h"

/* Past the weight, a step still gets to show its first few. */
enum { MOST_OF_A_STEP = 200, LEAST_OF_A_STEP = 3, MOST_WEIGHT = 2 << 20, LONGEST_REASON = 2000 };

typedef struct {
  const MrStep *step;
  char *reason, *column;
  guint32 byte;
  int record;
} Reject;

struct MrRejectSample {
  GArray *rejects;
  GHashTable *counts; /* by step */
  MrPlaces *places;
};

static void
reject_clear (gpointer data)
{
  g_free (((Reject *) data)->reason);
  g_free (((Reject *) data)->column);
}

static gboolean
take (const MrStep *step, MrTask *task, const MrFault *fault, gpointer data)
{
  MrRejectSample *self = data;
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->counts, step));

  if (count >= (mr_places_weight (self->places) > MOST_WEIGHT ? LEAST_OF_A_STEP : MOST_OF_A_STEP))
    return FALSE;

  Reject reject = { step, g_strndup (fault->reason, MIN (strlen (fault->reason), LONGEST_REASON)),
                    g_strdup (fault->column), fault->byte,
                    mr_places_add (self->places, task, step, fault->row) };
  g_array_append_val (self->rejects, reject);
  g_hash_table_insert (self->counts, (MrStep *) step, GUINT_TO_POINTER (count + 1));
  return TRUE;
}

MrRejectSample *
mr_reject_sample_new (MrRunOptions *options)
{
  MrRejectSample *self = g_new (MrRejectSample, 1);

  *self = (MrRejectSample){ g_array_new (FALSE, FALSE, sizeof (Reject)), g_hash_table_new (NULL, NULL),
                            mr_places_new () };
  g_array_set_clear_func (self->rejects, reject_clear);
  options->rejected = take;
  options->rejected_data = self;
  return self;
}

void
mr_reject_sample_free (MrRejectSample *self)
{
  g_array_unref (self->rejects);
  g_hash_table_unref (self->counts);
  mr_places_free (self->places);
  g_free (self);
}

static void
say_reject (MrAnswer *answer, const Reject *reject, const MrRun *job)
{
  g_auto (MrTrace) trace = mr_trace_fault (reject->step, reject->column);

  mr_say_object (answer, NULL);
  mr_say_text (answer, "step", mr_step_id (reject->step));
  mr_say_text (answer, "reason", reject->reason);
  mr_say_text (answer, "column", reject->column);
  mr_say_flag (answer, "fatal", mr_run_dies_of_bad_row (job, mr_step_id (reject->step)));
  mr_say_number (answer, "record", reject->record);
  mr_say_number (answer, "byte", reject->byte);
  mr_say_trace (answer, &trace);
  mr_say_loss (answer, reject->step);
  mr_say_end (answer);
}

void
mr_say_rejects (MrAnswer *answer, const char *key, const MrRejectSample *self, const MrRun *job)
{
  mr_say_object (answer, key);
  mr_say_list (answer, "rows");
  for (guint i = 0; i < self->rejects->len; i++)
    say_reject (answer, &g_array_index (self->rejects, Reject, i), job);
  mr_say_end (answer);
  mr_say_places (answer, "places", self->places);
  mr_say_end (answer);
}
