/* Holds written records against the rules that they will be read by. A row whose type field says one thing
 * and whose keys say another would otherwise come back as different data, or as none.
 *
 * The records have their prefix. The row of a fault is the number of the record. */
#pragma once

#include "formats/cobol/decode/decoder.h"
#include "formats/cobol/encode/plan.h"

/* Records of one type, and the rows that they were written from. */
typedef struct {
  const MrRules *rules;
  const MrItem *type;
  const MrItem *const *named; /* NULL, or for each record a type inside `type` that it must be */
  MrPosition position;        /* at an end of the file there is one record */
  MrText *records;
  guint32 count;
  MrArena *arena;
  MrFaults *faults;
} MrWritten;

/* Gives the pass that the two calls below go on with. */
MrPass *mr_verify_types (const MrWritten *written);

/* For the areas with rules. `decoder` has the plan's shape; record N came from row `rows[N]` of `columns`. */
void mr_verify_branches (const MrWritten *written, MrPass *pass, const MrDecoder *decoder, const MrPlan *plan,
                         const MrColumn *columns, const guint32 *rows);

/* Where a record ends in an area with rules, cuts it at the end of the branch that applies. */
void mr_verify_shorten (const MrWritten *written, MrPass *pass);
