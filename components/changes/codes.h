/* The column that says of each row what kind of change it is. */
#pragma once

#include "engine/data/batch.h"

typedef enum { MR_CHANGE_COPY, MR_CHANGE_INSERT, MR_CHANGE_DELETE, MR_CHANGE_EDIT, MR_N_CHANGES } MrChange;

#define MR_USUAL_CODE_COLUMN "change_code"

typedef struct {
  guint column;
  const char *name;
  gint64 codes[MR_N_CHANGES];
} MrChangeCodes;

/* Such a column, which tells later steps its codes. */
MrField *mr_change_codes_field (const char *name, const gint64 codes[MR_N_CHANGES]);

/* That column, or else the one of the usual name with the usual codes. */
gboolean mr_change_codes_find (MrChangeCodes *codes, const MrSchema *schema, GError **error);

/* The MrChange of each row, by its number. One with another code is a fault, and is taken out of `*rows`. */
const guint8 *mr_change_codes_read (const MrChangeCodes *codes, const MrBatch *batch, MrRows *rows,
                                    MrArena *arena, MrFaults *faults);
