/* Finds the attributes, child elements and text of an element that no parameter accounts for. */
#pragma once

#include "engine/run/plan.h"

/* Adds each to the run's problems, with the nearest known name. `also` may be NULL. A column of a `shared`
 * schema may have the attributes of any component's columns, since several kinds of step read it. */
gboolean mr_vet (MrRun *run, const MrStep *step, const MrNode *node, const MrParam *table,
                 const MrParam *also, gboolean shared);
