#include "designer/server/asking.h"

#include "designer/answers/question.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

/* An answer that is slow to start gets its status without waiting, so that the page can hang up on it. */
enum { STATUS_MILLISECONDS = 2000, GRACE_MILLISECONDS = 5000, HEAD_SIZE = 4096 };

struct MrAskings {
  char *folder;
  uv_mutex_t lock;
  GPtrArray *running; /* of Asking */
};

typedef struct {
  MrAskings *all;
  char *ticket;
  GPid pid; /* 0 once it has been waited for */
  int output, socket;
  GString *held; /* read, and not yet given */
  gboolean is_mid_line;
} Asking;

MrAskings *
mr_askings_new (const char *folder)
{
  MrAskings *self = g_new (MrAskings, 1);

  *self = (MrAskings){ g_strdup (folder), .running = g_ptr_array_new () };
  uv_mutex_init (&self->lock);
  return self;
}

void
mr_askings_free (MrAskings *self)
{
  uv_mutex_destroy (&self->lock);
  g_ptr_array_unref (self->running);
  g_free (self->folder);
  g_free (self);
}

void
mr_askings_stop (MrAskings *self, const char *ticket)
{
  uv_mutex_lock (&self->lock);
  for (guint i = 0; i < self->running->len; i++) {
    const Asking *asking = self->running->pdata[i];

    if (g_strcmp0 (asking->ticket, ticket) == 0)
      kill (asking->pid, SIGTERM);
  }
  uv_mutex_unlock (&self->lock);
}

/* Gives the status of wait(). */
static int
reap (Asking *self)
{
  int status = 0;

  /* From here on its number could be another's. */
  uv_mutex_lock (&self->all->lock);
  g_ptr_array_remove (self->all->running, self);
  uv_mutex_unlock (&self->all->lock);
  while (waitpid (self->pid, &status, 0) < 0 && errno == EINTR)
    continue;
  self->pid = 0;
  return status;
}

/* Gives 1 if there is something to read, 0 after the time, and -1 if the page has hung up. */
static int
await_output (const Asking *self, int millis)
{
  struct pollfd watched[] = { { .fd = self->output, .events = POLLIN },
                              { .fd = self->socket, .events = POLLRDHUP } };

  while (poll (watched, G_N_ELEMENTS (watched), millis) < 0)
    if (errno != EINTR)
      return -1;
  return watched[1].revents ? -1 : watched[0].revents != 0;
}

/* Reads more into `held`. At the end it reaps the process, and gives its exit code; before that -1. */
static int
take_output (Asking *self, gsize most)
{
  gsize before = self->held->len;
  gssize count = read (self->output, g_string_set_size (self->held, before + most)->str + before, most);

  g_string_set_size (self->held, before + MAX (count, 0));
  if (count > 0)
    self->is_mid_line = self->held->str[self->held->len - 1] != '\n';
  if (count > 0 || (count < 0 && errno == EINTR))
    return -1;

  int status = reap (self);
  if (WIFSIGNALED (status))
    g_string_append_printf (self->held, "%s{\"error\":\"the engine was ended by SIG%s\"}\n",
                            self->is_mid_line ? "\n" : "", sigabbrev_np (WTERMSIG (status)));
  return WIFEXITED (status) ? WEXITSTATUS (status) : MR_EXIT_FAILED;
}

static gssize
asking_read (void *stream, char *buffer, gsize size)
{
  Asking *self = stream;

  while (!self->held->len && self->pid) {
    if (await_output (self, -1) < 0)
      return -1;
    take_output (self, size);
  }
  size = MIN (size, self->held->len);
  memcpy (buffer, self->held->str, size);
  g_string_erase (self->held, 0, (gssize) size);
  return (gssize) size;
}

static void
asking_close (void *stream)
{
  Asking *self = stream;
  gint64 deadline = g_get_monotonic_time () + GRACE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;

  self->socket = -1;
  if (self->pid)
    kill (self->pid, SIGTERM);
  while (self->pid) {
    gint64 left = (deadline - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;

    if (left <= 0 || await_output (self, (int) left) <= 0)
      kill (self->pid, SIGKILL);
    g_string_truncate (self->held, 0);
    take_output (self, HEAD_SIZE);
  }
  close (self->output);
  g_string_free (self->held, TRUE);
  g_free (self->ticket);
  g_free (self);
}

static void
in_child (gpointer unused)
{
  sigset_t none;

  prctl (PR_SET_PDEATHSIG, SIGTERM);
  /* The server's threads block signals, and a terminal's are for the server, which then stops its answers. */
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  setsid ();
}

static void
send_question (int input, MrText body)
{
  for (gsize done = 0; done < body.size;) {
    gssize count = write (input, body.data + done, body.size - done);

    if (count < 0 && errno != EINTR)
      break;
    done += MAX (count, 0);
  }
  close (input);
}

static guint
await_status (Asking *self)
{
  static const guint statuses[] = {
    [MR_REFUSAL_OUTSIDE] = 403, [MR_REFUSAL_MISSING] = 404, [MR_REFUSAL_CHANGED] = 409
  };
  int code = await_output (self, STATUS_MILLISECONDS) > 0 ? take_output (self, HEAD_SIZE) : -1;

  if (!g_str_has_prefix (self->held->str, "{\"error\"") && code <= 0)
    return 200;
  while (code < 0)
    code = take_output (self, HEAD_SIZE);
  return code < (int) G_N_ELEMENTS (statuses) && statuses[code] ? statuses[code] : 400;
}

gboolean
mr_askings_ask (MrAskings *all, const char *name, const MrWebRequest *request, MrWebReply *reply,
                GError **error)
{
  g_autoptr (MrQuestion) question = mr_question_parse (request->body, error);
  g_autofree char *option = g_strconcat ("--answer=", name, NULL);
  /* That path still leads to this program after an upgrade has replaced it. */
  const char *arguments[] = { "/proc/self/exe", "millrace", "design", option, NULL };
  Asking asking = { .all = all, .socket = request->socket };
  int input;

  reply->status = question ? 500 : 400;
  if (!question
      || !g_spawn_async_with_pipes (all->folder, (char **) arguments, NULL,
                                    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO
                                        | G_SPAWN_CLOEXEC_PIPES,
                                    in_child, NULL, &asking.pid, &input, &asking.output, NULL, error))
    return FALSE;
  asking.ticket = g_strdup (mr_question_text (question, "ticket", NULL));
  asking.held = g_string_new (NULL);

  Asking *self = g_memdup2 (&asking, sizeof asking);
  uv_mutex_lock (&all->lock);
  g_ptr_array_add (all->running, self);
  uv_mutex_unlock (&all->lock);
  send_question (input, request->body);
  *reply = (MrWebReply){ await_status (self), .read = asking_read, .close = asking_close, .stream = self };
  return TRUE;
}
