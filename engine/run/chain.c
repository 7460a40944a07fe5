/* The order of subjobs, and what a failure does.
 *
 * A *chain* is a subjob and all that its triggers run. Chains nest: a turn, an on-demand inlet and a catcher
 * each run one in the middle of a subjob. A failure *unwinds*: it ends its chain, and fails each subjob that
 * is under way, until it comes to a place where the job can go on. There it is *concluded*: it is reported,
 * its handlers run, each as a chain of its own, and catchers hear of it. */
#include "engine/run/event.h"
#include "engine/run/plan.h"

enum { FAILURE_PRIORITY = 6 };

typedef enum { CHAIN_FAILED = -1, CHAIN_RUNS, CHAIN_DONE } ChainState;

static gboolean run_chain (MrSubjob *subjob);
static void conclude (MrRun *run);

static void
unwinding_clear (MrUnwinding *unwinding)
{
  g_clear_error (&unwinding->failure.error);
  g_clear_pointer (&unwinding->subjobs, g_ptr_array_unref);
}

/* Only the innermost failure is kept. Those of the subjobs around it are its echoes. */
static gboolean
unwind (MrRun *run, MrSubjob *subjob, const MrFailure *failure)
{
  MrUnwinding *unwinding = &run->unwinding;

  if (!unwinding->failure.error)
    *unwinding = (MrUnwinding){ { failure->step, g_error_copy (failure->error), failure->ending },
                                .subjobs = g_ptr_array_new () };
  if (!g_ptr_array_find (unwinding->subjobs, subjob, NULL)) {
    g_ptr_array_add (unwinding->subjobs, subjob);
    unwinding->n_own += !unwinding->foreign;
  }
  return FALSE;
}

gboolean
mr_run_pass_failure (const MrRun *run, GError **error)
{
  g_propagate_error (error, g_error_copy (run->unwinding.failure.error));
  return FALSE;
}

/* FALSE also with an error. */
static gboolean
condition_holds (MrTrigger *trigger, GError **error)
{
  if (!trigger->source)
    return TRUE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFaults faults = { 0 };
  MrFrame frame = { .env = trigger->step->run->env, .arena = arena, .length = 1, .faults = &faults };
  /* It is not bound yet if its subjob is not. */
  if (mr_trigger_bind (trigger, error)
      && mr_expr_test (trigger->condition, &frame, mr_rows_all (1)).yes.count)
    return TRUE;
  if (faults.count)
    mr_fail (error, MR_ERROR_DATA, "%s", faults.items[0].reason);
  g_prefix_error (error, "the condition for %s: ", trigger->to);
  return FALSE;
}

static gboolean
is_over (const MrRun *run, const MrFailure *failure)
{
  return failure->ending.at_once || g_error_matches (failure->error, MR_ERROR, MR_ERROR_STOPPED)
         || (g_error_matches (failure->error, MR_ERROR, MR_ERROR_CLOSED)
             && !mr_output_flush (run->out, NULL));
}

gboolean
mr_trigger_fire (MrTrigger *trigger)
{
  MrRun *run = trigger->step->run;
  g_autoptr (GError) error = NULL;

  if (!condition_holds (trigger, &error))
    return !error || unwind (run, trigger->step->subjob, &(MrFailure){ trigger->step, .error = error });

  MrSubjob *taker = trigger->target->taker;
  trigger->target->taker = trigger->on == MR_ON_EACH ? trigger->step->subjob : NULL;

  gboolean ok = run_chain (trigger->target);
  trigger->target->taker = taker;
  if (ok)
    return TRUE;
  run->unwinding.foreign |= trigger->on != MR_ON_EACH && trigger->on != MR_ON_START;
  if (trigger->on_failure == MR_FAILURE_CONTINUES)
    conclude (run);
  return !run->unwinding.failure.error;
}

static gboolean
fire_all (const MrSubjob *subjob, MrTriggerKind on)
{
  for (guint i = 0; i < subjob->triggers->len; i++) {
    MrTrigger *trigger = subjob->triggers->pdata[i];

    if (trigger->on == (int) on && !mr_trigger_fire (trigger))
      return FALSE;
  }
  return TRUE;
}

static gboolean
announce (MrRun *run, const MrEvent *event)
{
  for (guint i = 0; i < run->catchers->len; i++) {
    MrStep *catcher = run->catchers->pdata[i];

    if (!catcher->subjob->running && catcher->component->hear (catcher, event)
        && !run_chain (catcher->subjob)) {
      run->unwinding.foreign = TRUE;
      return FALSE;
    }
  }
  return TRUE;
}

/* For where nothing is left to fail: a catcher's own failure is concluded at once. */
static void
announce_aside (MrRun *run, const MrEvent *event)
{
  MrUnwinding outer = run->unwinding;

  if (outer.failure.error && is_over (run, &outer.failure))
    return;
  run->unwinding = (MrUnwinding){ 0 };
  if (!announce (run, event))
    conclude (run);
  if (run->unwinding.failure.error)
    unwinding_clear (&outer);
  else
    run->unwinding = outer;
}

