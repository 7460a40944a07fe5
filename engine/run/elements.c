/* What a job holds besides steps. */
#include "engine/run/run.h"

const MrComponent mr_other_elements[] = {
  { .name = "job", .summary = "The root of a job file.", .params = mr_job_params },
  { .name = "context", .summary = "Declare a variable that -c can set.", .params = mr_context_params },
  { .name = "trigger", .summary = "Run one subjob after another.", .params = mr_trigger_params },
  { .name = "routine",
    .summary = "Add a Java class whose static members code can use.",
    .params = mr_routine_params },
  { .name = "todo",
    .summary = "Keep the job from running until something is seen to.",
    .params = mr_todo_params },
  { .name = "note",
    .summary = "Say something in `check` and in the closing summary.",
    .params = mr_todo_params },
  { .name = "layout", .summary = "Say where the designer draws the steps.", .params = mr_places_params },
  { .name = NULL },
};
