#include "engine/expr/library/platform.h"
#include "engine/run/step-paths.h"

enum { MOST_DEPTH = 100, MOST_STACK_MIB = 2 };

/* Where this thread's stack stood at its outermost call of a job, or 0. */
static __thread guintptr stack_start;

/* A bound job. The root keeps them all. */
typedef struct {
  char *file, *context_set;
  MrRun *run;      /* NULL while it is being bound */
  char *shape;     /* what it was bound with */
  gboolean learns; /* a step takes its columns from its data, so the binding serves one execution */
  gboolean busy;   /* it is being bound, or runs */
} Child;

static void
child_free (gpointer data)
{
  Child *child = data;

  g_clear_pointer (&child->run, mr_run_free);
  g_free (child->file);
  g_free (child->context_set);
  g_free (child->shape);
  g_free (child);
}

/* The values of the parameters that shape columns, under the contexts as they are now. */
static char *
shape_of (const MrRun *run)
{
  GString *shape = g_string_new (NULL);

  for (guint i = 0; i < run->shapers->len; i++) {
    g_autofree char *text = mr_setting_evaluate (run->shapers->pdata[i], NULL, 0, NULL);

    g_string_append_printf (shape, "%zd:%s", text ? (gssize) strlen (text) : -1, text ? text : "");
  }
  return g_string_free (shape, FALSE);
}

static Child *
find_child (const MrRun *root, const MrJobCall *call, gboolean may_be_busy)
{
  g_autofree char *file = g_canonicalize_filename (call->file, NULL);

  for (guint i = 0; root->children && i < root->children->len; i++) {
    Child *child = root->children->pdata[i];

    if (strcmp (child->file, file) == 0 && g_strcmp0 (child->context_set, call->context_set) == 0
        && (may_be_busy || !child->busy))
      return child;
  }
  return NULL;
}

static gboolean
check_depth (const MrRun *caller, const MrJobCall *call, GError **error)
{
  /* Each job may lie deep in its caller's turns. */
  if (stack_start && stack_start - (guintptr) __builtin_frame_address (0) > MOST_STACK_MIB << 20)
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s: jobs and their turns lie within each other past the limit of %d MiB of stack",
                    call->file, MOST_STACK_MIB);
  return caller->depth < MOST_DEPTH
         || mr_fail (error, MR_ERROR_INVALID, "%s: jobs call each other more than %d deep", call->file,
                     MOST_DEPTH);
}

/* It may have problems. */
static Child *
load_child (const MrRun *caller, const MrJobCall *call, GError **error)
{
  MrRun *root = caller->root;
  MrNode *job = check_depth (caller, call, error) ? root->options.read_job (call->file, error) : NULL;

  if (!job)
    return NULL;

  Child *child = g_new0 (Child, 1);
  *child = (Child){ g_canonicalize_filename (call->file, NULL), g_strdup (call->context_set), .busy = TRUE };
  if (!root->children)
    root->children = g_ptr_array_new_with_free_func (child_free);
  g_ptr_array_add (root->children, child);

  MrRunOptions options = root->options;
  options.context_set = child->context_set;
  options.contexts = options.context_params = options.overrides = NULL;
  child->run = mr_run_load (job, &options, call, caller);
  child->shape = shape_of (child->run);
  for (guint i = 0; i < child->run->subjobs->len; i++)
    child->learns |= !((const MrSubjob *) child->run->subjobs->pdata[i])->planned;
  child->busy = FALSE;
  return child;
}

static gboolean
same_remark (gconstpointer a, gconstpointer b)
{
  const MrRemark *x = a, *y = b;

  return g_strcmp0 (x->where, y->where) == 0 && g_strcmp0 (x->step, y->step) == 0
         && strcmp (x->message, y->message) == 0;
}

/* Each says which file it is about. */
static void
copy_remarks (const MrRun *child, const GPtrArray *remarks, GPtrArray *list)
{
  for (guint i = 0; i < remarks->len; i++) {
    MrRemark remark = *(const MrRemark *) remarks->pdata[i];

    remark.where = remark.where ? remark.where : child->job->file;
    if (!g_ptr_array_find_with_equal_func (list, &remark, same_remark, NULL)) {
      remark = (MrRemark){ g_strdup (remark.where), g_strdup (remark.step), g_strdup (remark.message),
                           remark.node };
      g_ptr_array_add (list, g_memdup2 (&remark, sizeof remark));
    }
  }
}

