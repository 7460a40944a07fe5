/* Changes an input so that it mostly gets past the front door: a job stays XML, and a call keeps its types.
 * The choices come from the tables of components and functions. */
#pragma once

#include "engine/run/node.h"
#include "tests/fuzz/target.h"

typedef struct {
  GRand *random;
  GStrv words; /* the strings of the parser under test */
  gsize (*mutate_bytes) (guint8 *data, gsize size, gsize most);
} FuzzMutator;

static inline guint
fuzz_below (const FuzzMutator *self, gsize count)
{
  return count ? g_rand_int (self->random) % count : 0;
}

static inline gboolean
fuzz_chance (const FuzzMutator *self, guint percent)
{
  return fuzz_below (self, 100) < percent;
}

static inline const char *
fuzz_pick (const FuzzMutator *self, const char *const *choices)
{
  return choices[fuzz_below (self, g_strv_length ((char **) choices))];
}

/* mutate.c. With `other`, which is another input, something of that is brought in. */
GString *fuzz_mutate (const FuzzMutator *self, const FuzzTarget *target, MrText input, const MrText *other);
void fuzz_mutate_text (const FuzzMutator *self, GString *text);
extern const char *const fuzz_numbers[];

/* mutate-job.c: a job of either kind. */
void fuzz_mutate_job (const FuzzMutator *self, MrNode *job, MrNode *other);

/* mutate-code.c */
void fuzz_mutate_code (const FuzzMutator *self, GString *code);
