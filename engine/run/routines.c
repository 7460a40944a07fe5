/* The job's <routine> elements. */
#include "engine/expr/code.h"
#include "engine/io/input.h"
#include "engine/run/fill.h"

typedef struct {
  char *file, *source;
} Routine;

const MrParam mr_routine_params[] = {
  { .name = "file",
    MR_PATH (Routine, file),
    .main = TRUE,
    .doc = "A file in UTF-8 with the source of one Java class." },
  { .name = "source",
    MR_STATEMENTS (Routine, source),
    .main = TRUE,
    .doc = "The source itself, written as the element's text." },
  { .name = NULL },
};

static gboolean
add_routine (MrRun *run, const Routine *routine, GError **error)
{
  if (!routine->file == !routine->source)
    return mr_fail (error, MR_ERROR_INVALID, "<routine> needs either \"file\" or the source of a class");
  if (routine->source)
    return mr_env_add_routine (run->env, mr_text_of (routine->source), error);

  g_autoptr (GString) source = mr_input_slurp (routine->file, MR_SOURCE_MOST_BYTES, error);
  if (!source)
    return FALSE;
  if (mr_env_add_routine (run->env, (MrText){ source->str, source->len }, error))
    return TRUE;
  g_prefix_error (error, "%s: ", routine->file);
  return FALSE;
}

void
mr_routines_load (MrRun *run)
{
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];
    g_autoptr (GError) error = NULL;

    if (strcmp (node->name, "routine") != 0)
      continue;

    Routine *routine = mr_run_own (run, g_new0 (Routine, 1), g_free);
    if (mr_fill (run, NULL, node, mr_routine_params, NULL, routine) && !add_routine (run, routine, &error))
      mr_run_remark (run->problems, node, node->line, NULL, "%s", error->message);
  }
}
