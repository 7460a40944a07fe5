/* One run of records on its way through a reader. Everything in it lives in the pass's arena. */
#pragma once

#include "engine/data/batch.h"
#include "formats/cobol/decode/rules.h"
#include "formats/cobol/framing/framing.h"

/* A control total over one reading, or over a file so far. */
typedef struct {
  guint64 holders;
  MrDecimal stated, found;
} MrSubtotal;

/* What a carry has from the records before. */
typedef struct {
  MrText holder; /* the last record of its type; no data if none */
  guint64 doubt; /* the number of a later record of no known type, which may have been one; or 0 */
} MrCarried;

typedef struct {
  const MrRules *rules;
  MrPass *pass;
  const char *file;
  guint64 first_number; /* of the first record, in its file */
  guint64 first_key;    /* the same over all the files of a run */

  const guint32 *types;  /* see mr_rules_sort() */
  const gint64 *parents; /* the key of each record's parent, or 0; NULL if no type has one */
  MrCarried *carried;    /* for each carry */
  MrSubtotal *subtotals;

  /* What fails the file, whatever becomes of bad rows. */
  const char *failure;
  guint32 failed_record;
} MrReading;

/* `framing` is settled; NULL means variable records. */
MrReading *mr_reading_new (const MrRules *rules, const MrOrigin *origin, const MrFraming *framing,
                           gboolean ends_file, MrArena *arena);

MrEnding mr_ending_of (const MrFraming *framing);

static inline MrRows
mr_reading_select (const MrReading *reading, const MrItem *type)
{
  return mr_rules_select (reading->rules, reading->pass, reading->types, type);
}

/* Of a sorted reading. NULL if the record is skipped or has none. */
static inline const MrItem *
mr_reading_type (const MrReading *reading, guint32 record)
{
  const GPtrArray *types = mr_rules_types (reading->rules);

  return reading->types[record] < types->len ? types->pdata[reading->types[record]] : NULL;
}

static inline const MrTrouble *
mr_reading_trouble (const MrReading *reading, guint32 record)
{
  return mr_verdicts_get (&reading->pass->verdicts, record);
}

/* The earliest record's failure counts, and of its own the last. */
void mr_reading_fail (MrReading *reading, guint32 record, const char *reason);
