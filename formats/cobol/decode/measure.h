/* The length that a record gives itself, by a length field or else by its type and counts. One thread uses a
 * measurer at a time. */
#pragma once

#include "formats/cobol/decode/rules.h"

/* The area with rules that an 01 level or a branch ends in, or NULL. */
const MrItem *mr_rules_tail (const MrRules *rules, const MrItem *item);

typedef struct MrMeasurer MrMeasurer;

/* With `length_field`, the layout takes its value plus `adjustment` bytes. The rules outlive the measurer. */
MrMeasurer *mr_measurer_new (const MrRules *rules, const MrItem *length_field, gint64 adjustment);
void mr_measurer_free (MrMeasurer *measurer);

/* The least and most bytes that the layout of a record takes. */
guint32 mr_measurer_shortest (const MrMeasurer *measurer);
guint32 mr_measurer_longest (const MrMeasurer *measurer);

/* As MrRecordGuide.measure. */
gsize mr_measure (MrMeasurer *measurer, MrText bytes, gboolean starts_file, gboolean ends_file,
                  MrArena *arena, const char **reason);