void
mr_run_aside (MrSubjob *subjob, void (*work) (MrSubjob *subjob))
{
  MrRun *run = subjob->run;
  MrUnwinding outer = run->unwinding;

  if (is_over (run, &outer.failure))
    return;
  run->unwinding = (MrUnwinding){ 0 };
  work (subjob);
  if (subjob->failure.error)
    mr_run_log (run, MR_LOG_ERROR, "%s: %s", subjob->failure.step->id, subjob->failure.error->message);
  unwinding_clear (&run->unwinding);
  run->unwinding = outer;
}

gboolean
mr_step_announce (MrStep *step, MrEvent event, GError **error)
{
  event.step = step->id;
  if (!step->subjob->failure.error)
    return announce (step->run, &event) || mr_run_pass_failure (step->run, error);
  if (!g_error_matches (step->subjob->failure.error, MR_ERROR, MR_ERROR_STOPPED))
    announce_aside (step->run, &event);
  return TRUE;
}

/* A turn is only a part of the subjob that takes it. */
static void
publish_state (const MrSubjob *subjob, ChainState state)
{
  MrValue value = { .type = MR_TYPE_INT, .integer = state };

  if (!subjob->taker)
    mr_step_publish (mr_subjob_source (subjob), "SUBPROCESS_STATE", &value);
}

static gboolean
run_chain (MrSubjob *subjob)
{
  MrRun *run = subjob->run;

  /* Only a catcher can lead back to it. */
  if (subjob->running)
    return TRUE;
  mr_run_log (run, MR_LOG_DEBUG, "%s: the subjob starts", mr_subjob_source (subjob)->id);
  /* What an outer subjob has gathered would be discarded with this one's, should it fail. */
  mr_output_flush (run->out, NULL);
  subjob->running = TRUE;
  publish_state (subjob, CHAIN_RUNS);

  gboolean ok = (mr_subjob_run (subjob) || unwind (run, subjob, &subjob->failure))
                && fire_all (subjob, MR_ON_OK)
                && (subjob->within || announce (run, &(MrEvent){ .kind = MR_EVENT_COMMIT }))
                && fire_all (subjob, MR_ON_SUBJOB_OK);
  subjob->running = FALSE;
  if (ok)
    publish_state (subjob, CHAIN_DONE);
  return ok;
}

gboolean
mr_step_fill (MrStep *inlet, GError **error)
{
  return run_chain (inlet->subjob) || mr_run_pass_failure (inlet->run, error);
}

static void
put_text (MrRun *run, const char *key, const char *text)
{
  mr_env_put (run->env, key, &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of (text) });
}

static void
report (MrRun *run, const MrFailure *failure)
{
  g_free (run->last_failure);
  run->last_failure = g_strdup_printf ("%s: %s", failure->step->id, failure->error->message);
  mr_run_log (run, MR_LOG_ERROR, "%s%s%s", run->depth ? run->name : "", run->depth ? ": " : "",
              run->last_failure);
}

static void
take_code (MrRun *run, const MrEnding *ending)
{
  if (ending->has_code) {
    run->has_code = TRUE;
    run->code = ending->code;
  }
}

static void
forget_code (MrRun *run)
{
  run->has_code &= !run->params.forgets_code;
}

/* Of the failed step first, and then of its subjob and those around it. */
static GPtrArray *
list_handlers (const MrUnwinding *unwinding)
{
  GPtrArray *handlers = g_ptr_array_new ();
  const MrStep *step = unwinding->failure.step;

  for (guint i = 0; i < step->subjob->triggers->len; i++) {
    MrTrigger *trigger = step->subjob->triggers->pdata[i];

    if (trigger->on == MR_ON_ERROR && trigger->step == step)
      g_ptr_array_add (handlers, trigger);
  }
  for (guint depth = 0; depth < unwinding->subjobs->len; depth++) {
    const GPtrArray *triggers = ((const MrSubjob *) unwinding->subjobs->pdata[depth])->triggers;

    for (guint i = 0; i < triggers->len; i++) {
      MrTrigger *trigger = triggers->pdata[i];

      if (trigger->on == MR_ON_SUBJOB_ERROR && (!trigger->own_failures || depth < unwinding->n_own))
        g_ptr_array_add (handlers, trigger);
    }
  }
  return handlers;
}

/* Gives whether any had its condition hold. */
static gboolean
run_handlers (MrRun *run, const GPtrArray *handlers)
{
  gboolean handled = FALSE;

  for (guint i = 0; i < handlers->len && !run->unwinding.failure.error; i++) {
    MrTrigger *trigger = handlers->pdata[i];
    g_autoptr (GError) error = NULL;

    if (condition_holds (trigger, &error)) {
      handled = TRUE;
      forget_code (run);
      if (!run_chain (trigger->target))
        conclude (run);
    } else if (error) {
      /* As a failure, it would come back to this handler. */
      mr_run_log (run, MR_LOG_ERROR, "%s: %s", trigger->step->id, error->message);
      run->failed = TRUE;
    }
  }
  return handled;
}

