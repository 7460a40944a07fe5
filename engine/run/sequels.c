#include "engine/run/sequels.h"

#include "engine/run/plan.h"
#include "engine/run/shared.h"

typedef struct {
  MrStep *step;
  MrSequel work;
} Sequel;

static void
sequel_clear (gpointer data)
{
  const Sequel *sequel = data;

  sequel->work.destroy (sequel->work.data);
}

void
mr_sequels_begin (MrSubjob *subjob)
{
  if (subjob->sequels)
    return;
  subjob->sequels = g_array_new (FALSE, FALSE, sizeof (Sequel));
  g_array_set_clear_func (subjob->sequels, sequel_clear);
}

gboolean
mr_step_add_sequel (MrStep *step, const char *id, MrSequel sequel, GError **error)
{
  const MrStep *other = mr_step_find (step, id);

  if (!other || !other->subjob->sequels) {
    sequel.destroy (sequel.data);
    return mr_fail (error, MR_ERROR_INVALID, "the subjob of %s is not under way, so it cannot be waited for",
                    id);
  }
  g_array_append_val (other->subjob->sequels, ((Sequel){ step, sequel }));
  return TRUE;
}

/* One that fails does not keep back the others. */
void
mr_sequels_end (MrSubjob *subjob)
{
  g_autoptr (GArray) sequels = g_steal_pointer (&subjob->sequels);
  const gboolean has_committed = !subjob->failure.error;

  for (guint i = 0; sequels && i < sequels->len && has_committed; i++) {
    const Sequel *sequel = &g_array_index (sequels, Sequel, i);
    g_autoptr (GError) error = NULL;

    if (sequel->work.act (sequel->step, sequel->work.data, &error))
      continue;
    if (sequel->step->common.die_on_error)
      mr_subjob_fail (subjob, sequel->step, g_steal_pointer (&error));
    else
      mr_step_warn (sequel->step, "%s", error->message);
  }
}
