/* Binds and runs the pruned job, whose last step hands the rows over. */
#include "engine/run/previewer.h"

#include <fcntl.h>
#include <unistd.h>
#include <uv.h>

/* For a step that goes on making rows of one, and so is out of a cap's reach. */
enum { SURPLUS_MICROSECONDS = 200 * 1000 };

static MrPreviewer *
previewer_of (const MrStep *step)
{
  return step->run->options.previewer;
}

/* The preview's own steps */

static void
finish_early (MrPreviewer *self)
{
  self->is_done = TRUE;
  mr_cancel_set (self->cancel);
}

static void
tap_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrPreviewer *self = previewer_of (step);

  if (!self->full_since && !self->request.take (step, task, batch, self->request.data)) {
    self->full_since = g_get_monotonic_time ();
  } else if (self->full_since && self->request.hurries
             && g_get_monotonic_time () - self->full_since > SURPLUS_MICROSECONDS) {
    mr_preview_note_cut (self, mr_flow_source (step->flow), MR_CUT_RECORDS, step->counts.rows_in);
    finish_early (self);
  }
}

static gboolean
tap_bind (MrStep *step, GError **error)
{
  previewer_of (step)->tap = step;
  mr_step_add_stage (step, MR_STAGE_ORDERED, tap_push);
  return TRUE;
}

static gboolean
tap_commit (MrStep *step, GError **error)
{
  const GPtrArray *models = mr_flow_source (step->flow)->models;

  for (guint i = 0; i < models->len; i++)
    if (((const MrStep *) models->pdata[i])->component == &mr_turn)
      mr_preview_note_cut (previewer_of (step), models->pdata[i], MR_CUT_TURN, 1);
  finish_early (previewer_of (step));
  return TRUE;
}

const MrComponent mr_preview_tap = {
  .name = "preview",
  .inputs = MR_PORTS ({ .name = "from" }),
  .bind = tap_bind,
  .commit = tap_commit,
};

static const MrSchema *
stand_in_wants (MrStep *step, GError **error)
{
  MrStep *original = g_hash_table_lookup (previewer_of (step)->whole->steps_by_id, step->id);

  return original->component->wants (original, error);
}

const MrComponent mr_preview_stand_in = {
  .name = "stand-in",
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .wants = stand_in_wants,
};

/* Binding */

static void
obstacle_clear (gpointer data)
{
  MrObstacle *obstacle = data;

  g_free (obstacle->step);
  g_free (obstacle->message);
  *obstacle = (MrObstacle){ 0 };
}

static GArray *
obstacles_new (void)
{
  GArray *obstacles = g_array_new (FALSE, FALSE, sizeof (MrObstacle));

  g_array_set_clear_func (obstacles, obstacle_clear);
  return obstacles;
}

static void
set_obstacle (MrPreviewer *self, MrObstacleKind kind, const char *step, const char *message)
{
  self->result.obstacle =
      (MrObstacle){ mr_preview_classify (self, message, kind), g_strdup (step), g_strdup (message) };
}

static gboolean
is_own_remark (const MrRun *run, const MrRemark *remark)
{
  const char *file = run->job->file;

  return !remark->where || !file
         || (g_str_has_prefix (remark->where, file) && strchr (":", remark->where[strlen (file)]));
}

/* The problem of a child job is that of the step that runs it, which has its input but is not bound. */
static const char *
find_caller (const MrRun *run)
{
  for (guint i = 0; i < run->steps->len; i++) {
    const MrStep *step = run->steps->pdata[i];

    if (step->binding == MR_BROKEN && step->input)
      return step->id;
  }
  return NULL;
}

static void
take_problem (MrPreviewer *self, const MrRun *run)
{
  const MrRemark *first = run->problems->pdata[0];
  g_autofree char *whole = mr_remark_text (first);
  const char *id =
      first->step && g_hash_table_contains (self->whole->steps_by_id, first->step) ? first->step : NULL;

  if (is_own_remark (run, first))
    set_obstacle (self, MR_OBSTACLE_PROBLEM, id, first->message);
  else
    set_obstacle (self, MR_OBSTACLE_PROBLEM, find_caller (run), whole);
}

static void
bind_ancestry (MrPreviewer *self, MrStep *target, GHashTable *barred)
{
  MrRunOptions options = self->whole->options;

  options.components = (const MrComponent *const *) self->components->pdata;
  options.previewer = self;
  options.cancel = self->cancel;
  options.threads = 1;
  options.log_level = MR_LOG_ERROR;
  options.overrides = NULL; /* they are in the nodes by now */
  self->tap = NULL;
  self->result.connects = FALSE;
  g_clear_pointer (&self->run, mr_run_free);
  g_clear_pointer (&self->ancestry, mr_ancestry_free);
  self->ancestry = mr_ancestry_new (target, barred);
  self->run = mr_run_new (mr_prune (self->whole, self->ancestry, self->request.output), &options);
}

/* Leaves out one obstacle after another, for as long as there can be rows without it. */
static gboolean
bind_job (MrPreviewer *self, MrStep *target)
{
  g_autoptr (GHashTable) barred = g_hash_table_new (NULL, NULL);
  MrObstacle *obstacle = &self->result.obstacle;

  for (;;) {
    bind_ancestry (self, target, barred);
    if (self->run->problems->len == 0)
      return TRUE;
    take_problem (self, self->run);

    MrStep *step = obstacle->step ? g_hash_table_lookup (self->whole->steps_by_id, obstacle->step) : NULL;
    if (!step || obstacle->kind == MR_OBSTACLE_SERVER || g_hash_table_contains (self->ancestry->vital, step)
        || !g_hash_table_add (barred, step))
      return FALSE;
    g_array_append_val (self->result.left_out, *obstacle);
    *obstacle = (MrObstacle){ 0 };
  }
}

