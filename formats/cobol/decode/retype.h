/* Gives a decoded column the type that a job declared for it.
 *
 * Numbers convert among each other by value. Anything else converts through its text, in which a whole number
 * that becomes a date has all of its digits. Blanks are null, and so is a date of zeros. */
#pragma once

#include "engine/data/column.h"
#include "formats/cobol/decode/site.h"

/* Makes the field's pattern that of its bytes in the record alone, so that elsewhere it is written as ISO. */
void mr_confine_pattern (MrField *field);

/* The pattern by which a record holds the field, or NULL. */
const char *mr_stored_pattern (const MrField *field);

typedef struct MrRetype MrRetype;

MrRetype *mr_retype_new (const MrItem *item, const MrField *field, GError **error);
void mr_retype_free (MrRetype *retype);

/* A value that the field cannot hold becomes null, and is blamed. */
void mr_retype_apply (const MrRetype *retype, const MrSite *site, MrColumn *column);
