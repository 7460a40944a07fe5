#include "lib/guest.h"

#include "engine/io/thread.h"

#include <libxml/parser.h>

static gboolean owns_process;

void
mr_guest_call (void (*work) (void *data), void *data)
{
  static uv_once_t once = UV_ONCE_INIT;
  uv_thread_t thread;

  /* libxml2 takes the thread that starts it for the program's main one, and two must not do that at once. */
  if (!owns_process)
    uv_once (&once, xmlInitParser);
  if (!owns_process && mr_thread_start (&thread, work, data))
    uv_thread_join (&thread);
  else
    work (data);
}

void
mr_guest_own_process (void)
{
  owns_process = TRUE;
}

gboolean
mr_guest_owns_process (void)
{
  return owns_process;
}
