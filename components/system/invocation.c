#include "components/system/invocation.h"

enum { FAILS, CONTINUES };
enum { MOST_KEPT_MIB = 256 };

typedef struct {
  const MrNode *node;
  char *name, *value;
  gboolean splits;
} Entry;

static const char *const keys[MR_N_STREAMS] = { "OUTPUT", "ERROROUTPUT" };
static const char *const consoles[MR_N_STREAMS] = { "-", "/dev/stderr" };

/* A value there would be taken apart into words, or run. */
static gboolean
check_fixed (const MrStep *step, const char *param, const char *advice, GError **error)
{
  const char *text = mr_step_written (step, param);

  for (const char *at = text; at && (at = strstr (at, "${")); at++)
    if (at == text || at[-1] != '$')
      return mr_fail (error, MR_ERROR_INVALID,
                      "%s: takes no ${...}, so that no value can change the command. %s", param, advice);
  return TRUE;
}

gboolean
mr_invocation_bind (MrStep *step, GError **error)
{
  const MrInvocationParams *params = mr_step_params (step);

  if (mr_step_written (step, "line") && mr_step_written (step, "shell"))
    return mr_fail (error, MR_ERROR_INVALID, "give either \"line\" or \"shell\", and not both");
  if (!check_fixed (step, "line", "Add <argument value=\"${...}\"/>", error)
      || !check_fixed (step, "shell", "Add <argument value=\"${...}\"/>, and write \"$1\" here", error))
    return FALSE;
  return mr_step_written (step, "line") || mr_step_written (step, "shell") || params->arguments->len
         || mr_fail (error, MR_ERROR_INVALID, "give \"line\", \"shell\" or <argument>, to say what to run");
}

static void
add_words (GStrvBuilder *arguments, const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t\n\r\f", -1);

  for (char **word = words; *word; word++)
    if (**word)
      g_strv_builder_add (arguments, *word);
}

static GStrv
arguments_of (const MrInvocationParams *params)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  if (params->shell)
    g_strv_builder_add_many (arguments, "/bin/sh", "-c", params->shell, "sh", NULL);
  if (params->line)
    add_words (arguments, params->line);
  for (guint i = 0; i < params->arguments->len; i++) {
    const Entry *argument = params->arguments->pdata[i];

    if (argument->splits)
      add_words (arguments, argument->value);
    else
      g_strv_builder_add (arguments, argument->value);
  }
  return g_strv_builder_end (arguments);
}

gboolean
mr_invocation_start (MrInvocation *invocation, MrStep *step, GError **error)
{
  const MrInvocationParams *params = mr_step_params (step);
  g_auto (GStrv) arguments = arguments_of (params);
  g_auto (GStrv) environment = g_get_environ ();

  if (!arguments[0] || !*arguments[0])
    return mr_fail (error, MR_ERROR_DATA, "the command is empty");
  for (guint i = 0; i < params->variables->len; i++) {
    const Entry *variable = params->variables->pdata[i];

    if (!*variable->name || strchr (variable->name, '='))
      return mr_fail (error, MR_ERROR_DATA, "\"%s\" is no name for a variable", variable->name);
    environment = g_environ_setenv (environment, variable->name, variable->value, TRUE);
  }

  const MrEnvSettings *run = mr_env_settings (mr_step_env (step));
  g_autofree char *folder =
      params->folder ? g_strdup (params->folder) : run->resolve_path (".", run->path_data);
  invocation->program = g_strdup (params->shell ? "the shell" : arguments[0]);
  invocation->process = mr_process_start (arguments, folder, environment, error);
  return invocation->process != NULL;
}

static gboolean
print (MrStep *step, MrStream stream, MrText line, GError **error)
{
  MrOutput *console = mr_step_open_output (step, consoles[stream], error);

  return mr_output_write (console, line.data, line.size, error) && mr_output_write (console, "\n", 1, error)
         && mr_output_flush (console, error);
}

