/* Carries rows from the threads of a job to the consumer of a stream.
 *
 * The job offers a layout as it binds. It then places each batch's parts in order, writes them, and settles
 * their rows in order; only settled rows reach the consumer. A full queue holds the job back. But a program
 * may be waiting for another of the job's streams, or for its end, before it turns to this one. So the queues
 * of a job have a hub that knows of such waits, and a queue that nobody reads meanwhile grows instead, and
 * then spills. */
#pragma once

#include "engine/io/workspace.h"
#include "formats/arrow/part.h"

typedef struct MrArrowHub MrArrowHub;
typedef struct MrArrowQueue MrArrowQueue;

MrArrowHub *mr_arrow_hub_new (void);

/* After its queues. */
void mr_arrow_hub_free (MrArrowHub *hub);

/* From now on something waits for the job's end. */
void mr_arrow_hub_await (MrArrowHub *hub);

/* Lets the streams end after their rows, with an error unless `failure` is NULL. Only the first call counts.
 */
void mr_arrow_hub_end (MrArrowHub *hub, const char *failure);

MrArrowQueue *mr_arrow_queue_new (MrArrowHub *hub);
void mr_arrow_queue_free (MrArrowQueue *queue);

/* For the job */

/* Fails if the consumer has been given another schema. Of `workspace`, the memory and the folder are copied.
 */
gboolean mr_arrow_queue_offer (MrArrowQueue *queue, const MrArrowLayout *layout, const MrWorkspace *workspace,
                               GError **error);

/* A part that is left without a block is not wanted, and need not be written. */
gboolean mr_arrow_queue_place (MrArrowQueue *queue, MrArrowPart *first, MrArena *arena, GError **error);

/* The next `count` rows have taken effect. It waits while the queue is full. */
gboolean mr_arrow_queue_settle (MrArrowQueue *queue, gsize count, const MrCancel *cancel, GError **error);

/* Waits until the consumer has been given all the rows so far. */
gboolean mr_arrow_queue_flush (MrArrowQueue *queue, const MrCancel *cancel, GError **error);

/* Once nothing is being written: the rows are not whole, even if the job should end well. The queue takes no
 * more. The consumer learns of it `at_once`, or else at the job's end. */
void mr_arrow_queue_fail (MrArrowQueue *queue, const char *failure, gboolean at_once);

/* For the consumer. A failure is a message that lasts as long as the queue, or NULL. */

/* Whether mr_arrow_queue_schema() would have to wait for the job. */
gboolean mr_arrow_queue_lacks_schema (MrArrowQueue *queue);

const char *mr_arrow_queue_schema (MrArrowQueue *queue, struct ArrowSchema *schema);

/* At the end, `array` is a released one. */
const char *mr_arrow_queue_next (MrArrowQueue *queue, struct ArrowArray *array);

/* Drops all rows, now and later. If nothing is left that reads a stream of the hub or awaits it, it calls
 * `stop`, which may be NULL, before the job can take the rows for delivered. */
void mr_arrow_queue_abandon (MrArrowQueue *queue, void (*stop) (gpointer data), gpointer data);
