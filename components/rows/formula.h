/* An expression that a component writes itself, over one column called `value`. A null stays null. */
#pragma once

#include "engine/run/component.h"

/* Gives a `type`, of a column that `field` describes. The step owns the result. */
const MrExpr *mr_formula_new (MrStep *step, const MrField *field, const char *source, MrType type,
                              GError **error);

/* Takes the rows that fail out of `*rows`. Their faults are those of the column `name`. */
MrColumn mr_formula_apply (const MrExpr *formula, const MrColumn *column, const char *name,
                           const MrFrame *frame, MrRows *rows);

/* The text as a string literal. */
char *mr_formula_quote (const char *text);
