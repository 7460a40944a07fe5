/* A control total: an item of a header or trailer that must equal a count of records, or a sum over them.
 *
 * It is about the file as it arrived, so a record counts even if it is rejected. If a file has several such
 * headers or trailers, their values add up. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef struct MrTotal MrTotal;

/* `holder` is the type of the records that have `item`. */
MrTotal *mr_total_new (const MrItem *holder, const MrItem *item, GError **error);
void mr_total_free (MrTotal *total);

/* Adds `item` of each record of a type. With no item it adds 1; with no type either, for every record. */
gboolean mr_total_add (MrTotal *total, const MrItem *type, const MrItem *item, GError **error);

const MrItem *mr_total_holder (const MrTotal *total);

/* For a sorted reading. */
MrSubtotal mr_total_read (const MrTotal *total, MrReading *reading);

/* Adds a reading's subtotal to the file's, whose limbs go to `arena`, and at the end of the file checks it.
 * Readings come in order. */
void mr_total_follow (const MrTotal *total, MrSubtotal *file, MrArena *arena, MrSubtotal part,
                      MrReading *reading);

/* For a decoded reading: fails it if a record that states the total is bad. */
void mr_total_check_holders (const MrTotal *total, MrReading *reading);
