/* millrace --manual: the commands and their options in roff, for the middle of packaging/millrace.1.in. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/run/run.h"

typedef struct {
  const char *command;
  GHashTable *described; /* the first command that had an option, by its term and help */
  GString *repeated;     /* the options of this section that an earlier command has, */
  const char *source;    /* and that command */
} Manual;

static void
print_line (const char *before, const char *text, const char *after)
{
  printf ("%s\\&", before);
  for (; *text; text = g_utf8_next_char (text)) {
    const char *escape = *text == '\\'   ? "\\e"
                         : *text == '-'  ? "\\-"
                         : *text == '\'' ? "\\(aq"
                         : *text == '"'  ? "\\(dq"
                         : *text == '`'  ? "\\(ga"
                         : *text == '\n' ? " "
                                         : NULL;

    if (escape)
      fputs (escape, stdout);
    else if (*text & 0x80)
      printf ("\\[u%04X]", g_utf8_get_char (text));
    else
      putchar (*text);
  }
  puts (after);
}

static void
print_repeated (Manual *self)
{
  if (self->repeated->len == 0)
    return;
  printf (".PP\nAs for \\fB%s\\fP:\n", self->source);
  print_line ("", self->repeated->str, ".");
  g_string_truncate (self->repeated, 0);
}

static void
print_option (Manual *self, const MrOption *option)
{
  g_autofree char *term = mr_option_term (option), *key = g_strconcat (term, " ", option->doc, NULL);
  const char *source = g_hash_table_lookup (self->described, key);

  if (source != self->source)
    print_repeated (self);
  self->source = source;
  if (source) {
    g_string_append_printf (self->repeated, "%s--%s", self->repeated->len ? ", " : "", option->name);
    return;
  }
  g_hash_table_insert (self->described, g_steal_pointer (&key), (char *) self->command);
  print_line (".TP\n\\fB", term, "\\fP");
  print_line ("", option->doc, "");
}

static void
print_command (const MrSyntax *syntax, const MrOptions *options, gpointer data)
{
  Manual *self = data;
  g_autofree char *title = g_ascii_strup (self->command, -1);

  printf (".SH MILLRACE %s\n", title);
  print_line ("\\fBmillrace ", syntax->usage, "\\fP");
  print_line (".PP\n", syntax->summary, "");
  for (guint i = 0; i < mr_options_count (options); i++) {
    const MrOption *option = mr_options_at (options, i);

    if (!option->name) {
      print_repeated (self);
      print_line (".SS ", option->doc, "");
    } else if (option->doc) {
      print_option (self, option);
    }
  }
  print_repeated (self);
}

int
mr_command_manual (const MrArguments *arguments)
{
  g_autoptr (GHashTable) described = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) repeated = g_string_new (NULL);

  puts (".SH COMMANDS");
  for (const MrCommand *command = mr_commands; command->summary; command++) {
    printf (".TP 12\n.B %s\n", command->name);
    print_line ("", command->summary, "");
  }
  for (const MrCommand *command = mr_commands; command->summary; command++)
    command->main (&(MrArguments){ .describe = print_command,
                                   .data = &(Manual){ command->name, described, repeated, NULL } });
  return MR_EXIT_DONE;
}
