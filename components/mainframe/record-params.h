/* The parameters that say what each record is: its type, its REDEFINES branches, its parent and the sizes of
 * its tables. Whatever reads or writes records shares them. */
#pragma once

#include "engine/run/component.h"
#include "formats/cobol/decode/family.h"
#include "formats/cobol/decode/shape.h"

typedef struct {
  char *type_field;
  int tables;
  int names; /* MrNames */
  GPtrArray *records, *skips, *counts;
} MrRecordParams;

/* Include it as early. */
extern const MrParam mr_record_params[];

/* The rules, which the step owns. The caller may add to them, and then finishes them. */
MrRules *mr_record_params_bind (MrStep *step, const MrRecordParams *params, const MrLayout *layout,
                                guint32 prefix, GError **error);

/* For finished rules; the step owns the result. With `nest`, each child is nested in its parent unless it is
 * among the types in `apart`, which may be NULL. */
const MrFamilies *mr_record_params_families (MrStep *step, const MrRecordParams *params, const MrRules *rules,
                                             gboolean nest, const GPtrArray *apart, GError **error);

/* The 01 level or REDEFINES branch of that name. */
const MrItem *mr_find_type (const MrLayout *layout, const char *name, GError **error);
