/* Runs its subjob for each assertion that is tested. */
#include "components/control/catcher.h"

typedef struct {
  MrCatcher catcher;
  gboolean hears_failures;
} Params;

static const MrNamedType columns[] = {
  { "origin", MR_TYPE_STRING },
  { "status", MR_TYPE_STRING },
  { "substatus", MR_TYPE_STRING },
  { "description", MR_TYPE_STRING },
};

static gboolean
assertions_bind (MrStep *step, GError **error)
{
  mr_catcher_bind (step, FALSE, columns, G_N_ELEMENTS (columns));
  return TRUE;
}

static gboolean
assertions_hear (MrStep *step, const MrEvent *event)
{
  const gboolean is_failure = event->kind == MR_EVENT_FAILURE || event->kind == MR_EVENT_DEATH;

  if (is_failure ? !((const Params *) mr_step_params (step))->hears_failures
                 : event->kind != MR_EVENT_ASSERTION)
    return FALSE;
  mr_catcher_add (step, (MrValue[]){ mr_text_value (is_failure ? NULL : event->step),
                                     mr_text_value (is_failure || event->failed ? "Failed" : "Ok"),
                                     mr_text_value (is_failure      ? "Job execution error"
                                                    : event->failed ? "Test logically failed"
                                                                    : "--"),
                                     mr_text_value (event->message) });
  return TRUE;
}

const MrComponent mr_catch_assertions = {
  .name = "catch-assertions",
  .summary = "Run its subjob for each assertion that is tested.",
  .family = "control",
  .outputs =
      MR_PORTS ({ .name = "out",
                  .doc = "One row: moment, pid, root_pid, father_pid, project, job, context, origin, status "
                         "(Ok or Failed), substatus and description." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ .name = "failures",
                         MR_BOOLEAN (Params, hears_failures),
                         .fallback = "false",
                         .early = TRUE,
                         .doc = "Whether it also hears of each subjob that fails, with no origin." }),
  .bind = assertions_bind,
  MR_CATCHER (assertions_hear),
};
