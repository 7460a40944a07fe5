/* What a file-input-ebcdic step knows of its input, for those who read it in another way. */
#pragma once

#include "components/mainframe/layout-params.h"
#include "formats/cobol/inspect/survey.h"

extern const MrComponent mr_file_input_ebcdic;

const MrLayoutParams *mr_file_input_ebcdic_layout (MrStep *step);

/* NULL if it is not known before the job runs. */
const char *mr_file_input_ebcdic_file (MrStep *step, MrCompression *compression);

/* Once the step is bound. The step owns all that the result points to. */
MrRecordSource mr_file_input_ebcdic_source (MrStep *step, const char *path);
