/* Takes the items of an endless source, one transaction after another. */
#include "engine/run/endless.h"

#include "engine/run/attempts.h"
#include "engine/run/step-paths.h"
#include "engine/run/transaction.h"

enum { PULSE_MILLIS = 500, LONGEST_BACK_OFF = 30 * 1000, MOST_RETRIES = 1000000 };

typedef enum { ACKNOWLEDGED, REPEATED, RETRIED, SET_ASIDE, WITHOUT_ID, N_TALLIES } Tally;

static const char *const tally_names[N_TALLIES] = {
  "acknowledged", "that a target had already", "retries", "set aside", "without an id, so at least once",
};

const MrParam mr_endless_params[] = {
  { .name = "idle-time",
    MR_DURATION (MrEndlessParams, idle_time),
    .doc = "It ends once nothing has come for so long. Without any limit it runs until a signal." },
  { .name = "run-time", MR_DURATION (MrEndlessParams, run_time), .doc = "It takes no more after so long." },
  { .name = "count",
    MR_INTEGER (MrEndlessParams, most_items, 1, G_MAXINT64),
    .doc = "It ends after so many, those that were set aside included." },
  { .name = "retries",
    MR_INTEGER (MrEndlessParams, retries, 0, MOST_RETRIES),
    .fallback = "0",
    .doc = "How often one that fails is tried again." },
  { .name = "retry-delay",
    MR_DURATION (MrEndlessParams, retry_delay),
    .fallback = "1s",
    .doc = "The wait before the first retry. It doubles each time, up to 30s." },
  { .name = "state",
    MR_PATH (MrEndlessParams, state),
    .doc = "The folder in which failures are counted while there are retries, so that a restart goes on "
           "counting; by default millrace in $XDG_STATE_HOME or ~/.local/state." },
  { .name = "delivery",
    MR_CHOICE (MrEndlessParams, exactly_once, MR_CHOICES ("at-least-once", "exactly-once")),
    .fallback = "exactly-once",
    .doc = "Whether the files and databases that it leads to keep a ledger of ids, and skip an id that they "
           "hold." },
  { .name = "retention",
    MR_DURATION (MrEndlessParams, retention),
    .fallback = "7d",
    .doc = "How long a ledger holds an id, at least." },
  { .name = NULL },
};

/* One run of the source, from open to close. Times are milliseconds on the monotonic clock. */
typedef struct {
  MrStep *source;
  const MrEndlessKind *kind;
  const MrEndlessParams *params;
  const MrCancel *stop; /* set by the first signal */
  GHashTable *contexts;
  gint64 began, last_busy, last_pulse;
  gint64 n_items;
} Listener;

typedef enum { ATTEMPT_COMMITTED, ATTEMPT_DROPPED, ATTEMPT_FAILED, ATTEMPT_ENDS_JOB } Attempt;

gint64
mr_back_off (gint64 first, guint64 failures)
{
  gint64 wait = first;

  for (guint64 i = 1; i < failures && wait > 0 && wait < LONGEST_BACK_OFF; i++)
    wait = MIN (2 * wait, LONGEST_BACK_OFF);
  return wait;
}

gboolean
mr_endless_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const MrArrival *item = step->subjob->listens ? mr_transaction_item (step->run->root->transaction) : NULL;

  origin->count = item && step->rows_seen == 0;
  return !item || !item->defect || mr_fail (error, MR_ERROR_DATA, "%s: %s", item->name, item->defect);
}

void
mr_endless_add_tallies (MrStep *source)
{
  for (Tally tally = 0; tally < N_TALLIES; tally++)
    mr_step_add_tally (source, tally_names[tally]);
}

void
mr_endless_count (MrStep *step, guint tally)
{
  g_array_index (step->result.tallies, MrTally, tally).count++;
}

static void
count (const Listener *self, Tally tally, gboolean happened)
{
  if (happened)
    mr_endless_count (self->source, tally);
}

