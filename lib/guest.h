/* The library is a guest in its program, whose threads may have little stack, any locale and any way with
 * signals. So whatever reads, binds, runs or frees a job does that on a thread of engine/io/thread.h. */
#pragma once

#include <glib.h>

/* Comes back when the work is done. */
void mr_guest_call (void (*work) (void *data), void *data);

/* For the `millrace` program, before anything else. It sees to all that itself, and is spared the threads. */
void mr_guest_own_process (void);
gboolean mr_guest_owns_process (void);
