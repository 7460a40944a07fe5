/* The attributes that every <column> element has. A component includes them in its own table. */
#pragma once

#include "engine/run/param.h"

typedef struct {
  char *name;
  int type; /* an MrType, or MR_UNSET */
  gint64 length, scale;
  gboolean required;
  char *pattern;
} MrDeclared;

extern const MrParam mr_declared_params[];

/* The declared field. What is not declared is taken from `base`; without one the type is `string`. */
MrField *mr_declared_field (const MrDeclared *declared, const MrField *base, GError **error);
