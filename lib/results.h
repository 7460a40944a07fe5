/* What a step has done, as JSON for other programs. */
#pragma once

#include "engine/run/run.h"

/* One object, as `--report` has it. */
void mr_step_result_append_json (GString *json, const MrStepResult *step);
