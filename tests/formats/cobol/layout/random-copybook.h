/* Random copybooks, and random values for their items. */
#pragma once

#include "engine/data/value.h"
#include "formats/cobol/layout/layout.h"

/* Every copybook may have groups, tables, text, and zoned, packed and binary numbers. */
typedef enum {
  RANDOM_REDEFINES = 1 << 0,
  RANDOM_DEPENDING = 1 << 1, /* each table straight after its own count */
  RANDOM_FILLER = 1 << 2,
  RANDOM_SYNC = 1 << 3, /* outside tables, on up to 9 digits, and never first in a group */
  RANDOM_ANY_SYNC = 1 << 4,
  RANDOM_FLOATS = 1 << 5,
  RANDOM_EDITED = 1 << 6,
  RANDOM_SCALING = 1 << 7, /* P, in zoned and binary numbers */
  RANDOM_PACKED_SCALING = 1 << 8,
  RANDOM_NATIONAL = 1 << 9,
  RANDOM_WIDE = 1 << 10,      /* zoned and packed numbers of up to 38 digits */
  RANDOM_UNUSUAL = 1 << 11,   /* COMP-5 from 3 digits, COMP-6, COMP-X, BINARY-LONG and the like */
  RANDOM_LONG_SYNC = 1 << 12, /* lifts RANDOM_SYNC's limit of 9 digits */
  RANDOM_ALL = (1 << 13) - 1,
} RandomFeatures;

/* One 01 level called `name`, in fixed form. Its items are called `name`-1, `name`-2 and so on. */
char *random_copybook (GRand *rand, const char *name, RandomFeatures features);

/* A value of item->type within the item's picture, which its bytes hold exactly. It is never null. */
MrValue random_value (GRand *rand, const MrItem *item, MrArena *arena);
