#include "cli/arguments.h"

#include "cli/terminal.h"
#include "engine/run/run.h"

#include <getopt.h>

enum { OPERAND = 1, FIRST_LONG = 256 };

char *
mr_option_term (const MrOption *option)
{
  char letter[] = { '-', option->letter, ',', ' ', '\0' };

  return g_strconcat (option->letter ? letter : "", "--", option->name, option->placeholder ? " " : "",
                      option->placeholder, NULL);
}

static void
print_help (const MrSyntax *syntax, const MrOptions *options)
{
  printf ("Usage: millrace %s\n\n%s\n", syntax->usage, syntax->summary);
  for (guint i = 0; i < mr_options_count (options); i++) {
    const MrOption *option = mr_options_at (options, i);

    if (!option->name) {
      printf ("\n%s:\n", option->doc);
    } else if (option->doc) {
      g_autofree char *term = mr_option_term (option);
      mr_print_entry (term, option->doc, 2);
    }
  }
}

/* `code` is getopt's for `argument`. */
static gboolean
take (MrOptions *options, int code, const char *argument, GError **error)
{
  const MrOption *option = code >= FIRST_LONG ? mr_options_at (options, code - FIRST_LONG) : NULL;
  g_autofree char *name = g_strndup (argument, strcspn (argument, "="));

  if (code == ':')
    return mr_fail (error, MR_ERROR_INVALID, "%s needs a value", argument);
  for (guint i = 0; i < mr_options_count (options) && !option; i++)
    if (mr_options_at (options, i)->letter == code)
      option = mr_options_at (options, i);
  /* An abbreviation would stop working, or come to mean something else, when an option is added. */
  if (!option || (code >= FIRST_LONG && strlen (name) != strlen ("--") + strlen (option->name)))
    return mr_options_refuse (options, name, "--", error);
  return mr_options_set (options, option->name, optarg ? optarg : "true", error);
}

/* The other arguments are moved to the places after the command's name, which getopt has left behind. */
static gboolean
take_all (MrOptions *options, int argc, char **argv, int *count, GError **error)
{
  g_autofree struct option *table = g_new0 (struct option, mr_options_count (options) + 1);
  g_autoptr (GString) letters = g_string_new ("-:");
  struct option *next = table;

  for (guint i = 0; i < mr_options_count (options); i++) {
    const MrOption *option = mr_options_at (options, i);

    if (option->name)
      *next++ = (struct option){ option->name, option->placeholder ? required_argument : optional_argument,
                                 NULL, FIRST_LONG + (int) i };
    if (option->letter)
      g_string_append_printf (letters, "%c%s", option->letter, option->placeholder ? ":" : "");
  }
  for (int at = optind, code; (code = getopt_long (argc, argv, letters->str, table, NULL)) != -1; at = optind)
    if (code == OPERAND)
      argv[++*count] = optarg;
    else if (!take (options, code, argv[at], error))
      return FALSE;
  for (int i = optind; i < argc; i++)
    argv[++*count] = argv[i];
  argv[*count + 1] = NULL;
  return TRUE;
}

char **
mr_arguments_parse (const MrSyntax *syntax, MrOptions *options, const MrArguments *arguments, int *exit_code)
{
  g_autoptr (GError) error = NULL;
  gboolean wants_help = FALSE;
  int count = 0;

  *exit_code = MR_EXIT_DONE;
  if (arguments->describe) {
    arguments->describe (syntax, options, arguments->data);
    return NULL;
  }
  mr_options_add (options, (MrOption){ "help", 'h', .func = mr_option_flag, .data = &wants_help });

  gboolean ok = take_all (options, arguments->argc, arguments->argv, &count, &error);
  if (wants_help)
    print_help (syntax, options);
  else if (!ok)
    *exit_code = mr_complain (MR_EXIT_USAGE, "%s", error->message);
  else if (count < syntax->least || count > syntax->most)
    *exit_code = mr_complain (MR_EXIT_USAGE, "too %s arguments\nUsage: millrace %s",
                              count < syntax->least ? "few" : "many", syntax->usage);
  else
    return arguments->argv + 1;
  return NULL;
}
