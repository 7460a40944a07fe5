/* The parameters that say how records lie in a file, which reader and writer share. */
#pragma once

#include "engine/run/component.h"
#include "formats/cobol/framing/framer.h"

/* Describes an MrFraming. Include it as early. */
extern const MrParam mr_framing_params[];

/* Tells the step each value that `found` has and `given` lacks. */
void mr_framing_params_worked_out (MrStep *step, const MrFraming *given, const MrFraming *found);
