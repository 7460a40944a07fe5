/* Threads for a job's work, which are the same in whatever program it runs. Each has a stack that the limits
 * on nesting are sure to fit, and the C locale. On each, a write to a closed pipe or past the limit on a
 * file's size is an error, and no signal. */
#pragma once

#include <glib.h>
#include <uv.h>

/* FALSE if the system has none to give. Otherwise end with uv_thread_join(). */
gboolean mr_thread_start (uv_thread_t *thread, void (*work) (void *data), void *data);

/* Between fork() and exec() on such a thread, so that the new program gets every signal as usual. */
void mr_thread_restore_signals (gpointer unused);
