/* What a task does with the rows or keys that come to an inlet, in place of the step's own stages.
 *
 * Give an inlet a post before its flow runs, and finish that afterwards. The run owns it. */
#pragma once

#include "engine/run/cluster/parcels.h"

typedef struct MrPost MrPost;

/* Sends the inlet's rows. For a range, `bounds` has the least key of each bucket but the first. */
MrPost *mr_post_rows (MrStep *inlet, MrOutbox *outbox, GVariant *bounds);

/* Keeps between `wanted` and twice as many of their keys, at even distances. */
MrPost *mr_post_sample (MrStep *inlet, guint wanted);

/* Sums up the keys that are looked up in the inlet's rows. With an outbox they are not looked up, but each is
 * sent once, as asked for by `asker`. */
MrPost *mr_post_asks (MrStep *inlet, MrOutbox *outbox, guint asker, GError **error);

/* Sets the rows and the probes. */
gboolean mr_post_finish (MrPost *post, MrTraffic *traffic, GError **error);

/* Floating, and empty for NULL. */
GVariant *mr_post_get_sample (const MrPost *post);
