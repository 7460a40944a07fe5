#include "designer/answers/answer.h"

#include "engine/io/input.h"
#include "formats/json/writer.h"

#include <fcntl.h>
#include <unistd.h>

enum { LARGEST_QUESTION = 256 << 20 };

struct MrAnswer {
  MrOutput *output;
  GString *line;
  GString *closers; /* of the objects and lists that are open */
  gboolean has_sent;
  MrCancel *(*catch_signals) (void);
};

#define ANSWER(name) gboolean mr_answer_##name (const MrQuestion *question, MrAnswer *answer, GError **error);
#include "designer/answers/answer-list.h"
#undef ANSWER

static const struct {
  const char *name;
  gboolean (*answer) (const MrQuestion *question, MrAnswer *answer, GError **error);
} answers[] = {
#define ANSWER(name) { #name, mr_answer_##name },
#include "designer/answers/answer-list.h"
};

static GString *
begin_value (MrAnswer *self, const char *key)
{
  if (!strchr ("{[", self->line->str[self->line->len - 1]))
    g_string_append_c (self->line, ',');
  if (key) {
    mr_json_append_string (self->line, key);
    g_string_append_c (self->line, ':');
  }
  return self->line;
}

void
mr_say_text (MrAnswer *self, const char *key, const char *text)
{
  mr_json_append_string (begin_value (self, key), text);
}

void
mr_say_number (MrAnswer *self, const char *key, gint64 number)
{
  g_string_append_printf (begin_value (self, key), "%" G_GINT64_FORMAT, number);
}

void
mr_say_flag (MrAnswer *self, const char *key, gboolean flag)
{
  g_string_append (begin_value (self, key), flag ? "true" : "false");
}

void
mr_say_json (MrAnswer *self, const char *key, MrText json)
{
  gsize start = begin_value (self, key)->len;

  g_strdelimit (g_string_append_len (self->line, json.data, (gssize) json.size)->str + start, "\r\n", ' ');
}

void
mr_say_object (MrAnswer *self, const char *key)
{
  g_string_append_c (begin_value (self, key), '{');
  g_string_append_c (self->closers, '}');
}

void
mr_say_list (MrAnswer *self, const char *key)
{
  g_string_append_c (begin_value (self, key), '[');
  g_string_append_c (self->closers, ']');
}

void
mr_say_end (MrAnswer *self)
{
  g_string_append_c (self->line, self->closers->str[self->closers->len - 1]);
  g_string_truncate (self->closers, self->closers->len - 1);
}

void
mr_say_texts (MrAnswer *self, const char *key, const GPtrArray *texts)
{
  mr_say_list (self, key);
  for (guint i = 0; i < texts->len; i++)
    mr_say_text (self, NULL, texts->pdata[i]);
  mr_say_end (self);
}

gboolean
mr_say_line (MrAnswer *self)
{
  g_string_append (self->line, "}\n");

  gboolean ok = mr_output_write (self->output, self->line->str, self->line->len, NULL)
                && mr_output_flush (self->output, NULL);
  g_string_assign (self->line, "{");
  self->has_sent = TRUE;
  return ok;
}

MrCancel *
mr_answer_cancel (const MrAnswer *self)
{
  return self->catch_signals ();
}

static gboolean
answer_question (MrAnswer *self, const char *name, GError **error)
{
  g_autoptr (GString) json = mr_input_slurp ("-", LARGEST_QUESTION, error);
  g_autoptr (MrQuestion) question = json ? mr_question_parse ((MrText){ json->str, json->len }, error) : NULL;

  for (gsize i = 0; question && i < G_N_ELEMENTS (answers); i++)
    if (mr_name_equal (answers[i].name, name))
      return answers[i].answer (question, self, error);
  if (question)
    g_set_error (error, MR_REFUSAL, MR_REFUSAL_MISSING, "there is no such question");
  return FALSE;
}

int
mr_answering_run (const char *name, MrCancel *(*catch_signals) (void) )
{
  int own = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
      nowhere = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  g_autoptr (MrOutput) output = mr_output_wrap (own, "the answer", NULL);
  g_autoptr (GString) line = g_string_new ("{"), closers = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  MrAnswer self = { output, line, .closers = closers, .catch_signals = catch_signals };

  dup2 (nowhere, STDOUT_FILENO);
  close (nowhere);
  if (!answer_question (&self, name, &error)) {
    g_string_assign (line, "{");
    mr_say_text (&self, "error", error->message);
  }
  if (line->len > 1 || !self.has_sent)
    mr_say_line (&self);
  close (own);
  return !error ? MR_EXIT_DONE : error->domain == MR_REFUSAL ? error->code : MR_EXIT_FAILED;
}
