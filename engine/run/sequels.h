/* Work that waits until a subjob has committed, such as deleting the files whose rows it holds. */
#pragma once

#include "engine/run/component.h"

typedef struct {
  gboolean (*act) (MrStep *step, void *data, GError **error); /* an error fails that subjob */
  void *data;
  GDestroyNotify destroy; /* is called whether or not `act` was */
} MrSequel;

/* For an action: adds to the subjob of the step `id`, which must be waiting for this one's. Takes over the
 * data, also on an error. */
gboolean mr_step_add_sequel (MrStep *step, const char *id, MrSequel sequel, GError **error);
