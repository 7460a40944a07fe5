/* A request to stop, which also wakes a thread that waits for a pipe. */
#pragma once

#include <glib.h>

typedef struct MrCancel MrCancel;

/* The new token is also set whenever `parent`, which may be NULL, is. */
MrCancel *mr_cancel_new (const MrCancel *parent);
void mr_cancel_free (MrCancel *cancel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCancel, mr_cancel_free)

/* Safe in a signal handler. */
void mr_cancel_set (MrCancel *cancel);

/* For a signal handler: sets the token, unless a grace takes the request. Gives FALSE if it was set already.
 */
gboolean mr_cancel_request (MrCancel *cancel);

/* Between these two, the first request sets only the token that is given, so that work under way can end
 * well. That one is also set whenever `cancel` is, stays set, and lives as long. */
const MrCancel *mr_cancel_begin_grace (MrCancel *cancel);
void mr_cancel_end_grace (MrCancel *cancel);

/* Takes back mr_cancel_set(), once nothing waits any more. */
void mr_cancel_reset (MrCancel *cancel);

/* FALSE with MR_ERROR_STOPPED once the token is set. A NULL token never is. */
gboolean mr_cancel_check (const MrCancel *cancel, GError **error);

/* The clock for such waits, which never goes back. */
static inline gint64
mr_millis (void)
{
  return g_get_monotonic_time () / 1000;
}

/* Waits for so long, or fails as mr_cancel_check() does. */
gboolean mr_cancel_sleep (const MrCancel *cancel, gint64 millis, GError **error);

/* Waits until `fd` is ready for the poll() `events`, or fails as mr_cancel_check() does. */
gboolean mr_cancel_wait (const MrCancel *cancel, int fd, short events, GError **error);

/* The same for at most `millis`, after which it gives FALSE and no error. */
gboolean mr_cancel_wait_for (const MrCancel *cancel, int fd, short events, gint64 millis, GError **error);
