/* The first bad rows of each step of a run or a preview. */
#pragma once

#include "designer/answers/answer.h"

typedef struct MrRejectSample MrRejectSample;

/* Has a run with these options fill it. */
MrRejectSample *mr_reject_sample_new (MrRunOptions *options);
void mr_reject_sample_free (MrRejectSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRejectSample, mr_reject_sample_free)

/* While the run or the preview lasts. `job` is the whole job, which says whether a step's bad rows fail it.
 */
void mr_say_rejects (MrAnswer *answer, const char *key, const MrRejectSample *sample, const MrRun *job);
