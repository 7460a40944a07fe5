/* Lets code put values in globalMap for a whole batch, ahead of the rows taking effect. What each put
 * replaces is kept until its row has settled, so that a failure leaves the map as a loop over single rows
 * would. One batch at a time may do so, while nothing else reads the map. */
#pragma once

#include "engine/expr/expr.h"

typedef struct MrPuts MrPuts;
typedef struct MrCall MrCall;

MrPuts *mr_puts_new (void);
void mr_puts_free (MrPuts *puts);
MrPuts *mr_env_puts (const MrEnv *env);

/* Whether it is code that can run so: it changes nothing else, and what it replaces is no larger than its
 * rows. */
gboolean mr_expr_can_put_ahead (const MrExpr *expr);

/* Around the running of such code for the rows of a frame that runs ahead, and after each of them. */
void mr_puts_begin (MrFrame *frame, MrRows rows);
void mr_puts_end_row (MrFrame *frame);
void mr_puts_end (MrFrame *frame);

/* globalMap.put(). */
void mr_put_global (MrCall *call);

/* Undoes those that have not settled, once no batch is under way. */
void mr_puts_rewind (MrEnv *env);
