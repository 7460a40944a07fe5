/* The inside of the rules, for rules.c and choose.c. */
#pragma once

#include "formats/cobol/decode/rules.h"

/* An area that has rules. */
typedef struct {
  const MrItem *first; /* NULL for the 01 levels */
  guint number;
  MrProbes *probes;
  GPtrArray *rules;    /* as they were added */
  GPtrArray *tried[3]; /* by MrPosition */
} MrArea;

/* What the rules know of an item. */
typedef struct {
  MrArea *area;  /* that starts with it */
  MrArea *inner; /* the area in it that tells its types apart */
  gboolean given, by_default;
  guint32 type, n_types; /* the first of the types that are it or in it, and how many they are */
} MrRuleNotes;

struct MrRules {
  const MrLayout *layout;
  const MrWalker *walker;
  guint32 prefix;
  MrEnv *env;
  MrRuleNotes *notes; /* by item */
  GPtrArray *areas;   /* that of the 01 levels first */
  MrProbes *skip_probes;
  GPtrArray *skips; /* of MrWhen */
  GPtrArray *named; /* the items that were named as types */
  GPtrArray *records, *types;
  guint n_rules;
};

static inline MrArea *
mr_rules_area (const MrRules *rules, const MrItem *first)
{
  return first ? rules->notes[first->id].area : rules->areas->pdata[0];
}
