/* A command's options and their help. Add them, then parse. Of two with one name, the first counts. */
#pragma once

#include "engine/data/error.h"

typedef struct MrOptions MrOptions;

/* `name` is the option's long one. A flag's value is "true", unless it is written `--flag=VALUE`. */
typedef gboolean (*MrOptionFunc) (const char *name, const char *value, gpointer data, GError **error);

typedef struct {
  const char *name;
  char letter;             /* or 0 */
  const char *placeholder; /* of its value, as in FILE; NULL for a flag */
  const char *doc;         /* NULL to leave it out of the help */
  MrOptionFunc func;
  gpointer data;
} MrOption;

/* `usage` follows "millrace ", as in "run JOB [OPTION]...". */
MrOptions *mr_options_new (const char *usage, const char *summary);
void mr_options_free (MrOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrOptions, mr_options_free)

/* The strings are copied. */
void mr_options_add (MrOptions *options, MrOption option);
void mr_options_add_heading (MrOptions *options, const char *heading);

/* Ready-made functions. Their `data` is a gboolean *, a const char ** and a GPtrArray *. The last takes only
 * values of the form NAME=VALUE. */
gboolean mr_option_flag (const char *name, const char *value, gpointer data, GError **error);
gboolean mr_option_text (const char *name, const char *value, gpointer data, GError **error);
gboolean mr_option_pair (const char *name, const char *value, gpointer data, GError **error);

/* Gives the other arguments, ending in NULL, if there are from `least` to `most`. Otherwise it has printed a
 * complaint, or the help if that was asked for, and gives NULL with the code to exit with. */
char **mr_options_parse (MrOptions *options, int argc, char **argv, int least, int most, int *exit_code);