/* Leaves the run unwinding only if the job is over. */
static void
conclude (MrRun *run)
{
  if (!run->unwinding.failure.error || is_over (run, &run->unwinding.failure))
    return;

  MrUnwinding unwinding = run->unwinding;
  const MrFailure *failure = &unwinding.failure;
  const char *message = failure->error->message;
  g_autoptr (GPtrArray) handlers = list_handlers (&unwinding);

  run->unwinding = (MrUnwinding){ 0 };
  report (run, failure);
  put_text (run, "FAILED_STEP", failure->step->id);
  put_text (run, "FAILED_MESSAGE", message);
  take_code (run, &failure->ending);
  if (!run_handlers (run, handlers) || !run->params.forgives_handled || failure->ending.on_purpose)
    run->failed = TRUE;
  /* A catcher that fails would otherwise hear of it, and fail again. */
  if (!failure->ending.on_purpose && !run->reporting) {
    run->reporting = TRUE;
    announce_aside (run, &(MrEvent){ MR_EVENT_FAILURE, failure->step->id, message, FAILURE_PRIORITY,
                                     .code = MR_EXIT_FAILED });
    run->reporting = FALSE;
  }
  unwinding_clear (&unwinding);
}

gboolean
mr_subjob_ends_job (const MrSubjob *subjob)
{
  const MrRun *run = subjob->run;

  return is_over (run, run->unwinding.failure.error ? &run->unwinding.failure : &subjob->failure);
}

void
mr_subjob_forget_failure (MrSubjob *subjob)
{
  unwinding_clear (&subjob->run->unwinding);
  g_clear_error (&subjob->failure.error);
  subjob->failure = (MrFailure){ 0 };
}

gboolean
mr_subjob_absorb_failure (MrSubjob *subjob)
{
  MrRun *run = subjob->run;
  gboolean failed = run->failed, has_code = run->has_code;
  int code = run->code;

  /* The subjob itself goes on, so its own handlers are not due. */
  unwind (run, subjob, &subjob->failure);
  g_ptr_array_remove (run->unwinding.subjobs, subjob);
  conclude (run);
  if (run->unwinding.failure.error)
    return FALSE;
  mr_subjob_forget_failure (subjob);
  run->failed = failed;
  run->has_code = has_code;
  run->code = code;
  return TRUE;
}

/* Gives whether no chain failed. */
static gboolean
run_phase (MrRun *run, MrPhase phase, gboolean goes_on)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < run->subjobs->len && (ok || goes_on) && !run->unwinding.failure.error; i++) {
    MrSubjob *subjob = run->subjobs->pdata[i];

    if (subjob->triggered || mr_subjob_source (subjob)->component->phase != phase)
      continue;
    forget_code (run);
    if (!run_chain (subjob)) {
      conclude (run);
      publish_state (subjob, CHAIN_FAILED);
      ok = FALSE;
    }
  }
  return ok;
}

static void
note_end (MrRun *run)
{
  const MrFailure *failure = &run->unwinding.failure;

  run->end = failure->ending.at_once                                        ? MR_END_EXITED
             : g_error_matches (failure->error, MR_ERROR, MR_ERROR_STOPPED) ? MR_END_STOPPED
                                                                            : MR_END_CLOSED;
  run->failed = TRUE;
  take_code (run, &failure->ending);
  if (run->end == MR_END_EXITED && run->code != MR_EXIT_DONE)
    report (run, failure);
  unwinding_clear (&run->unwinding);
}

int
mr_run_phases (MrRun *run)
{
  gboolean goes_on = run->params.on_failure == MR_FAILURE_CONTINUES;
  gint64 began = g_get_monotonic_time ();

  mr_shared_reset (run);
  g_clear_pointer (&run->last_failure, g_free);
  run->failed = run->has_code = FALSE;
  run->end = MR_END_FINISHED;

  gboolean prepared = run_phase (run, MR_PHASE_BEFORE, goes_on);
  announce_aside (run, &(MrEvent){ .kind = MR_EVENT_BEGIN });
  if (prepared || goes_on)
    run_phase (run, MR_PHASE_MAIN, goes_on);
  run_phase (run, MR_PHASE_AFTER, TRUE);
  announce_aside (run, &(MrEvent){ MR_EVENT_END, .failed = run->failed,
                                   .microseconds = g_get_monotonic_time () - began });
  if (run->unwinding.failure.error)
    note_end (run);
  mr_shared_end (run);
  mr_run_clear_console (run);
  return run->has_code ? run->code : run->failed ? MR_EXIT_FAILED : MR_EXIT_DONE;
}
