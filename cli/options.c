#include "cli/options.h"

#include "cli/terminal.h"
#include "engine/run/run.h"

#include <getopt.h>

enum { FIRST_LONG = 256 };

struct MrOptions {
  const char *usage, *summary;
  GArray *options; /* of MrOption; one without a name is a heading */
  GStringChunk *strings;
  GPtrArray *operands;
  gboolean wants_help;
};

MrOptions *
mr_options_new (const char *usage, const char *summary)
{
  MrOptions *self = g_new (MrOptions, 1);

  *self = (MrOptions){ usage,
                       summary,
                       g_array_new (FALSE, FALSE, sizeof (MrOption)),
                       g_string_chunk_new (4096),
                       g_ptr_array_new (),
                       FALSE };
  mr_options_add (self, (MrOption){ "help", 'h', .func = mr_option_flag, .data = &self->wants_help });
  return self;
}

void
mr_options_free (MrOptions *self)
{
  g_array_unref (self->options);
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->operands);
  g_free (self);
}

static const MrOption *
option_at (const MrOptions *self, guint index)
{
  return &g_array_index (self->options, MrOption, index);
}

static const char *
keep (MrOptions *self, const char *string)
{
  return string ? g_string_chunk_insert (self->strings, string) : NULL;
}

void
mr_options_add (MrOptions *self, MrOption option)
{
  for (guint i = 0; i < self->options->len && option.name; i++)
    if (g_strcmp0 (option_at (self, i)->name, option.name) == 0)
      return;
  option.name = keep (self, option.name);
  option.placeholder = keep (self, option.placeholder);
  option.doc = keep (self, option.doc);
  g_array_append_val (self->options, option);
}

void
mr_options_add_heading (MrOptions *self, const char *heading)
{
  mr_options_add (self, (MrOption){ .doc = heading });
}

gboolean
mr_option_flag (const char *name, const char *value, gpointer data, GError **error)
{
  *(gboolean *) data = strcmp (value, "true") == 0;
  return *(gboolean *) data || strcmp (value, "false") == 0
         || mr_fail (error, MR_ERROR_INVALID, "it takes no value");
}

gboolean
mr_option_text (const char *name, const char *value, gpointer data, GError **error)
{
  *(const char **) data = value;
  return TRUE;
}

gboolean
mr_option_pair (const char *name, const char *value, gpointer data, GError **error)
{
  g_ptr_array_add (data, (char *) value);
  /* The value is not repeated: it may be a password. */
  return (*value != '=' && strchr (value, '='))
         || mr_fail (error, MR_ERROR_INVALID, "it takes a name, = and a value");
}

static void
print_help (const MrOptions *self)
{
  printf ("Usage: millrace %s\n\n%s\n", self->usage, self->summary);
  for (guint i = 0; i < self->options->len; i++) {
    const MrOption *option = option_at (self, i);
    char letter[] = { '-', option->letter, ',', ' ', '\0' };

    if (!option->name) {
      printf ("\n%s:\n", option->doc);
    } else if (option->doc) {
      g_autofree char *term = g_strconcat (option->letter ? letter : "", "--", option->name,
                                           option->placeholder ? " " : "", option->placeholder, NULL);
      mr_print_entry (term, option->doc, 2);
    }
  }
}

static gboolean
refuse_unknown (const MrOptions *self, const char *argument, GError **error)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autofree char *name = g_strndup (argument, strcspn (argument, "="));

  for (guint i = 0; i < self->options->len; i++)
    if (option_at (self, i)->name)
      g_ptr_array_add (known, g_strconcat ("--", option_at (self, i)->name, NULL));

  g_autofree char *hint = mr_suggest (name, (const char *const *) known->pdata);
  return mr_fail (error, MR_ERROR_INVALID, "there is no option %s.%s", name, hint);
}

/* `code` is getopt's for `argument`. */
static gboolean
take (MrOptions *self, int code, const char *argument, GError **error)
{
  const MrOption *option = code >= FIRST_LONG ? option_at (self, code - FIRST_LONG) : NULL;

  if (code == 1) {
    g_ptr_array_add (self->operands, optarg);
    return TRUE;
  }
  if (code == ':')
    return mr_fail (error, MR_ERROR_INVALID, "%s needs a value", argument);
  for (guint i = 0; i < self->options->len && !option; i++)
    if (option_at (self, i)->letter == code)
      option = option_at (self, i);
  /* An abbreviation would stop working, or come to mean something else, when an option is added. */
  if (!option || (code >= FIRST_LONG && strcspn (argument, "=") != strlen ("--") + strlen (option->name)))
    return refuse_unknown (self, argument, error);
  if (option->func (option->name, optarg ? optarg : "true", option->data, error))
    return TRUE;
  g_prefix_error (error, "--%s: ", option->name);
  return FALSE;
}

static gboolean
take_all (MrOptions *self, int argc, char **argv, GError **error)
{
  g_autofree struct option *table = g_new0 (struct option, self->options->len + 1);
  g_autoptr (GString) letters = g_string_new ("-:");
  struct option *next = table;

  for (guint i = 0; i < self->options->len; i++) {
    const MrOption *option = option_at (self, i);

    if (option->name)
      *next++ = (struct option){ option->name, option->placeholder ? required_argument : optional_argument,
                                 NULL, FIRST_LONG + (int) i };
    if (option->letter)
      g_string_append_printf (letters, "%c%s", option->letter, option->placeholder ? ":" : "");
  }
  for (int at = optind, code; (code = getopt_long (argc, argv, letters->str, table, NULL)) != -1; at = optind)
    if (!take (self, code, argv[at], error))
      return FALSE;
  for (int i = optind; i <= argc; i++)
    g_ptr_array_add (self->operands, argv[i]);
  return TRUE;
}

char **
mr_options_parse (MrOptions *self, int argc, char **argv, int least, int most, int *exit_code)
{
  g_autoptr (GError) error = NULL;
  gboolean ok = take_all (self, argc, argv, &error);
  int count = (int) self->operands->len - 1;

  *exit_code = MR_EXIT_DONE;
  if (self->wants_help)
    print_help (self);
  else if (!ok)
    *exit_code = mr_complain (MR_EXIT_USAGE, "%s", error->message);
  else if (count < least || count > most)
    *exit_code = mr_complain (MR_EXIT_USAGE, "too %s arguments\nUsage: millrace %s",
                              count < least ? "few" : "many", self->usage);
  else
    return (char **) self->operands->pdata;
  return NULL;
}
