/* What generate-rows and fixed-rows share: a source that counts out rows, and computes columns for them. */
#pragma once

#include "components/rows/computed.h"

typedef struct {
  gint64 seed;

  const GPtrArray *values; /* of MrComputed */
  guint first;             /* the column of the first value */
  gboolean rolls;          /* a value may call Math.random() */
} MrGenerator;

/* The component's state starts with this. */
typedef struct {
  guint64 given;
} MrGeneratorState;

extern const MrParam mr_generator_params[];

/* Adds `values` to `schema`. Each sees `row_number` and the columns before it. */
gboolean mr_generator_bind (MrStep *step, MrGenerator *generator, const GPtrArray *values, MrSchema *schema,
                            GError **error);

/* In frame: the next rows of `total`. */
void mr_generator_count_out (MrStep *step, guint64 total, guint32 most, MrOrigin *origin);

/* In push: fills in the values among `columns`, which are those of the whole schema, and emits them. */
void mr_generator_emit (const MrGenerator *generator, MrTask *task, MrRows rows, MrColumn *columns);
