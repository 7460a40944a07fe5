/* A reader's answers to the questions of a framer. One thread uses a guide at a time. */
#pragma once

#include "formats/cobol/decode/measure.h"
#include "formats/cobol/decode/reader.h"
#include "formats/cobol/framing/guide.h"

/* The arguments outlive the guide. See mr_measurer_new() for the last two. */
MrRecordGuide *mr_guide_new (const MrRules *rules, const MrFamilies *families, const MrReader *reader,
                             const MrItem *length_field, gint64 adjustment);
void mr_guide_free (MrRecordGuide *guide);