static gboolean
fail (const Listener *self, GError *error)
{
  return mr_subjob_fail (self->source->subjob, self->source, error);
}

static void
pulse (Listener *self)
{
  const MrRun *root = self->source->run->root;

  if (!root->options.pulse || mr_millis () - self->last_pulse < PULSE_MILLIS)
    return;
  root->options.pulse (root, root->options.pulse_data);
  self->last_pulse = mr_millis ();
}

/* FALSE after a signal. */
static gboolean
rest (Listener *self, gint64 millis)
{
  for (gint64 until = mr_millis () + millis; mr_millis () < until; pulse (self))
    if (!mr_cancel_sleep (self->stop, MIN (until - mr_millis (), PULSE_MILLIS), NULL))
      break;
  return mr_cancel_check (self->stop, NULL);
}

/* A failure that a trigger has let the job go on after fails the item all the same. */
static Attempt
attempt (const Listener *self, MrTransaction *transaction)
{
  MrSubjob *subjob = self->source->subjob;
  MrRun *run = subjob->run;
  gboolean had_failed = run->failed;
  GError *error = NULL;

  run->failed = FALSE;
  run->root->transaction = transaction;
  mr_transaction_begin (transaction);

  gboolean passed = mr_subjob_pass (subjob), went_on = run->failed;
  run->root->transaction = NULL;
  run->failed = had_failed;
  if (!mr_transaction_end (transaction, passed && !went_on, &error))
    fail (self, error);
  /* An item that was still changing has not failed. */
  if (subjob->failure.error && !mr_subjob_ends_job (subjob))
    mr_transaction_may_commit (transaction, NULL);
  if (mr_transaction_was_dropped (transaction)) {
    mr_subjob_forget_failure (subjob);
    return ATTEMPT_DROPPED;
  }
  if (passed && went_on)
    fail (self, g_error_new (MR_ERROR, MR_ERROR_DATA, "not all of its work was done: %s", run->last_failure));
  if (!subjob->failure.error)
    return ATTEMPT_COMMITTED;
  return mr_subjob_ends_job (subjob) ? ATTEMPT_ENDS_JOB : ATTEMPT_FAILED;
}

/* With those of earlier processes, if the item has an id to know it by. Gives 0 with an error. */
static guint64
count_failure (const Listener *self, const MrLedgerKey *key, guint64 so_far, GError **error)
{
  return key && self->params->retries ? mr_attempts_add (self->params->state, key, error) : so_far + 1;
}

static void
forget_failures (const Listener *self, const MrLedgerKey *key)
{
  if (key && self->params->retries)
    mr_attempts_forget (self->params->state, key);
}

static gboolean
acknowledge (Listener *self, const MrArrival *item, const MrTransaction *transaction)
{
  GError *error = NULL;

  if (!self->kind->acknowledge (self->source, &error))
    return fail (self, error);
  if (mr_transaction_was_repeated (transaction))
    mr_run_log (self->source->run, MR_LOG_INFO, "%s: %s has come before, and was not written twice",
                self->source->id, item->name);
  count (self, ACKNOWLEDGED, TRUE);
  count (self, REPEATED, mr_transaction_was_repeated (transaction));
  count (self, WITHOUT_ID, item->id.size == 0);
  self->n_items++;
  return TRUE;
}

static gboolean
give_up (Listener *self, const MrArrival *item)
{
  MrStep *source = self->source;
  GError *error = NULL;

  if (!self->kind->sets_aside (source)) {
    mr_run_log (source->run, MR_LOG_ERROR, "%s: %s has failed, and stays where it is for the next run",
                source->id, item->name);
    return FALSE;
  }
  if (!mr_subjob_absorb_failure (source->subjob))
    return FALSE;
  if (!self->kind->set_aside (source, source->run->last_failure, &error))
    return fail (self, error);
  mr_step_warn (source, "%s has failed, and was set aside", item->name);
  count (self, SET_ASIDE, TRUE);
  self->n_items++;
  return TRUE;
}

