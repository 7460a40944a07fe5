/* millrace --complete WORD...: what the last word of a command line may become, for the scripts in
 * packaging/.
 *
 * The first line says what the shell is to offer: "files", "folders", or "words". Those follow, one a line,
 * each with a tab and its help. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "lib/catalog.h"

typedef struct {
  const MrCommand *command;
  const char *previous, *word;
} Line;

static void
offer (const Line *line, const char *dashes, const char *name, const char *doc)
{
  g_autofree char *word = g_strconcat (dashes, name, NULL);
  const char *stop = strstr (doc, ". ");

  if (g_str_has_prefix (word, line->word))
    printf ("%s\t%.*s\n", word, (int) (stop ? (gsize) (stop + 1 - doc) : strlen (doc)), doc);
}

static gboolean
is_written (const MrOption *option, const char *word)
{
  return g_str_has_prefix (word, "--") ? g_strcmp0 (option->name, word + 2) == 0
                                       : word[0] == '-' && word[1] && word[1] == option->letter && !word[2];
}

static void
offer_values (const Line *line, const char *placeholder, const char *const *choices)
{
  puts (g_str_has_suffix (placeholder, "FILE") || g_str_equal (placeholder, "PATH") ? "files"
        : g_str_equal (placeholder, "FOLDER")                                       ? "folders"
                                                                                    : "words");
  for (; choices && *choices; choices++)
    offer (line, "", *choices, "");
}

static void
offer_options (const Line *line, const MrOptions *options)
{
  puts ("words");
  offer (line, "--", "help", "Lists the options.");
  for (guint i = 0; i < mr_options_count (options); i++) {
    const MrOption *option = mr_options_at (options, i);

    if (option->name && option->doc)
      offer (line, "--", option->name, option->doc);
  }
}

static void
offer_components (const Line *line)
{
  puts ("words");
  for (const MrComponent *const *component = mr_components; *component; component++)
    offer (line, "", (*component)->name, (*component)->summary);
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    offer (line, "", other->name, other->summary);
}

static void
offer_arguments (const MrSyntax *syntax, const MrOptions *options, gpointer data)
{
  const Line *line = data;

  for (guint i = 0; i < mr_options_count (options); i++) {
    const MrOption *option = mr_options_at (options, i);

    if (option->placeholder && is_written (option, line->previous)) {
      offer_values (line, option->placeholder, mr_options_choices (options, i));
      return;
    }
  }
  if (*line->word == '-' || syntax->most == 0)
    offer_options (line, options);
  else if (line->command->main == mr_command_components)
    offer_components (line);
  else
    puts ("files");
}

static void
offer_commands (const Line *line)
{
  puts ("words");
  for (const MrCommand *command = mr_commands; command->summary; command++)
    offer (line, "", command->name, command->summary);
  if (*line->word == '-') {
    offer (line, "--", "help", "List the commands.");
    offer (line, "--", "version", "Print the version.");
  }
}

int
mr_command_complete (const MrArguments *arguments)
{
  char **words = arguments->argv + 1;
  const int count = arguments->argc - 1;

  if (count <= 1) {
    offer_commands (&(Line){ .word = count ? words[0] : "" });
    return MR_EXIT_DONE;
  }

  Line line = { mr_command_find (words[0]), words[count - 2], words[count - 1] };
  if (line.command && line.command->summary)
    return line.command->main (&(MrArguments){ .describe = offer_arguments, .data = &line });
  puts ("words");
  return MR_EXIT_DONE;
}
