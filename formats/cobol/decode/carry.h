/* An item of one type of record, such as a header, as a column of the records that follow it. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef struct MrCarry MrCarry;

/* `holder` is the type of the records that have the item. `number` is the carry's place in reading->carried.
 * If it is `required`, a record that comes before any holder is bad; otherwise it has a null. */
MrCarry *mr_carry_new (const MrItem *holder, const MrItem *item, const MrField *field, guint number,
                       gboolean required, GError **error);
void mr_carry_free (MrCarry *carry);

const MrItem *mr_carry_item (const MrCarry *carry);
const MrField *mr_carry_field (const MrCarry *carry);

/* Gives the reading the record that was kept, and keeps the last one of it. Readings come sorted and in
 * order. */
void mr_carry_follow (const MrCarry *carry, GByteArray **kept, MrReading *reading);

/* A row for each record of the reading. Those of `records` for which there is no good value are blamed. */
MrColumn mr_carry_read (const MrCarry *carry, MrReading *reading, MrRows records);
