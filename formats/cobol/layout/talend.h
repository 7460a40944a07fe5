/* Talend's two ways to describe a record: a type code for each column, and an xc2j file. */
#pragma once

#include "formats/cobol/layout/draft.h"

typedef struct {
  const char *code; /* X text, 9 zoned, 3 packed, B binary, 1 and 2 IEEE floats, 7 and 8 the same
                     * little-endian, T bytes, H bytes as hexadecimal text */
  gint64 size;      /* in bytes, or MR_UNSET */
  gint64 decimals;
  gboolean implied_decimal; /* otherwise zoned digits have a written point, and other numbers are whole */
  gboolean has_sign;
} MrTalendType;

/* Gives the entry the clauses that mean the same. The error does not say where. */
gboolean mr_talend_describe (MrEntry *entry, const MrTalendType *type, MrArena *arena, GError **error);

/* Adds a record for each RecordFormat. The file's code page applies unless the draft has one. */
gboolean mr_xc2j_read (MrDraft *draft, const char *path, GError **error);
