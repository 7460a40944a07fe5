/* The Arrow streams that a program takes from one job, and feeds to it.
 *
 * Take and feed, attach before each binding, and end once the job has ended or cannot start. The job runs on
 * a thread of the host's, which a taken stream asks for when it is first read. */
#pragma once

#include "engine/run/run.h"
#include "formats/arrow/abi.h"

typedef struct MrStreams MrStreams;

/* What a taken stream asks of its job, on the consumer's thread. */
typedef struct {
  gpointer job;
  /* Binds the job as a check does, unless it is bound. If that fails, it calls mr_streams_end(). */
  void (*check) (gpointer job);
  /* Starts the run, unless it has started, and does not wait. Likewise if it fails. */
  void (*start) (gpointer job);
  /* Nobody wants the rest of the run. It is called under a lock, and must only ask for the stop. */
  void (*stop) (gpointer job);
  /* Once for each taken stream, as the last thing that it does. It may free the streams. */
  void (*release) (gpointer job);
} MrStreamsHost;

MrStreams *mr_streams_new (const MrStreamsHost *host);

/* After the run that they are attached to. */
void mr_streams_free (MrStreams *streams);

/* `output` is STEP or STEP.OUTPUT. A wrong one is a problem of the binding. */
void mr_streams_take (MrStreams *streams, const char *output, struct ArrowArrayStream *rows);

/* Takes over `rows`, also if it fails. */
gboolean mr_streams_feed (MrStreams *streams, const char *step, struct ArrowArrayStream *rows,
                          GError **error);

/* Puts the streams' steps into a job that is about to be bound. `*components` is the list to bind it with,
 * and becomes one that has theirs too. */
gboolean mr_streams_attach (MrStreams *streams, MrNode *job, const MrComponent *const **components,
                            GError **error);

/* Says that a thread is about to wait for the run's end, so streams that nobody reads must not hold it up. */
void mr_streams_await (MrStreams *streams);

/* `failure` is the job's message, or NULL if all went well. Only the first call counts. */
void mr_streams_end (MrStreams *streams, const char *failure);
