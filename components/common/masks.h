/* Masks for the names of files: with *, ? and [a-z], or regular expressions. They match whole names. */
#pragma once

#include "engine/expr/expr.h"

typedef struct {
  gboolean regex, ignore_case;
} MrMaskStyle;

gboolean mr_mask_check (MrMaskStyle style, const char *mask, GError **error);

/* Sets `marks[i]` to `value` for each of `count` names that the mask matches. They need not be UTF-8. */
gboolean mr_mask_mark (MrMaskStyle style, const char *mask, MrEnv *env, const char *const *names, guint count,
                       guint8 value, guint8 *marks, GError **error);
