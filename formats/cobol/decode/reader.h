/* Records to the rows of any number of streams, with all that looks beyond one record: parents, carried items
 * and control totals.
 *
 * Make a reader from finished rules, and add to it. Then take each MrReading through sort, follow and decode.
 * Follow gets the readings of a run one at a time and in order, and may be left out unless the reader is
 * ordered. The other two may run on any number of readings at once. */
#pragma once

#include "formats/cobol/decode/stream.h"
#include "formats/cobol/decode/total.h"

typedef struct MrReader MrReader;

/* The arguments outlive the reader. */
MrReader *mr_reader_new (const MrRules *rules, const MrFamilies *families, gboolean any_surplus);
void mr_reader_free (MrReader *reader);

/* The reader owns what is added to it. */
const MrStream *mr_reader_add_stream (MrReader *reader, const MrStreamOptions *options, GError **error);
const MrCarry *mr_reader_add_carry (MrReader *reader, const MrItem *holder, const MrItem *item,
                                    const MrField *field, gboolean required, GError **error);
void mr_reader_add_total (MrReader *reader, MrTotal *total);

gboolean mr_reader_is_ordered (const MrReader *reader);

/* Whether a stream has keys, which count the records of all files. */
gboolean mr_reader_gives_keys (const MrReader *reader);

/* Why a file cannot be read in shares, or NULL. */
const char *mr_reader_why_whole (const MrReader *reader);

/* A type of record that every file must have, or NULL. */
const MrItem *mr_reader_required (const MrReader *reader);

/* How many records may go into a batch, so that their columns take no more than a few megabytes. */
guint32 mr_reader_most_records (const MrReader *reader, MrEnding ending);

typedef struct MrReaderState MrReaderState;

MrReaderState *mr_reader_state_new (const MrReader *reader);
void mr_reader_state_free (MrReaderState *state);

void mr_reader_sort (const MrReader *reader, MrReading *reading);
void mr_reader_follow (const MrReader *reader, MrReaderState *state, MrReading *reading);

/* `needed` and `rows` have an element for each stream. Bad records are left in the pass's verdicts. Gives the
 * good records that are in no row. */
MrRows mr_reader_decode (const MrReader *reader, MrReading *reading, const gboolean *const *needed,
                         MrStreamRows *rows);

/* Sorts, and blames the records that do not fit the layout, whatever the streams would ask of them. */
void mr_reader_validate (const MrReader *reader, MrReading *reading);

/* The same with what the streams ask, such as a valid date, but for all that looks beyond one record. */
void mr_reader_judge (const MrReader *reader, MrReading *reading);
