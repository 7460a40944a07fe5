/* Gives rows the nested columns that a writer wants, from whatever columns they have.
 *
 * Columns are matched by name, in any case and with `_` for `-`. Either they nest as the wanted ones do, or
 * both sides go by their flat names (see flatten.h), so that `AMOUNT_2` is the second entry of a list. Only a
 * variant may be without a column. Values keep the types that they come in. */
#pragma once

#include "engine/data/batch.h"

typedef struct MrColumnMatch MrColumnMatch;

typedef enum {
  MR_MATCH_GIVEN,
  /* A struct or list that was put together from its leaves. From flat columns, a list has all the entries
   * that it can have, and a variant is null where all its leaves are blank. */
  MR_MATCH_GATHERED,
  MR_MATCH_NONE, /* always null */
} MrMatchSource;

/* Says that a variant at the top of a wanted schema is a type of record. Where it is gathered, it is null if
 * a leaf that only other types have is not blank. */
void mr_match_mark_record (MrField *field);

MrColumnMatch *mr_match_new (const MrSchema *wanted, const MrSchema *given, GError **error);
void mr_match_free (MrColumnMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrColumnMatch, mr_match_free)

/* The wanted schema, in which each leaf is the field that was given for it. */
const MrSchema *mr_match_schema (const MrColumnMatch *match);

/* Of a field of that schema. */
MrMatchSource mr_match_source (const MrField *field);

/* The names of the given columns that nothing wants. */
const GPtrArray *mr_match_unused (const MrColumnMatch *match);

const MrColumn *mr_match_apply (const MrColumnMatch *match, const MrBatch *batch, MrArena *arena);

/* How many leaves in a value are neither null nor empty. */
guint mr_count_filled (const MrColumn *column, guint32 row);
