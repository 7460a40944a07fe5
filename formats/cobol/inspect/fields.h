/* One record as a list of fields, each with its value or what is wrong with it. For showing, not for speed.
 */
#pragma once

#include "formats/cobol/decode/visit.h"

typedef enum {
  MR_SHOWN_NOTHING, /* a group, or bytes that no item describes */
  MR_SHOWN_VALUE,
  MR_SHOWN_NULL,
  MR_SHOWN_NEVER_SET,
  MR_SHOWN_PAST_END,
  MR_SHOWN_CUT_SHORT,
  MR_SHOWN_INVALID,
} MrShownState;

typedef struct {
  MrVisited place; /* it has no item for the record's prefix, and for what follows its layout */
  const char *name;
  gint64 size;
  MrShownState state;
  MrValue value;
  gboolean blamed; /* it is what a decoder names as the reason why the record is bad */
  gboolean bad;    /* blamed, or as much at fault */
} MrShownField;

typedef struct {
  const MrItem *type; /* NULL if the record is skipped or has none */
  MrShownField *fields;
  gsize count;
  guint bad; /* fields; at least 1 for a bad record, though the fault may lie in none of them */
} MrShownRecord;

/* `record` is one of a judged reading, in whose arena the result lives. The 01 level is no field. */
MrShownRecord mr_show_record (MrReading *reading, guint32 record, MrBranches branches);

/* Its `bad` alone, which is quick for a good record. */
guint mr_count_bad_fields (MrReading *reading, guint32 record);

/* Why a field is bad, or not valid; otherwise NULL. */
const char *mr_state_fault (const MrReading *reading, guint32 record, const MrShownField *field);

/* Why a bad record is bad, without the guess at a cause that a decoder adds. */
const char *mr_state_trouble (const MrReading *reading, guint32 record);

/* The words for a field that has no value, such as "never set". NULL for the first two states. */
const char *mr_shown_state_name (MrShownState state);

/* An item's picture and usage, and what it says of OCCURS, REDEFINES and RENAMES. */
const char *mr_item_clauses (const MrItem *item, MrArena *arena);

/* How many groups are around an item, not counting its 01 level. */
guint mr_item_depth (const MrItem *item);
