/* For kernel files only: a word from each of several records, as a vector. */
#pragma once

#include "engine/data/simd.h"
#include "engine/data/words.h"
#include "formats/cobol/decode/kernels.h"

#if MR_VECTOR_SIZE == 64
#define MR_EACH_LANE(F) F (0), F (1), F (2), F (3), F (4), F (5), F (6), F (7)
#elif MR_VECTOR_SIZE == 32
#define MR_EACH_LANE(F) F (0), F (1), F (2), F (3)
#else
#define MR_EACH_LANE(F) F (0), F (1)
#endif

/* Plain loads: the gather instructions are slower on most processors. */
static inline MrU64s
mr_gather (const MrBase *bases, gssize offset)
{
#define WORD(lane) mr_load_little_64 (bases[lane] + offset)
  return (MrU64s){ MR_EACH_LANE (WORD) };
}
