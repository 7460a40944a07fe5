/* libmillrace runs Millrace's jobs inside another program.
 *
 * Open a job; set its contexts and options; feed or take rows, if at all; run it; read its results; free it.
 * A job runs once. Any number may run at a time, but the calls on one job must not overlap, apart from
 * mr_job_cancel(). Each stream may be used on a thread of its own.
 *
 * A call that gives an int gives 0, or the exit code that `millrace` would have: 1 for a run that failed, 2
 * for wrong usage or a job that cannot be loaded, or what a die step says. The job has then failed for good:
 * mr_job_error() says why, and later calls give the same code. So it is enough to check the last call.
 *
 * Text is UTF-8. What is passed in is copied, and what is given back lasts until the job is freed. */
#ifndef MILLRACE_H
#define MILLRACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "formats/arrow/abi.h"

typedef struct MrJob MrJob;

const char *mr_version (void);

/* A Millrace job or a Talend .item file. No way of opening gives NULL; it gives a job that has failed. */
MrJob *mr_job_open (const char *path);

/* The same for what such a file would hold. Relative paths start from the folder of `path`, which need not
 * exist, or with NULL from the working folder. */
MrJob *mr_job_open_text (const char *xml, const char *path);

/* The job of `millrace decode DATA`. Take "read" and "read.reject" from it, or set the option "output". */
MrJob *mr_job_open_decoder (const char *data);

/* It does nothing to NULL. Streams that were taken stay valid. Whichever goes last, the job or one of those,
 * waits for a run that is under way. */
void mr_job_free (MrJob *job);

int mr_job_set_context (MrJob *job, const char *name, const char *value);

/* A long option of `millrace run`, or for a decoder of `millrace decode`, without its dashes. A flag takes
 * "true" or "false". Set it again where the command line would repeat it. */
int mr_job_set_option (MrJob *job, const char *name, const char *value);

/* Puts these rows in the place of the source `step`. It takes over the stream, even if it fails. */
int mr_job_feed (MrJob *job, const char *step, struct ArrowArrayStream *rows);

/* Fills in a stream of the rows of `output`, which is STEP or STEP.OUTPUT. The first get_next on any of
 * a job's streams starts the job, so take them all before that. Rows count only if their stream ends well. If
 * the call fails, the stream is left released. */
int mr_job_take (MrJob *job, const char *output, struct ArrowArrayStream *rows);

/* Says whether the job would run, as `millrace check` does. */
int mr_job_check (MrJob *job);

/* Runs the job, or waits for the run that a stream has started. */
int mr_job_run (MrJob *job);

/* Asks the job to stop, and does not wait for that. It is safe on any thread, and in a signal handler. */
void mr_job_cancel (MrJob *job);

/* Frames the job's input once for `count` partitions. mr_job_set_index() takes the bytes in any process, and
 * the option "partition" then goes straight to its share. */
int mr_job_make_index (MrJob *job, unsigned count, const void **index, size_t *size);
int mr_job_set_index (MrJob *job, const void *index, size_t size);

/* NULL unless the job has failed. */
const char *mr_job_error (const MrJob *job);

/* An entry of globalMap as text, once the job has run. NULL if it is null or missing. */
const char *mr_job_global (MrJob *job, const char *key);

/* All the entries, as a JSON object. Numbers and booleans are JSON's own, and the rest is text. */
const char *mr_job_globals (MrJob *job);

/* The JSON of `--report`. */
const char *mr_job_report (MrJob *job);

#ifdef __cplusplus
}
#endif

#endif
