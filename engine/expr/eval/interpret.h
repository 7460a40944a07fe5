/* Runs a checked tree for one row at a time: loops, `switch`, `try` and the methods of routines. It calls the
 * same functions as the driver by column, with columns of one row. */
#pragma once

#include "engine/expr/eval/tree.h"

/* As mr_code_run(). The value of an expression goes to `result`, unless that is NULL. */
MrRows mr_interpret (const MrExpr *expr, MrFrame *frame, MrRows *rows, MrColumn *result, MrColumn *outputs,
                     MrHost *host);

/* As mr_expr_eval_row(), for an expression with no loop and no effect, since it works in the frame's arena.
 */
gboolean mr_interpret_row (const MrExpr *expr, MrFrame *frame, guint32 row, MrValue *value);

/* Functions for either driver. The call's target is an MrMember for the first, and else an MrVariable. */
void mr_invoke (MrCall *call);
void mr_read_variable (MrCall *call);
void mr_write_variable (MrCall *call);
/* Writes it only if another step uses the variables. */
void mr_show_variable (MrCall *call);
/* Gives argument 0 where argument 1 is true, and elsewhere what it gave last, which the variable keeps. */
void mr_keep_last (MrCall *call);

/* For a call with at least one argument, or NULL. */
MrShortcut mr_shortcut_for (const MrTree *call);
