/* Carries the batches of a flow through its stages, on as many threads as help.
 *
 * A worker frames a batch and takes it through stage after stage while it is hot in cache. An ordered stage
 * admits batches by number. One that comes early waits in that stage's queue, and its worker goes on to other
 * work; whoever lets the batch before it through wakes it. Settling is the last ordered stage.
 *
 * Every batch meets the stages in the same order, and the oldest is never refused, so there is no deadlock.
 * The queues are bounded because a batch starts only within a window past the oldest. */
#include "engine/expr/puts.h"
#include "engine/io/thread.h"
#include "engine/run/task.h"

enum {
  USUAL_ROWS = 2048,
  /* A row may grow vastly on its way, as by a lookup of documents. So a few go first, to be weighed. */
  FIRST_ROWS = 16,
  HEAVY_BATCH = 64 << 20,
  BATCHES_PER_THREAD = 3,
  /* Sleeping and waking cost more than most waits here last. */
  SPIN_NANOSECONDS = 150 * 1000,
};

typedef struct {
  guint64 next;     /* the number that it admits */
  MrTask **waiting; /* by number, modulo the window */
} Queue;

typedef struct {
  MrFlow *flow;
  MrRun *run;
  guint n_stages; /* without settling */
  guint32 most_rows;
  guint most_threads, window;
  gboolean spins;
  int failed; /* atomic: batches still under way only go through the motions */

  /* The lock guards all below. It is libuv's, which thread sanitizers can see. */
  uv_mutex_t lock;
  uv_cond_t changed;
  int changes; /* atomic: counts the broadcasts, for those that spin */
  guint sleepers;
  Queue *queues;   /* for each stage, and for settling */
  GQueue admitted; /* oldest first */
  guint64 started, settled;
  gsize batch_size;  /* the memory that the last settled one took */
  guint32 next_rows; /* fewer than the most after a batch that was heavy, or had to go in pieces */
  gboolean tries_first;
  gboolean framing, exhausted;
  uv_thread_t *threads;
  guint n_threads;
} Scheduler;

static void
announce (Scheduler *self)
{
  g_atomic_int_inc (&self->changes);
  if (self->sleepers)
    uv_cond_broadcast (&self->changed);
}

static void
await_change (Scheduler *self)
{
  int seen = g_atomic_int_get (&self->changes);

  if (self->spins) {
    guint64 until = uv_hrtime () + SPIN_NANOSECONDS;

    uv_mutex_unlock (&self->lock);
    while (g_atomic_int_get (&self->changes) == seen && uv_hrtime () < until)
      continue;
    uv_mutex_lock (&self->lock);
  }
  if (g_atomic_int_get (&self->changes) == seen) {
    self->sleepers++;
    uv_cond_wait (&self->changed, &self->lock);
    self->sleepers--;
  }
}

static int
compare_numbers (gconstpointer a, gconstpointer b, gpointer unused)
{
  return ((const MrTask *) a)->number < ((const MrTask *) b)->number ? -1 : 1;
}

static gboolean
is_ordered (const Scheduler *self, guint stage)
{
  return stage == self->n_stages
         || g_array_index (self->flow->stages, MrStage, stage).kind == MR_STAGE_ORDERED;
}

static void
run_stage (Scheduler *self, MrTask *task)
{
  if (task->stage == self->n_stages) {
    task->ended = !mr_task_settle (task, 0, self->flow->steps->len - 1);
  } else {
    mr_task_run_stage (task, &g_array_index (self->flow->stages, MrStage, task->stage));
    if (task->stage + 1 == self->n_stages)
      mr_task_assemble (task);
  }
  if (task->ended) {
    g_atomic_int_set (&self->failed, TRUE);
    mr_cancel_set (self->run->halt);
  }
}

/* Runs the task's next stage, and the parallel ones after it if it is one. Called and left with the lock. */
static void
run_stages (Scheduler *self, MrTask *task)
{
  gboolean ordered = is_ordered (self, task->stage);

  uv_mutex_unlock (&self->lock);
  do {
    if (!g_atomic_int_get (&self->failed))
      run_stage (self, task);
    task->stage++;
  } while (!ordered && !is_ordered (self, task->stage));
  uv_mutex_lock (&self->lock);
}

static void
size_next_batch (Scheduler *self, const MrTask *settled)
{
  gboolean was_trial = self->tries_first && settled->number == 0;
  guint64 rows = was_trial ? self->most_rows : self->next_rows + self->next_rows / 16 + 1;

  self->batch_size = mr_arena_size (settled->arena);
  if (was_trial || self->batch_size > HEAVY_BATCH)
    rows = MIN (rows, (guint64) settled->origin.count * HEAVY_BATCH / MAX (self->batch_size, 1));
  self->next_rows = CLAMP (rows, 1, self->most_rows);
}

/* Until the task is settled or has to wait. */
static void
carry (Scheduler *self, MrTask *task)
{
  while (task->stage <= self->n_stages) {
    Queue *queue = is_ordered (self, task->stage) ? &self->queues[task->stage] : NULL;

    if (queue && queue->next != task->number) {
      queue->waiting[task->number % self->window] = task;
      return;
    }
    run_stages (self, task);
    if (queue) {
      MrTask *successor = g_steal_pointer (&queue->waiting[++queue->next % self->window]);

      if (successor)
        g_queue_insert_sorted (&self->admitted, successor, compare_numbers, NULL);
      announce (self);
    }
  }
  self->settled++;
  size_next_batch (self, task);
  uv_mutex_unlock (&self->lock);
  mr_task_make_room (task);
  uv_mutex_lock (&self->lock);
  mr_task_put_back (task);
}

