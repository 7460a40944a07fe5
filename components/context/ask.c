/* Puts a question on standard error, and takes a line of standard input for the answer. */
#include "engine/run/component.h"

#include <errno.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_ANSWER = 1 << 16 };

typedef struct {
  char *question, *choices;
  gboolean hidden;
} AskParams;

/* A byte at a time, so that the rest is left for the next question. */
static gboolean
read_line (MrStep *step, GString *line, GError **error)
{
  while (line->len < MOST_ANSWER) {
    char byte;

    if (!mr_cancel_wait (mr_step_cancel (step), STDIN_FILENO, POLLIN, error))
      return FALSE;

    gssize count = read (STDIN_FILENO, &byte, 1);
    if (count < 0 && (errno == EINTR || errno == EAGAIN))
      continue;
    if (count <= 0)
      return line->len || mr_fail (error, MR_ERROR_DATA, "there is no answer on standard input");
    if (byte == '\n')
      return TRUE;
    if (byte != '\r')
      g_string_append_c (line, byte);
  }
  return mr_fail (error, MR_ERROR_DATA, "the answer is too long");
}

static gboolean
put_question (MrStep *step, GString *answer, GError **error)
{
  const AskParams *params = mr_step_params (step);
  MrOutput *console = mr_step_open_output (step, "/dev/stderr", error);
  g_autofree char *text = params->choices ? g_strdup_printf ("%s [%s]\n", params->question, params->choices)
                                          : g_strdup_printf ("%s\n", params->question);
  struct termios usual;
  gboolean hides = params->hidden && tcgetattr (STDIN_FILENO, &usual) == 0;

  if (hides) {
    struct termios silent = usual;

    silent.c_lflag &= ~ECHO;
    tcsetattr (STDIN_FILENO, TCSANOW, &silent);
  }

  gboolean ok = mr_output_write (console, text, strlen (text), error) && mr_output_flush (console, error)
                && read_line (step, answer, error);
  if (hides)
    tcsetattr (STDIN_FILENO, TCSANOW, &usual);
  return ok;
}

/* The choice that the answer spells, or else the only one that it begins; or -1. */
static int
find_choice (const char *list, const char *answer)
{
  g_auto (GStrv) choices = g_strsplit (list, "/", -1);
  int found = -1, matches = 0;

  for (int i = 0; choices[i] && *answer; i++) {
    if (g_ascii_strcasecmp (choices[i], answer) == 0)
      return i;
    if (g_ascii_strncasecmp (choices[i], answer, strlen (answer)) == 0) {
      found = i;
      matches++;
    }
  }
  return matches == 1 ? found : -1;
}

static gboolean
ask_act (MrStep *step, GError **error)
{
  const AskParams *params = mr_step_params (step);

  for (;;) {
    g_autoptr (GString) answer = g_string_new (NULL);

    if (!put_question (step, answer, error))
      return FALSE;
    if (!g_utf8_validate_len (answer->str, answer->len, NULL))
      return mr_fail (error, MR_ERROR_DATA, "the answer is not UTF-8");

    int choice = params->choices ? find_choice (params->choices, g_strstrip (answer->str)) : 0;
    if (choice >= 0) {
      if (params->choices)
        g_string_printf (answer, "%d", choice);
      mr_step_publish_text (step, "RESULT", answer->str);
      return TRUE;
    }
    if (!isatty (STDIN_FILENO))
      return mr_fail (error, MR_ERROR_DATA, "the answer \"%s\" is not one of %s", answer->str,
                      params->choices);
  }
}

const MrComponent mr_ask = {
  .name = "ask",
  .summary = "Ask a question on the console, once or for each row.",
  .family = "context",
  .publishes = MR_CHOICES ("String RESULT"),
  .outside_effects = TRUE,
  MR_ACTION (ask_act),
  .params_size = sizeof (AskParams),
  .params = MR_PARAMS (
      { .name = "question",
        MR_TEXT (AskParams, question),
        .required = TRUE,
        .doc = "The text. The answer becomes `ID_RESULT` in globalMap." },
      { .name = "choices",
        MR_TEXT (AskParams, choices),
        .doc =
            "The answers that there are, such as `Yes/No`. The result is then the number of one, from 0, as "
            "text." },
      { .name = "hidden",
        MR_BOOLEAN (AskParams, hidden),
        .fallback = "false",
        .doc = "Whether a terminal does not show what is typed." }),
};