/* FALSE if the subjob has failed. */
static gboolean
take (Listener *self, const MrArrival *item)
{
  g_autoptr (MrTransaction) transaction = mr_transaction_new (self->source, item, self->contexts);
  const MrLedgerKey *key = mr_transaction_key (transaction);
  g_autoptr (GError) error = NULL;

  for (guint64 failures = 0;;) {
    Attempt outcome = attempt (self, transaction);

    if (outcome == ATTEMPT_COMMITTED)
      forget_failures (self, key);
    if (outcome != ATTEMPT_FAILED)
      return outcome == ATTEMPT_COMMITTED ? acknowledge (self, item, transaction)
                                          : outcome == ATTEMPT_DROPPED;
    if (!(failures = count_failure (self, key, failures, &error))) {
      mr_run_log (self->source->run, MR_LOG_ERROR, "%s: state: %s", self->source->id, error->message);
      return FALSE;
    }
    if (failures > (guint64) self->params->retries) {
      gboolean goes_on = give_up (self, item);

      forget_failures (self, key);
      return goes_on;
    }
    if (!mr_subjob_absorb_failure (self->source->subjob))
      return FALSE;
    mr_step_warn (self->source, "%s has failed; retry %" G_GUINT64_FORMAT " of %" G_GINT64_FORMAT " follows",
                  item->name, failures, self->params->retries);
    if (!rest (self, mr_back_off (self->params->retry_delay, failures)))
      return TRUE;
    count (self, RETRIED, TRUE);
  }
}

static gint64
time_left (gint64 limit, gint64 since)
{
  return limit == MR_UNSET ? G_MAXINT64 : MAX (limit - (mr_millis () - since), 0);
}

static gboolean
wants_more (const Listener *self)
{
  return self->n_items != self->params->most_items && time_left (self->params->run_time, self->began) > 0
         && mr_cancel_check (self->stop, NULL);
}

static gboolean
listen (Listener *self)
{
  const MrEndlessParams *params = self->params;

  for (MrNext next = MR_NEXT_IDLE; wants_more (self); pulse (self)) {
    gint64 idle_left = next == MR_NEXT_BUSY ? G_MAXINT64 : time_left (params->idle_time, self->last_busy);
    gint64 run_left = time_left (params->run_time, self->began);
    g_autoptr (GError) error = NULL;
    MrArrival item = { 0 };

    next = self->kind->next (self->source, MIN (MIN (idle_left, run_left), PULSE_MILLIS), self->stop, &item,
                             &error);
    if (next == MR_NEXT_FAILED)
      return g_error_matches (error, MR_ERROR, MR_ERROR_STOPPED) || fail (self, g_steal_pointer (&error));
    if (next == MR_NEXT_ITEM && !take (self, &item))
      return FALSE;
    if (next != MR_NEXT_IDLE)
      self->last_busy = mr_millis ();
    else if (idle_left == 0)
      break;
  }
  return TRUE;
}

/* A job that would only come back to the source has to be stopped. */
static gboolean
may_go_on (const Listener *self, GError **error)
{
  const MrSubjob *subjob = self->source->subjob;

  return mr_cancel_check (subjob->within || subjob->run->depth ? self->stop : subjob->run->options.cancel,
                          error);
}

void
mr_endless_run (MrStep *source)
{
  MrCancel *cancel = source->run->options.cancel;
  Listener self = { source, source->component->endless, source->params, .began = mr_millis (),
                    .last_busy = mr_millis () };
  GError *error = NULL;

  self.contexts = mr_run_context_values (source);
  self.stop = cancel ? mr_cancel_begin_grace (cancel) : NULL;
  if (listen (&self) && !may_go_on (&self, &error))
    fail (&self, error);
  if (cancel)
    mr_cancel_end_grace (cancel);
  g_hash_table_unref (self.contexts);
}
