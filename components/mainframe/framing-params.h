/* The parameters that say how records lie in a file, which reader and writer share. */
#pragma once

#include "engine/run/component.h"
#include "formats/cobol/framing/framer.h"
#include "formats/cobol/layout/layout.h"

/* Each describes an MrFraming: one for reading, one for writing. Include it as early, and call
 * mr_framing_check() in bind. */
extern const MrParam mr_framing_params[];
extern const MrParam mr_framing_output_params[];

/* Tells the step each value that `found` has and `given` lacks. */
void mr_framing_params_worked_out (MrStep *step, const MrFraming *given, const MrFraming *found);

/* Talend's records have no framing but the bytes that their xc2j file names, unless the job says otherwise.
 */
void mr_framing_params_follow_xc2j (MrFraming *framing, const MrLayout *layout);

/* Tells each parameter that `given` leaves open and `found` has a value for. */
typedef void (*MrWorkedOut) (gpointer data, const char *param, const char *value);
void mr_framing_params_compare (const MrFraming *given, const MrFraming *found, MrWorkedOut tell,
                                gpointer data);
