/* Lets a function whose work may be long notice that the run is to stop. */
#pragma once

#include "engine/expr/library/function.h"

/* Text of this size takes far longer to make, or to work on, than the question does. */
enum { MR_LONG_TEXT = 1 << 20 };

/* FALSE if the current row has failed, as it does here once the run is to stop. */
static inline gboolean
mr_call_may_go_on (MrCall *call)
{
  if (!mr_call_has_failed (call) && !mr_cancel_check (mr_env_settings (call->frame->env)->cancel, NULL))
    mr_call_fail (call, "the code was stopped");
  return !mr_call_has_failed (call);
}
