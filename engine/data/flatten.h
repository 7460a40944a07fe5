/* Nested rows as flat ones, for tables that cannot nest.
 *
 * Each leaf becomes a column under its own name, with `_1`, `_2` for the entries of a list. Leaves that would
 * share a name get those of their groups before it, as many as it takes: `HOME_CITY`, `WORK_CITY`. The same
 * leaf in several spliced variants, such as the type code of every record type, is one column. */
#pragma once

#include "engine/data/batch.h"

typedef struct MrFlattener MrFlattener;

MrFlattener *mr_flattener_new (const MrSchema *nested, GError **error);
void mr_flattener_free (MrFlattener *flattener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFlattener, mr_flattener_free)

const MrSchema *mr_flattener_schema (const MrFlattener *flattener);

/* The flat field of the Nth leaf, in the order of the schema with a list's entries one after the other. */
const MrField *mr_flattener_leaf (const MrFlattener *flattener, guint leaf);

/* The flat columns, which have the batch's rows. */
const MrColumn *mr_flatten (const MrFlattener *flattener, const MrBatch *batch, MrArena *arena);

/* The same before any value is moved. Where `from` and `from[N]` are not NULL, the latter gives the row of
 * column N for each row of the batch, or MR_NO_ROW for a null. */
typedef struct {
  const MrColumn *columns;
  const guint32 **from;
} MrFlatView;

MrFlatView mr_flatten_view (const MrFlattener *flattener, const MrBatch *batch, MrArena *arena);
