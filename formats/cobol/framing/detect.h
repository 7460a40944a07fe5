/* Works out what the parameters leave open about framing, from the start of a file and its layout. */
#pragma once

#include "formats/cobol/framing/trial.h"

/* How many bytes to look at, if the file has them; 0 if there is nothing to work out. Call it again with
 * those, since they may show that more are needed. */
gsize mr_framing_sample_size (const MrFraming *given, const MrRecordGuide *guide, const MrStretch *start);

/* Gives settled framing. It fails only if no format is given, and none or several fit. */
gboolean mr_framing_detect (const MrFraming *given, const MrRecordGuide *guide, const MrSample *sample,
                            MrFraming *found, GError **error);
