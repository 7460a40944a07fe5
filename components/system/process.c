#include "components/system/process.h"

#include "engine/data/error.h"
#include "engine/io/thread.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  CHUNK = 1 << 16,
  MOST_LINE_MIB = 64,
  POLL_MILLIS = 50,
  STOP_MILLIS = 2000,    /* between SIGTERM and SIGKILL */
  LINGER_MILLIS = 10000, /* for what the program left running with its streams open */
};

typedef struct {
  int fd; /* -1 at the end */
  GString *bytes;
  gsize start, searched; /* of the next line, and how far that is known to go on */
  gboolean after_cr;
} Pipe;

struct MrProcess {
  GPid pid; /* 0 once it has ended */
  int status;
  gboolean is_lost; /* its status was not there for us */
  gint64 ended;
  Pipe pipes[MR_N_STREAMS];
};

MrProcess *
mr_process_start (char **arguments, const char *folder, char **environment, GError **error)
{
  MrProcess process = { 0 };
  g_autoptr (GError) reason = NULL;

  if (!g_spawn_async_with_pipes (folder, arguments, environment,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL
                                     | G_SPAWN_CLOEXEC_PIPES,
                                 mr_thread_restore_signals, NULL, &process.pid, NULL,
                                 &process.pipes[MR_STREAM_OUTPUT].fd, &process.pipes[MR_STREAM_ERRORS].fd,
                                 &reason)) {
    if (reason->code == G_SPAWN_ERROR_CHDIR)
      mr_fail (error, MR_ERROR_IO, "cannot run %s in the folder %s", arguments[0], folder);
    else
      mr_fail (error, MR_ERROR_IO, "cannot run %s: %s", arguments[0],
               reason->code == G_SPAWN_ERROR_NOENT   ? "there is no such program"
               : reason->code == G_SPAWN_ERROR_ACCES ? g_strerror (EACCES)
                                                     : reason->message);
    return NULL;
  }
  for (int i = 0; i < MR_N_STREAMS; i++)
    process.pipes[i].bytes = g_string_new (NULL);
  return g_memdup2 (&process, sizeof process);
}

static gboolean
has_ended (MrProcess *process)
{
  pid_t found = process->pid ? waitpid (process->pid, &process->status, WNOHANG) : 0;

  if (found) {
    process->is_lost = found < 0;
    process->pid = 0;
    process->ended = mr_millis ();
  }
  return !process->pid;
}

static void
close_pipe (Pipe *pipe)
{
  if (pipe->fd >= 0)
    close (pipe->fd);
  pipe->fd = -1;
}

void
mr_process_free (MrProcess *process)
{
  if (!has_ended (process))
    kill (process->pid, SIGTERM);
  for (int i = 0; i < MR_N_STREAMS; i++) {
    close_pipe (&process->pipes[i]);
    g_string_free (process->pipes[i].bytes, TRUE);
  }
  for (gint64 since = mr_millis (); !has_ended (process); g_usleep (1000))
    if (mr_millis () - since > STOP_MILLIS)
      kill (process->pid, SIGKILL);
  g_free (process);
}

static gboolean
take_line (Pipe *pipe, MrText *line)
{
  const char *bytes = pipe->bytes->str;
  gsize size = pipe->bytes->len;

  if (pipe->after_cr && pipe->start < size) {
    pipe->searched = pipe->start += bytes[pipe->start] == '\n';
    pipe->after_cr = FALSE;
  }

  gsize end = pipe->searched;
  while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
    end++;
  pipe->searched = end;
  if (end == size && (pipe->fd >= 0 || pipe->start == size))
    return FALSE;
  *line = (MrText){ bytes + pipe->start, end - pipe->start };
  pipe->after_cr = bytes[end] == '\r';
  pipe->searched = pipe->start = MIN (end + 1, size);
  return TRUE;
}

static gboolean
fill (Pipe *pipe, GError **error)
{
  g_string_erase (pipe->bytes, 0, (gssize) pipe->start);
  pipe->searched -= pipe->start;
  pipe->start = 0;

  gsize held = pipe->bytes->len;
  if (held > (gsize) MOST_LINE_MIB << 20)
    return mr_fail (error, MR_ERROR_DATA, "the program printed a line of over %d MiB", MOST_LINE_MIB);

  gssize count = read (pipe->fd, g_string_set_size (pipe->bytes, held + CHUNK)->str + held, CHUNK);
  int code = count < 0 ? errno : 0;
  g_string_truncate (pipe->bytes, held + MAX (count, 0));
  if (count == 0)
    close_pipe (pipe);
  return !code || code == EINTR
         || mr_fail (error, MR_ERROR_IO, "cannot read what the program prints: %s", g_strerror (code));
}

gboolean
mr_process_read (MrProcess *process, const MrCancel *cancel, MrStream *stream, MrText *line, GError **error)
{
  for (int millis = 1;; millis = MIN (millis * 2, POLL_MILLIS)) {
    struct pollfd fds[MR_N_STREAMS];
    gboolean is_open = FALSE;

    for (int i = 0; i < MR_N_STREAMS; i++) {
      *stream = i;
      if (take_line (&process->pipes[i], line))
        return TRUE;
      fds[i] = (struct pollfd){ .fd = process->pipes[i].fd, .events = POLLIN };
      is_open |= fds[i].fd >= 0;
    }
    *stream = MR_STREAM_NONE;

    gboolean is_over = has_ended (process);
    /* Ctrl-C reaches the program too, whose end must not pass for its own. */
    if (!mr_cancel_check (cancel, error))
      return FALSE;
    if (is_over && !is_open)
      return !process->is_lost
             || mr_fail (error, MR_ERROR_IO,
                         "the program's exit code is unknown, since this process ignores SIGCHLD or waits "
                         "for all its children");

    gboolean gives_up = is_over && mr_millis () - process->ended > LINGER_MILLIS;
    int ready = poll (fds, MR_N_STREAMS, millis);
    for (int i = 0; i < MR_N_STREAMS; i++)
      if (ready == 0 && gives_up)
        close_pipe (&process->pipes[i]);
      else if (ready > 0 && fds[i].revents && !fill (&process->pipes[i], error))
        return FALSE;
  }
}

int
mr_process_exit_code (const MrProcess *process)
{
  return WIFSIGNALED (process->status) ? 128 + WTERMSIG (process->status) : WEXITSTATUS (process->status);
}
