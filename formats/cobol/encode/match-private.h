/* The inside of a match, for match.c, which makes it, and gather.c, which applies it. */
#pragma once

#include "engine/data/flatten.h"
#include "formats/cobol/encode/match.h"

/* Where the values of a wanted field come from. */
typedef struct MrLink MrLink;
struct MrLink {
  const MrField *wanted;
  MrMatchSource source;
  gboolean is_record;
  const MrField *given;
  guint *columns; /* among those at hand. A flat leaf has one for each entry of the lists around it */
  guint n_columns;
  const char *missing; /* of a flat leaf: its first column that is not there */
  MrLink *members;
  guint n_members;
};

struct MrColumnMatch {
  MrArena *arena;
  MrField *row; /* its members are the wanted schema */
  MrLink root;
  guint n_given;
  MrFlattener *flattener; /* of the given columns; NULL unless flat names are used */
  gboolean *in_record;    /* for each flat column, whether any type of record has it */
  GPtrArray *unused;
  MrField *matched;
};
