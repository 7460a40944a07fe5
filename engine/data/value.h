/* One value of any type but struct and list. */
#pragma once

#include "engine/data/decimal.h"
#include "engine/data/type.h"

/* Text and limbs are borrowed. */
typedef struct {
  MrType type;
  gboolean null;
  union {
    gint64 integer; /* MR_STORAGE_INT and MR_STORAGE_FLAG */
    double real;
    MrText text;
    MrDecimal decimal;
  };
} MrValue;

/* A copy that borrows from `arena` alone. */
MrValue mr_value_copy (const MrValue *value, MrArena *arena);

/* A copy in one padded allocation, for g_free(). */
MrValue *mr_value_dup (const MrValue *value);
