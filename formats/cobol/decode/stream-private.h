/* The inside of a stream, for stream-plan.c and stream.c. */
#pragma once

#include "formats/cobol/decode/stream.h"
#include "formats/cobol/decode/unroll.h"

/* The records of one type. Its columns are its extras if it is nested, its own, and a list for each child. */
typedef struct {
  const MrItem *type;
  MrDecoder *decoder;
  MrSchema *schema;
  guint n_extras;
  gboolean *all; /* TRUE for each of its own columns */
  GPtrArray *children;
} Part;

struct MrStream {
  const MrItem *type;
  const MrRule *rule;
  const MrItem *table;
  GPtrArray *parts;
  MrUnroller *unroller;
  MrSchema *schema;
  GArray *extras; /* of MrExtra */
  GPtrArray *carries;
  gboolean numbers_entries;
  guint n_leading; /* columns before those of the parts */
};
