/* The jobs of `millrace decode` and `encode`: a reader with the id "read", and the writers that the options
 * ask for. The public header has the decoder. */
#pragma once

#include "lib/job.h"

MrJob *mr_job_open_encoder (const char *data);

/* All that `decode` takes about its input, for a file-input-ebcdic step. */
void mr_decode_options_add (MrOptions *options, MrNode *step);
