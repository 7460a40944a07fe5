/* Tells the engine what decoding found: bad records, and odd cells for the closing summary. */
#pragma once

#include "engine/run/component.h"
#include "formats/cobol/decode/reading.h"

typedef struct MrFindings MrFindings;

/* In bind. The step owns the result. With `inspect_options`, reasons say how to inspect the record in its
 * file. */
const MrFindings *mr_findings_new (MrStep *step, const MrRules *rules, const char *inspect_options);

/* Record N of the reading is row N of `rows`. */
void mr_findings_report (const MrFindings *findings, MrTask *task, const MrReading *reading, MrRows rows);
