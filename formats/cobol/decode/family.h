/* Parents and children. A child belongs to the last record of its parent's type, unless a new record further
 * up the family has come since; without one it is bad. A child is either nested in its parent, and then both
 * must be in one batch, or is a row of its own that has its parent's key. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef struct MrFamilies MrFamilies;

MrFamilies *mr_families_new (void);
void mr_families_free (MrFamilies *families);

/* Both are named as types. */
gboolean mr_families_add (MrFamilies *families, const MrItem *child, const MrItem *parent, gboolean nested,
                          GError **error);

/* The rules are finished by now. */
void mr_families_finish (MrFamilies *families, const MrRules *rules);

/* Whether any child is nested, or with FALSE whether any is not. */
gboolean mr_families_have (const MrFamilies *families, gboolean nested);

gboolean mr_families_is_child (const MrFamilies *families, const MrItem *type);

/* The type that the item's records are nested in, or NULL. */
const MrItem *mr_families_host (const MrFamilies *families, const MrItem *type);

/* Of MrItem: every type that is a parent or a child. */
GPtrArray *mr_families_members (const MrFamilies *families);

/* What one run remembers from batch to batch. For g_free(). */
typedef struct MrFamilyState MrFamilyState;
MrFamilyState *mr_family_state_new (const MrFamilies *families);

/* Sets reading->parents, and blames orphans. Readings come sorted and in order. */
void mr_families_link (const MrFamilies *families, MrFamilyState *state, MrReading *reading);

/* Once all is decoded: a child that would be nested in a bad record is bad too. */
void mr_families_disown (const MrFamilies *families, MrReading *reading);

/* Whether no record looks for its parent beyond one that has none itself. */
gboolean mr_families_are_apart (const MrFamilies *families);

/* Of such families, in a new reading: the first record from number `from` on with which one starts, or the
 * count. If no type has a parent, that is any record. */
guint32 mr_families_find_start (const MrFamilies *families, MrReading *reading, guint32 from);

/* How many of the records come before the last one that has children nested in it; all if none has. */
guint32 mr_families_count_whole (const MrFamilies *families, const MrOrigin *records,
                                 const MrFraming *framing, MrArena *arena);
