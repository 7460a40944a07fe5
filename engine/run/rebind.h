/* Binds a step anew when the job has changed a context variable that one of its early parameters reads. The
 * steps around it stay as they are, so its outputs must come out the same. */
#pragma once

#include "engine/run/plan.h"

/* Just before a step is first bound: keeps its parameters as they are then, if it has such a one. */
void mr_rebind_prepare (MrStep *step);

/* For a stale step of a subjob that is planned and not under way. */
gboolean mr_rebind (MrStep *step, GError **error);
