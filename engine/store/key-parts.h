/* What an MrKeys holds. For keys.c and key-bytes.c only. */
#pragma once

#include "engine/store/keys.h"

typedef struct {
  guint column;
  MrField *field;
  MrKeyFlags flags;
  gboolean as_decimal; /* a whole number that is compared with decimals */
  MrKeys *members;     /* of a struct or list */
} MrKeyPart;

struct MrKeys {
  MrKeyPart *parts;
  guint count;
};
