/* Plans for the steps of a flow that change state which outlasts a row.
 *
 * As a rule the flow must then go row by row. There are two exceptions, which need only that batches come in
 * order. A call may take its numbers from a sequence for a whole batch, if no other can draw from the same
 * one. And code may put values in globalMap, if no other step can see that. */
#pragma once

#include "engine/run/plan.h"

/* Makes the stages of such steps ordered, or else the flow go row by row. */
void mr_plan_state (MrFlow *flow);