/* A piece cannot wait in a queue, so its worker waits until the batch is the oldest, at which point every
 * ordered stage is free for it. Meanwhile it carries older batches, which might otherwise have no worker. */
static gboolean
pass_piece (MrTask *task, gpointer data)
{
  Scheduler *self = data;

  uv_mutex_lock (&self->lock);
  self->next_rows = MIN (self->next_rows, MAX (task->origin.count / 2, 1));
  while (self->settled != task->number) {
    const MrTask *first = g_queue_peek_head (&self->admitted);

    if (first && first->number < task->number)
      carry (self, g_queue_pop_head (&self->admitted));
    else
      await_change (self);
  }
  uv_mutex_unlock (&self->lock);
  return !g_atomic_int_get (&self->failed) && mr_task_pass_piece (task);
}

/* It stays where it is until `task` has left the stage. A piece is in no queue's turn. */
static MrTask *
find_ahead (const MrTask *task, guint distance, gpointer data)
{
  Scheduler *self = data;

  if (task->horizon || distance >= self->window)
    return NULL;
  uv_mutex_lock (&self->lock);
  MrTask *later = self->queues[task->stage].waiting[(task->number + distance) % self->window];
  uv_mutex_unlock (&self->lock);
  return later;
}

static gboolean
may_start (const Scheduler *self)
{
  guint64 under_way = self->started - self->settled;

  if (self->framing || self->exhausted || g_atomic_int_get (&self->failed))
    return FALSE;
  return under_way == 0
         || (under_way < self->window
             && (under_way + 1) * self->batch_size <= mr_run_batch_memory (self->run));
}

static void work (void *data);

static void
add_worker (Scheduler *self)
{
  /* Without it the job is slower, but the same. */
  if (mr_thread_start (&self->threads[self->n_threads], work, self))
    self->n_threads++;
}

/* NULL at the end of the input. */
static MrTask *
start_task (Scheduler *self)
{
  MrTask *task = mr_task_take (self->run);
  guint64 number = self->started;
  guint32 most_rows = self->next_rows;

  self->framing = TRUE;
  uv_mutex_unlock (&self->lock);
  gboolean has_work = mr_task_start (task, self->flow, number, most_rows);
  task->pass_piece = pass_piece;
  task->find_ahead = find_ahead;
  task->runner = self;
  uv_mutex_lock (&self->lock);
  self->framing = FALSE;
  self->exhausted = !has_work || task->framing_error;
  announce (self);
  if (!has_work) {
    mr_task_put_back (task);
    return NULL;
  }
  /* Each batch after the first full one brings one more thread, so a tiny job starts none. */
  if (self->started++ > (guint) self->tries_first && self->n_threads + 1 < self->most_threads
      && !g_atomic_int_get (&self->failed))
    add_worker (self);
  return task;
}

static gboolean
is_done (const Scheduler *self)
{
  return (self->exhausted || g_atomic_int_get (&self->failed)) && !self->framing
         && self->started == self->settled;
}

static void
work (void *data)
{
  Scheduler *self = data;

  uv_mutex_lock (&self->lock);
  while (!is_done (self)) {
    MrTask *task = g_queue_pop_head (&self->admitted);

    if (!task && may_start (self))
      task = start_task (self);
    else if (!task)
      await_change (self);
    if (task)
      carry (self, task);
  }
  uv_mutex_unlock (&self->lock);
}

static guint32
most_rows_of (const MrFlow *flow)
{
  guint32 given = flow->subjob->run->options.batch_rows, most = given ? given : USUAL_ROWS;

  for (guint i = 0; i < flow->steps->len; i++) {
    const MrStep *step = flow->steps->pdata[i];

    if (step->most_rows)
      most = MIN (most, step->most_rows);
  }
  return most;
}

static guint
window_of (const MrFlow *flow)
{
  guint ahead = 0;

  for (guint i = 0; i < flow->steps->len; i++)
    ahead = MAX (ahead, ((const MrStep *) flow->steps->pdata[i])->look_ahead);
  return MAX (flow->subjob->run->options.threads * BATCHES_PER_THREAD, 2 * ahead);
}

void
mr_run_in_batches (MrFlow *flow)
{
  MrRun *run = flow->subjob->run;
  Scheduler self = { .flow = flow, .run = run, .n_stages = flow->stages->len };

  self.most_rows = most_rows_of (flow);
  self.tries_first = !run->options.batch_rows && self.most_rows > FIRST_ROWS;
  self.next_rows = self.tries_first ? FIRST_ROWS : self.most_rows;
  self.most_threads = run->options.threads;
  self.window = window_of (flow);
  self.spins = self.most_threads <= run->cores;
  self.threads = g_new (uv_thread_t, self.most_threads);
  self.queues = g_new0 (Queue, self.n_stages + 1);
  for (guint stage = 0; stage <= self.n_stages; stage++)
    if (is_ordered (&self, stage))
      self.queues[stage].waiting = g_new0 (MrTask *, self.window);
  if (uv_mutex_init (&self.lock) != 0 || uv_cond_init (&self.changed) != 0)
    g_error ("cannot make a lock");

  work (&self);

  for (guint i = 0; i < self.n_threads; i++)
    uv_thread_join (&self.threads[i]);
  if (self.failed)
    mr_sequences_rewind (mr_env_settings (run->env)->sequences);
  mr_puts_rewind (run->env);
  mr_cancel_reset (run->halt);
  uv_cond_destroy (&self.changed);
  uv_mutex_destroy (&self.lock);
  for (guint stage = 0; stage <= self.n_stages; stage++)
    g_free (self.queues[stage].waiting);
  g_free (self.queues);
  g_free (self.threads);
}
