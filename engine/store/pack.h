/* Rows as byte strings, for keeping them beyond their batch, and back. Values come back exactly as they
 * were. The bytes mean nothing outside the process. Make a packer once; use it on any thread. */
#pragma once

#include "engine/data/column.h"

typedef struct MrPacker MrPacker;

/* For bind: refuses a column that cannot be packed, which is one that holds objects. */
gboolean mr_pack_check (const MrSchema *schema, GError **error);

/* Packs the columns of a checked schema that are `needed`, or with NULL all. It keeps a copy of both. */
MrPacker *mr_packer_new (const MrSchema *schema, const gboolean *needed);
void mr_packer_free (MrPacker *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPacker, mr_packer_free)

/* A string for each of `rows`, one after the other from [0]. They are padded. */
MrText *mr_pack (const MrPacker *packer, const MrColumn *columns, MrRows rows, MrArena *arena);

/* A column of `count` rows for each field of the schema; those not needed are zeroed. The strings must be
 * padded, and must last as long as the columns, whose text points into them. */
MrColumn *mr_unpack (const MrPacker *packer, const MrText *packed, guint32 count, MrArena *arena);
