#include "designer/answers/console.h"

#include "engine/io/cancel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <uv.h>

enum { INTERVAL_MILLISECONDS = 100, MOST_BYTES = 256 << 10, READ_SIZE = 64 << 10 };

struct MrConsole {
  MrConsoleFunc func;
  gpointer data;
  int pipe, saved[2];
  MrCancel *done;
  uv_thread_t thread;
  GString *text;
  guint64 skipped;
};

/* Gives whether there was something. */
static gboolean
take (MrConsole *self)
{
  gsize before = self->text->len;
  gssize count =
      read (self->pipe, g_string_set_size (self->text, before + READ_SIZE)->str + before, READ_SIZE);

  g_string_set_size (self->text, before + MAX (count, 0));
  if (self->text->len > (gsize) 2 * MOST_BYTES) {
    const char *kept = self->text->str + self->text->len - MOST_BYTES,
               *line_end = memchr (kept, '\n', MOST_BYTES - 1);
    gsize dropped = (line_end ? line_end + 1 : kept) - self->text->str;

    g_string_erase (self->text, 0, (gssize) dropped);
    self->skipped += dropped;
  }
  return count > 0;
}

static void
hand_over (MrConsole *self, gboolean is_last)
{
  const char *start = self->text->str, *end = start + self->text->len;
  const char *last = g_utf8_find_prev_char (start, end);

  /* The rest of a character may yet come. */
  if (last && !is_last && g_utf8_next_char (last) > end)
    end = last;
  if (end == start)
    return;

  g_autofree char *valid = g_utf8_make_valid (start, end - start);
  self->func (valid, self->skipped, self->data);
  self->skipped = 0;
  g_string_erase (self->text, 0, end - start);
}

static void
relay (void *data)
{
  MrConsole *self = data;

  for (gint64 due = 0; mr_cancel_check (self->done, NULL);) {
    if (mr_cancel_wait_for (self->done, self->pipe, POLLIN, INTERVAL_MILLISECONDS, NULL))
      take (self);
    if (g_get_monotonic_time () >= due) {
      hand_over (self, FALSE);
      due = g_get_monotonic_time () + INTERVAL_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    }
  }
}

MrConsole *
mr_console_capture (MrConsoleFunc func, gpointer data, GError **error)
{
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return mr_fail (error, MR_ERROR_IO, "cannot make a pipe: %s", g_strerror (errno)), NULL;

  MrConsole *self = g_new (MrConsole, 1);
  *self = (MrConsole){ func, data, ends[0], .done = mr_cancel_new (NULL), .text = g_string_new (NULL) };
  fcntl (self->pipe, F_SETFL, O_NONBLOCK);
  for (int i = 0; i < 2; i++) {
    self->saved[i] = fcntl (STDOUT_FILENO + i, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2 (ends[1], STDOUT_FILENO + i);
  }
  close (ends[1]);
  if (uv_thread_create (&self->thread, relay, self) != 0)
    g_error ("cannot start a thread");
  return self;
}

void
mr_console_release (MrConsole *self)
{
  mr_cancel_set (self->done);
  uv_thread_join (&self->thread);
  for (int i = 0; i < 2; i++) {
    dup2 (self->saved[i], STDOUT_FILENO + i);
    close (self->saved[i]);
  }
  /* A program that the job has left running may go on printing, so this takes no more than a pipe holds. */
  for (int reads = 0; reads < 16 && take (self);)
    reads++;
  hand_over (self, TRUE);
  close (self->pipe);
  mr_cancel_free (self->done);
  g_string_free (self->text, TRUE);
  g_free (self);
}