static gboolean
keep (GString **kept, MrText line, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (line.data, (gssize) line.size);

  *kept = g_string_append (*kept ? g_string_append_c (*kept, '\n') : g_string_new (NULL), text);
  return (*kept)->len <= (gsize) MOST_KEPT_MIB << 20
         || mr_fail (error, MR_ERROR_DATA, "globalMap takes at most %d MiB of what a program prints",
                     MOST_KEPT_MIB);
}

static gboolean
conclude (const MrInvocation *invocation, MrStep *step, GError **error)
{
  const MrInvocationParams *params = mr_step_params (step);
  int code = mr_process_exit_code (invocation->process);

  for (int i = 0; i < MR_N_STREAMS; i++)
    mr_step_publish_text (step, keys[i], invocation->kept[i] ? invocation->kept[i]->str : NULL);
  mr_step_publish_count (step, "EXIT_VALUE", code);
  return code == 0 || params->on_failure == CONTINUES
         || mr_fail (error, MR_ERROR_DATA, "%s ended with the exit code %d", invocation->program, code);
}

gboolean
mr_invocation_next (MrInvocation *invocation, MrStep *step, char **row, GError **error)
{
  const MrInvocationParams *params = mr_step_params (step);
  MrStream stream;
  MrText line;

  *row = NULL;
  while (mr_process_read (invocation->process, mr_step_cancel (step), &stream, &line, error)) {
    if (stream == MR_STREAM_NONE)
      return conclude (invocation, step, error);

    MrDestination to = params->destinations[stream];
    if (to == MR_TO_ROWS) {
      *row = g_utf8_make_valid (line.data, (gssize) line.size);
      return TRUE;
    }
    if ((to == MR_TO_CONSOLE || to == MR_TO_BOTH) && !print (step, stream, line, error))
      return FALSE;
    if ((to == MR_TO_GLOBAL || to == MR_TO_BOTH) && !keep (&invocation->kept[stream], line, error))
      return FALSE;
  }
  return FALSE;
}

void
mr_invocation_clear (MrInvocation *invocation)
{
  g_clear_pointer (&invocation->process, mr_process_free);
  g_clear_pointer (&invocation->program, g_free);
  for (int i = 0; i < MR_N_STREAMS; i++)
    if (invocation->kept[i])
      g_string_free (g_steal_pointer (&invocation->kept[i]), TRUE);
}

static const MrParam argument_params[] = {
  { .name = "value", MR_TEXT (Entry, value), .required = TRUE, .doc = "The text." },
  { .name = "split",
    MR_BOOLEAN (Entry, splits),
    .fallback = "false",
    .doc = "Whether each word of it is an argument of its own." },
  { .name = NULL },
};

static const MrParam variable_params[] = {
  { .name = "name", MR_TEXT (Entry, name), .required = TRUE, .doc = "The name." },
  { .name = "value", MR_TEXT (Entry, value), .required = TRUE, .doc = "The value." },
  { .name = NULL },
};

const MrParam mr_invocation_params[] = {
  { .name = "line",
    MR_TEXT (MrInvocationParams, line),
    .main = TRUE,
    .doc = "The program and its first arguments, separated by white space. No shell reads it, so quotes, `*` "
           "and `>` mean nothing." },
  { .name = "shell",
    MR_TEXT (MrInvocationParams, shell),
    .doc = "In place of `line`: a script for /bin/sh, in which the arguments are `$1` and so on." },
  { .name = "argument",
    MR_ELEMENTS (MrInvocationParams, arguments, Entry, argument_params),
    .main = TRUE,
    .doc = "A further argument, or the program if nothing else names one." },
  { .name = "variable",
    MR_ELEMENTS (MrInvocationParams, variables, Entry, variable_params),
    .doc = "An addition to the program's environment." },
  { .name = "folder",
    MR_PATH (MrInvocationParams, folder),
    .holds = MR_HOLDS_FOLDER,
    .doc = "Where it runs; by default beside the job." },
  { .name = "on-failure",
    MR_CHOICE (MrInvocationParams, on_failure, MR_CHOICES ("fail", "continue")),
    .fallback = "fail",
    .doc = "Whether an exit code other than 0 is an error. `ID_EXIT_VALUE` has it either way." },
  { .name = NULL },
};