/* Running */

static void
watch_clock (void *data)
{
  MrPreviewer *self = data;

  if (mr_cancel_sleep (self->cancel, self->request.patience, NULL))
    mr_cancel_set (self->cancel);
}

/* The stop that ends a preview is no error of the steps that it finds at work. Gives the last of those. */
static const MrStep *
forget_stops (const MrRun *run)
{
  const MrStep *stopped = NULL;

  for (guint i = 0; i < run->subjobs->len; i++) {
    const MrFailure *failure = &((const MrSubjob *) run->subjobs->pdata[i])->failure;

    if (g_error_matches (failure->error, MR_ERROR, MR_ERROR_STOPPED)) {
      g_clear_pointer (&failure->step->result.error_message, g_free);
      stopped = failure->step;
    }
  }
  return stopped;
}

static void
take_outcome (MrPreviewer *self)
{
  const MrStep *stopped = forget_stops (self->run);
  g_auto (GStrv) failure = self->run->last_failure ? g_strsplit (self->run->last_failure, ": ", 2) : NULL;

  if (failure)
    set_obstacle (self, MR_OBSTACLE_FAILURE, failure[0], failure[1]);
  else if (!self->is_done && mr_run_end (self->run) == MR_END_STOPPED)
    set_obstacle (self, MR_OBSTACLE_FAILURE, stopped ? stopped->id : NULL, "it has taken too long");
  else if (!self->is_done && self->tap && self->tap->subjob->within)
    set_obstacle (self, MR_OBSTACLE_FAILURE, NULL, "the iteration around this step has no turn");
  else if (!self->is_done)
    set_obstacle (self, MR_OBSTACLE_FAILURE, NULL, "the job ends before it comes to this step");
}

static void
execute (MrPreviewer *self)
{
  uv_thread_t clock;
  gboolean is_watched = self->request.patience && uv_thread_create (&clock, watch_clock, self) == 0;

  mr_run_execute (self->run);
  mr_cancel_set (self->cancel);
  if (is_watched)
    uv_thread_join (&clock);
  take_outcome (self);
  self->result.tap = self->tap;
  self->result.n_rows = self->tap ? self->tap->result.counts.rows_in : 0;
  for (guint i = 0; i < mr_run_n_steps (self->run); i++) {
    const MrStepResult *step = mr_run_step (self->run, i);

    if (step->runs && step->component != &mr_preview_tap && step->component != &mr_preview_stand_in)
      g_ptr_array_add (self->result.steps, (MrStepResult *) step);
  }
}

static void
cut_clear (gpointer cut)
{
  g_free (((MrCut *) cut)->step);
}

static MrPreviewer *
previewer_new (MrRun *whole, const MrPreviewRequest *request)
{
  MrPreviewer *self = g_new (MrPreviewer, 1);

  *self = (MrPreviewer){ .result = { .steps = g_ptr_array_new (),
                                     .cuts = g_array_new (FALSE, FALSE, sizeof (MrCut)),
                                     .left_out = obstacles_new (),
                                     .effects = g_ptr_array_new () },
                         .request = *request,
                         .whole = whole,
                         .components = g_ptr_array_new_null_terminated (0, NULL, TRUE),
                         .cancel = mr_cancel_new (whole->options.cancel),
                         .nowhere = open ("/dev/null", O_WRONLY | O_CLOEXEC),
                         .refusals = obstacles_new (),
                         .readings = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  g_array_set_clear_func (self->result.cuts, cut_clear);
  for (const MrComponent *const *component = whole->options.components; *component; component++)
    g_ptr_array_add (self->components, (MrComponent *) *component);
  g_ptr_array_add (self->components, (MrComponent *) &mr_preview_tap);
  g_ptr_array_add (self->components, (MrComponent *) &mr_preview_stand_in);
  return self;
}

MrPreview *
mr_preview_run (MrRun *whole, const MrPreviewRequest *request)
{
  MrPreviewer *self = previewer_new (whole, request);
  g_autofree char *id = g_strndup (request->output, strcspn (request->output, "."));
  g_autofree char *unknown = g_strdup_printf ("there is no step \"%s\"", id);
  MrStep *target = g_hash_table_lookup (whole->steps_by_id, id);

  if (!target && whole->steps->len == 0 && whole->problems->len)
    take_problem (self, whole);
  else if (!target)
    set_obstacle (self, MR_OBSTACLE_PROBLEM, NULL, unknown);
  else if (bind_job (self, target))
    execute (self);
  if (self->ancestry)
    g_ptr_array_extend (self->result.effects, self->ancestry->effects, NULL, NULL);
  return &self->result;
}

void
mr_preview_free (MrPreview *preview)
{
  MrPreviewer *self = (MrPreviewer *) preview;

  g_clear_pointer (&self->run, mr_run_free);
  g_clear_pointer (&self->ancestry, mr_ancestry_free);
  g_ptr_array_unref (self->components);
  mr_cancel_free (self->cancel);
  close (self->nowhere);
  g_array_unref (self->refusals);
  g_hash_table_unref (self->readings);
  obstacle_clear (&preview->obstacle);
  g_ptr_array_unref (preview->steps);
  g_array_unref (preview->cuts);
  g_array_unref (preview->left_out);
  g_ptr_array_unref (preview->effects);
  g_free (self);
}

gboolean
mr_run_dies_of_bad_row (const MrRun *run, const char *id)
{
  const MrStep *step = g_hash_table_lookup (run->steps_by_id, id);

  for (guint i = 0; step && i < step->consumers->len; i++)
    if (g_str_has_suffix (((const MrStep *) step->consumers->pdata[i])->common.from, ".reject"))
      return FALSE;
  return step && step->common.die_on_error;
}
