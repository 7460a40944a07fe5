/* A call that blocks, made on a thread of its own so that the caller can stop waiting for it. libpq looks up
 * hosts and cancels statements only by such calls. */
#pragma once

#include <glib.h>

typedef struct MrPgErrand MrPgErrand;

/* `discard` frees `data`, on either thread, once both are done with it. */
MrPgErrand *mr_pg_errand_start (void (*work) (void *data), GDestroyNotify discard, void *data);

/* Whether the work has ended by then, so that `data` may be read. */
gboolean mr_pg_errand_wait (MrPgErrand *errand, int milliseconds);

/* Whether it has ended or not. */
void mr_pg_errand_leave (MrPgErrand *errand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPgErrand, mr_pg_errand_leave)
