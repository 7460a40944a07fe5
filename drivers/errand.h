/* A call that blocks, made on a thread of its own so that the caller can stop waiting for it. libpq looks up
 * hosts and cancels statements only by such calls, and ODBC connects by one. */
#pragma once

#include <glib.h>

typedef struct MrErrand MrErrand;

/* `discard` frees `data`, on either thread, once both are done with it. */
MrErrand *mr_errand_start (void (*work) (void *data), GDestroyNotify discard, void *data);

/* Whether the work has ended by then, so that `data` may be read. */
gboolean mr_errand_wait (MrErrand *errand, int milliseconds);

/* Whether it has ended or not. */
void mr_errand_leave (MrErrand *errand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrErrand, mr_errand_leave)
