/* Columns to the records of one type. */
#pragma once

#include "formats/cobol/encode/plan.h"

/* Makes `records[i]`, after `prefix` spaces, from row `rows[i]` of the plan's columns. The row of a fault is
 * that `i`, and its record is not to be used. Records that cannot vary in size lie end to end. */
void mr_records_write (const MrPlan *plan, const MrColumn *columns, const guint32 *rows, guint32 count,
                       guint32 prefix, MrArena *arena, MrText *records, MrFaults *faults);
