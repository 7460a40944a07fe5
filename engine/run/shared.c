#include "engine/run/shared.h"

#include "engine/run/plan.h"

enum { LASTING_SHARE = 4 };

typedef struct {
  const MrSharedKind *kind;
  void *thing;
} Shared;

static void
shared_clear (gpointer data)
{
  const Shared *shared = data;

  shared->kind->free (shared->thing);
}

GArray *
mr_shared_new (void)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Shared));

  g_array_set_clear_func (all, shared_clear);
  return all;
}

void
mr_shared_reset (MrRun *run)
{
  for (guint i = 0; i < run->shared->len; i++) {
    const Shared *shared = &g_array_index (run->shared, Shared, i);

    if (shared->kind->reset)
      shared->kind->reset (shared->thing);
  }
}

void
mr_shared_end (MrRun *run)
{
  /* Last first, since what was made later may hold on to what was made earlier. */
  for (guint i = run->shared->len; i-- > 0;) {
    const Shared *shared = &g_array_index (run->shared, Shared, i);
    g_autoptr (GError) error = NULL;
    gboolean ok = !shared->kind->end || shared->kind->end (shared->thing, run->failed, &error);

    if (ok && !error)
      continue;
    mr_run_log (run, ok ? MR_LOG_WARNING : MR_LOG_ERROR, "%s", error->message);
    if (ok)
      continue;
    run->failed = TRUE;
    g_free (run->last_failure);
    run->last_failure = g_strdup (error->message);
  }
}

void *
mr_run_shared (const MrRun *run, const MrSharedKind *kind)
{
  for (guint i = 0; i < run->shared->len; i++)
    if (g_array_index (run->shared, Shared, i).kind == kind)
      return g_array_index (run->shared, Shared, i).thing;
  return NULL;
}

void *
mr_step_shared (MrStep *step, const MrSharedKind *kind)
{
  MrRun *run = kind->spans_jobs ? step->run->root : step->run;
  Shared shared = { kind, mr_run_shared (run, kind) };

  if (!shared.thing) {
    shared.thing = kind->make (step);
    g_array_append_val (run->shared, shared);
  }
  return shared.thing;
}

MrWorkspace *
mr_step_lasting_workspace (MrStep *step)
{
  MrRun *run = step->run;

  run->lasting.memory = run->options.memory / LASTING_SHARE;
  run->lasting.threads = 1;
  run->lasting.folder = run->spill_folder;
  run->lasting.cancel = run->options.cancel;
  return &run->lasting;
}

static void
kept_clear (gpointer data)
{
  const MrOwned *kept = data;

  kept->destroy (kept->data);
}

void
mr_step_keep_for_turns (MrStep *step, void *data, GDestroyNotify destroy)
{
  MrSubjob *outermost = step->subjob;

  while (outermost->taker)
    outermost = outermost->taker;
  if (!outermost->kept) {
    outermost->kept = g_array_new (FALSE, FALSE, sizeof (MrOwned));
    g_array_set_clear_func (outermost->kept, kept_clear);
  }
  g_array_append_val (outermost->kept, ((MrOwned){ data, destroy }));
}

const MrStep *
mr_step_next_namesake (const MrStep *step, guint *at)
{
  while (*at < step->flow->steps->len) {
    const MrStep *other = step->flow->steps->pdata[(*at)++];

    if (other != step && other->component == step->component)
      return other;
  }
  return NULL;
}

gconstpointer
mr_step_flow (const MrStep *step)
{
  return step->flow;
}

gconstpointer
mr_step_subjob (const MrStep *step)
{
  return step->subjob;
}

MrStep *
mr_step_find (const MrStep *step, const char *id)
{
  return g_hash_table_lookup (step->run->steps_by_id, id);
}

const MrComponent *
mr_step_component (const MrStep *step)
{
  return step->component;
}

const MrCancel *
mr_step_run_cancel (const MrStep *step)
{
  return step->run->options.cancel;
}

gboolean
mr_step_job_has_failed (const MrStep *step)
{
  return step->run->failed;
}

char *
mr_step_subjob_failure (const MrStep *step)
{
  const MrFailure *failure = &step->subjob->failure;

  return failure->error ? g_strconcat (failure->step->id, ": ", failure->error->message, NULL) : NULL;
}