/* Gives a child that is not busy the call's contexts. FALSE if it must be bound anew for those. */
static gboolean
suits (Child *child, const MrJobCall *call, const MrRun *caller)
{
  child->run->call = call;
  child->run->caller = caller;
  if (!child->run->env || !mr_contexts_assign (child->run, NULL))
    return FALSE;

  g_autofree char *shape = shape_of (child->run);
  return strcmp (shape, child->shape) == 0;
}

gboolean
mr_step_check_job (MrStep *step, const MrJobCall *call, GError **error)
{
  MrRun *run = step->run;
  Child *child = find_child (run->root, call, TRUE);

  /* A job that calls itself is being checked already. */
  if (child && child->busy)
    return TRUE;
  if (child && !suits (child, call, run)) {
    g_ptr_array_remove (run->root->children, child);
    child = NULL;
  }
  if (!child && !(child = load_child (run, call, error)))
    return FALSE;
  copy_remarks (child->run, child->run->notes, run->notes);
  if (child->run->problems->len && call->is_partial && child->run->shapers->len) {
    mr_step_note (step, "the columns of %s depend on the contexts that it is given, so it was not checked",
                  call->file);
    return TRUE;
  }
  copy_remarks (child->run, child->run->problems, run->problems);
  return child->run->problems->len == 0;
}

gboolean
mr_step_check_argument (MrStep *step, const MrJobCall *call, const char *name, GError **error)
{
  const Child *child = find_child (step->run->root, call, FALSE);
  gboolean is_known = FALSE;

  for (guint i = 0; i < call->n_arguments; i++)
    is_known |= strcmp (call->arguments[i].name, name) == 0;
  return !child
         || ((child->run->params.lenient_contexts || mr_contexts_check_name (child->run, name, error))
             && (is_known || !child->run->env || mr_step_paths_bind_child (step, child->run, name, error)));
}

void
mr_children_try_ahead (MrRun *root)
{
  for (guint i = 0; i < root->children->len; i++) {
    MrRun *run = ((const Child *) root->children->pdata[i])->run;

    mr_run_try_ahead (run);
    copy_remarks (run, run->notes, root->notes);
  }
}

/* A bound job that has the call's contexts. */
static Child *
prepare (const MrRun *caller, const MrJobCall *call, GError **error)
{
  Child *child = find_child (caller->root, call, FALSE);

  if (child) {
    gboolean is_spent = child->run->problems->len || (child->learns && child->run->executes);

    child->run->executes = TRUE;
    if (!is_spent && suits (child, call, caller))
      return child;
    g_ptr_array_remove (caller->root->children, child);
  }
  if (!(child = load_child (caller, call, error)))
    return NULL;
  if (child->run->problems->len) {
    g_autofree char *problem = mr_remark_text (child->run->problems->pdata[0]);

    mr_fail (error, MR_ERROR_INVALID, "%s", problem);
    return NULL;
  }
  child->run->executes = TRUE;
  return mr_contexts_assign (child->run, error) ? child : NULL;
}

gboolean
mr_step_run_job (MrStep *step, const MrJobCall *call, MrJobOutcome *outcome, GError **error)
{
  MrRun *caller = step->run;
  Child *child = check_depth (caller, call, error) ? prepare (caller, call, error) : NULL;

  if (!child)
    return FALSE;

  MrRun *run = child->run;
  for (guint i = 0; i < call->n_arguments && !run->params.lenient_contexts; i++)
    if (!mr_contexts_check_name (run, call->arguments[i].name, error))
      return FALSE;
  run->depth = caller->depth + 1;
  mr_job_identify (run, step);
  mr_env_restart (run->env, call->isolated ? NULL : mr_env_settings (caller->env)->sequences);
  if (!call->isolated)
    mr_copy_system_properties (caller->env, run->env);
  child->busy = TRUE;

  guintptr outer_start = stack_start;
  stack_start = outer_start ? outer_start : (guintptr) __builtin_frame_address (0);

  int code = mr_run_phases (run);
  stack_start = outer_start;
  child->busy = FALSE;
  if (!call->isolated)
    mr_copy_system_properties (run->env, caller->env);
  copy_remarks (run, run->notes, caller->notes);
  *outcome = (MrJobOutcome){ run,
                             code,
                             .failed = call->isolated ? code != MR_EXIT_DONE : run->failed || run->has_code,
                             .has_code = run->has_code && !call->isolated,
                             .ends_caller = run->end == MR_END_EXITED && !call->isolated,
                             .failure = run->last_failure };
  if (run->end == MR_END_CLOSED)
    return mr_output_flush (run->out, error);
  return run->end != MR_END_STOPPED || mr_fail (error, MR_ERROR_STOPPED, "stopped before the end");
}
