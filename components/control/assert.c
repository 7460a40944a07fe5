/* Tests a condition, and tells catch-assertions how it came out. */
#include "engine/run/event.h"

typedef struct {
  gboolean holds;
  char *description;
  int goes_on;
} Params;

static gboolean
assert_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  return mr_step_announce (
             step, (MrEvent){ MR_EVENT_ASSERTION, .message = params->description, .failed = !params->holds },
             error)
         && (params->holds || params->goes_on
             || mr_fail (error, MR_ERROR_DATA, "it is not so that %s",
                         params->description ? params->description : mr_step_written (step, "that")));
}

const MrComponent mr_assert = {
  .name = "assert",
  .summary = "Test a condition, once or for each row.",
  .family = "control",
  MR_ACTION (assert_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ .name = "that",
                         MR_BOOLEAN (Params, holds),
                         .required = TRUE,
                         .doc = "The condition, in `${...}`. It can read the row." },
                       { .name = "description", MR_TEXT (Params, description), .doc = "The same in words." },
                       { .name = "if-false",
                         MR_CHOICE (Params, goes_on, MR_CHOICES ("fail", "continue")),
                         .fallback = "fail",
                         .doc = "Whether that is an error, or only catch-assertions hears of it." }),
};
