#include "engine/io/cancel.h"

#include "engine/data/error.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
  MOST_WATCHED = 8,
  /* A token that has no descriptor, or is too far up to be watched, is still seen after this long. */
  RECHECK_MS = 200,
};

struct MrCancel {
  const MrCancel *parent;
  int set;
  int event;        /* readable while set; -1 if the system had none to give */
  MrCancel *gentle; /* made for the first grace */
  int has_grace;
};

MrCancel *
mr_cancel_new (const MrCancel *parent)
{
  MrCancel *cancel = g_new0 (MrCancel, 1);

  cancel->parent = parent;
  cancel->event = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  return cancel;
}

void
mr_cancel_free (MrCancel *cancel)
{
  g_clear_pointer (&cancel->gentle, mr_cancel_free);
  if (cancel->event >= 0)
    close (cancel->event);
  g_free (cancel);
}

void
mr_cancel_set (MrCancel *cancel)
{
  int saved = errno;

  g_atomic_int_set (&cancel->set, TRUE);
  eventfd_write (cancel->event, 1);
  errno = saved;
}

gboolean
mr_cancel_request (MrCancel *cancel)
{
  gboolean is_new = !g_atomic_int_get (&cancel->set);

  mr_cancel_set (g_atomic_int_get (&cancel->has_grace) && !g_atomic_int_get (&cancel->gentle->set)
                     ? cancel->gentle
                     : cancel);
  return is_new;
}

const MrCancel *
mr_cancel_begin_grace (MrCancel *cancel)
{
  if (!cancel->gentle)
    cancel->gentle = mr_cancel_new (cancel);
  g_atomic_int_set (&cancel->has_grace, TRUE);
  return cancel->gentle;
}

void
mr_cancel_end_grace (MrCancel *cancel)
{
  g_atomic_int_set (&cancel->has_grace, FALSE);
}

void
mr_cancel_reset (MrCancel *cancel)
{
  eventfd_t count;

  if (g_atomic_int_compare_and_exchange (&cancel->set, TRUE, FALSE))
    eventfd_read (cancel->event, &count);
}

gboolean
mr_cancel_check (const MrCancel *cancel, GError **error)
{
  for (; cancel; cancel = cancel->parent)
    if (g_atomic_int_get (&cancel->set))
      return mr_fail (error, MR_ERROR_STOPPED, "stopped before the end");
  return TRUE;
}

/* Gives whether `fd`, which may be -1, got ready. */
static gboolean
wait_once (const MrCancel *cancel, int fd, short events, gint64 millis)
{
  struct pollfd watched[MOST_WATCHED] = { { .fd = fd, .events = events } };
  nfds_t count = 1;

  for (const MrCancel *token = cancel; token && count < MOST_WATCHED; token = token->parent)
    watched[count++] = (struct pollfd){ .fd = token->event, .events = POLLIN };
  return poll (watched, count, (int) MIN (millis, RECHECK_MS)) > 0 && watched[0].revents;
}

gboolean
mr_cancel_wait_for (const MrCancel *cancel, int fd, short events, gint64 millis, GError **error)
{
  for (gint64 start = g_get_monotonic_time (), left = MAX (millis, 0); mr_cancel_check (cancel, error);) {
    if (left < 0)
      return FALSE;
    if (wait_once (cancel, fd, events, left))
      return TRUE;
    left = millis - (g_get_monotonic_time () - start) / 1000;
    left -= left == 0;
  }
  return FALSE;
}

gboolean
mr_cancel_sleep (const MrCancel *cancel, gint64 millis, GError **error)
{
  mr_cancel_wait_for (cancel, -1, 0, millis, NULL);
  return mr_cancel_check (cancel, error);
}

gboolean
mr_cancel_wait (const MrCancel *cancel, int fd, short events, GError **error)
{
  return mr_cancel_wait_for (cancel, fd, events, G_MAXINT64, error);
}
