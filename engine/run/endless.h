/* A source whose input has no end, such as a queue or a watched folder.
 *
 * Each *item* is a transaction. The source's subjob runs once for it, with its one row, and so do the turns
 * of its `each` triggers. Only when all of that has committed is the item acknowledged. The source itself is
 * opened before the first item and closed after the last, when its `ok` and `subjob-ok` triggers fire.
 *
 * The component has MR_ENDLESS, starts its parameters with an MrEndlessParams, and emits the current item's
 * row in `push`. Waiting, limits, retries, signals, counts and the report are the engine's work. Between
 * `open` and `close`, all on one thread, the calls are
 *
 *   next ... next, push, acknowledge             it has committed
 *   next, push, ..., push, set_aside             it has failed, retries and all
 *   next, push                                   it has changed, or else the job ends: leave it where it is
 */
#pragma once

#include "engine/run/component.h"

/* Times are in milliseconds. */
typedef struct {
  gint64 idle_time, run_time, most_items;
  gint64 retries, retry_delay;
  char *state;
  gboolean exactly_once;
  gint64 retention;
} MrEndlessParams;

/* For MR_INCLUDE. */
extern const MrParam mr_endless_params[];

/* The source keeps the texts alive until its next `next`. */
typedef struct {
  const char *origin; /* where `id` is unique, such as a queue's address; the same after a restart */
  MrText id;          /* the same when it is delivered again; empty if it has none, and is at least once */
  const char *name;   /* for people: "the message 42", or a path */
  const char *defect; /* NULL, or why it can give no row, and so fails without `push` */
} MrArrival;

typedef enum {
  MR_NEXT_IDLE,   /* nothing has come */
  MR_NEXT_BUSY,   /* nothing yet, but this is no idle time: it is reconnecting, or a file is settling */
  MR_NEXT_ITEM,   /* `item` is filled in */
  MR_NEXT_FAILED, /* with an error */
} MrNext;

struct MrEndlessKind {
  /* Whoever sends the items chooses their values, so a path that is made of those needs `under`. */
  gboolean foreign;

  /* Waits for at most `millis`, which is 0 to 500, and less once `stop` is set, which may be given as the
   * error of mr_cancel_check(). It may come back early with nothing. */
  MrNext (*next) (MrStep *step, gint64 millis, const MrCancel *stop, MrArrival *item, GError **error);

  /* Optional, and asked before each commit. After FALSE the item is dropped without a failure, for `next` to
   * give again when it is ready. */
  gboolean (*is_unchanged) (MrStep *step);

  /* An acknowledgement that is lost on its way is no error, since the item then comes again. */
  gboolean (*acknowledge) (MrStep *step, GError **error);

  /* Whether the job names a place for failed items. If not, one ends the job. */
  gboolean (*sets_aside) (const MrStep *step);

  /* Puts the item there for good, with the reason, and only then acknowledges it. */
  gboolean (*set_aside) (MrStep *step, const char *reason, GError **error);
};

#define MR_ENDLESS(kind) .endless = (kind), .frame = mr_endless_frame

gboolean mr_endless_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error);

/* Adds one to a tally of the source's, from any of the calls above. */
void mr_endless_count (MrStep *step, guint tally);

/* The milliseconds to wait after so many failures in a row, from 1: `first`, and then twice as many each
 * time, up to 30 seconds. */
gint64 mr_back_off (gint64 first, guint64 failures);
