/* The steps that stand for a job's Arrow streams. No job file can name them: the library adds them to the
 * tree, each with the number of its stream as `stream`, and binds it with the two components of an
 * MrArrowSteps. */
#pragma once

#include "engine/run/shared.h"
#include "formats/arrow/queue.h"

typedef struct {
  struct ArrowArrayStream stream; /* released once it has been read */
  struct ArrowSchema schema;
} MrArrowFeed;

typedef struct {
  MrComponent taken, fed; /* copies of those below, by which a step finds the rest */
  GPtrArray *queues;      /* of MrArrowQueue */
  GPtrArray *feeds;       /* of MrArrowFeed */
  gboolean is_endless;    /* the job */
} MrArrowSteps;

extern const MrComponent mr_arrow_taken, mr_arrow_fed;

#define MR_ARROW_STEPS(step, member)                                                                         \
  ((const MrArrowSteps *) ((const char *) mr_step_component (step) - offsetof (MrArrowSteps, member)))

/* Fails with what a producer says of a call that gave `code`. */
gboolean mr_arrow_feed_fail (MrArrowFeed *feed, int code, GError **error);
