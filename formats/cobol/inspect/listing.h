/* A layout, and one record, as tables for people. */
#pragma once

#include "formats/cobol/decode/reading.h"

/* Each item with its offset and size, and its 88 levels. */
void mr_list_layout (const MrLayout *layout, GString *out);

/* Each value of a record of a validated reading, beside its bytes. */
void mr_list_record (MrReading *reading, guint32 record, GString *out);
