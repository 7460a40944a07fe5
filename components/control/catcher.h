/* What the catchers share. `hear` turns an event into a row that waits here, and the catcher's subjob gives
 * all the rows that wait. Each starts with the time and with who the job is. */
#pragma once

#include "components/common/values.h"
#include "engine/run/event.h"

/* The component's parameters start with this. */
typedef struct {
  GArray *columns; /* of MrNamedType */
  GArray *waiting; /* of MrValue, row after row */
  MrArena *arena;
  guint given;
  gboolean is_detailed;
} MrCatcher;

/* `own` are the columns after the common ones. Those are more, and in another order, if `is_detailed`. */
void mr_catcher_bind (MrStep *step, gboolean is_detailed, const MrNamedType *own, guint count);

/* The values are copied. */
void mr_catcher_add (MrStep *step, const MrValue *own);

gboolean mr_catcher_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error);
void mr_catcher_push (MrStep *step, MrTask *task, const MrBatch *batch);
void mr_catcher_close (MrStep *step);

#define MR_CATCHER(hear_)                                                                                    \
  .hear = (hear_), .frame = mr_catcher_frame, .push = mr_catcher_push, .close = mr_catcher_close
