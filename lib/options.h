/* Options by name, with their help. Of two with one name, the first counts. */
#pragma once

#include "engine/data/error.h"

typedef struct MrOptions MrOptions;

/* `name` is the option's long one. A flag's value is "true", unless it is written `--flag=VALUE`. */
typedef gboolean (*MrOptionFunc) (const char *name, const char *value, gpointer data, GError **error);

typedef struct {
  const char *name;        /* NULL for a heading */
  char letter;             /* or 0 */
  const char *placeholder; /* of its value, as in FILE; NULL for a flag */
  const char *doc;         /* NULL to leave it out of the help */
  MrOptionFunc func;
  gpointer data;
} MrOption;

MrOptions *mr_options_new (void);
void mr_options_free (MrOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrOptions, mr_options_free)

/* The strings are copied. */
void mr_options_add (MrOptions *options, MrOption option);
void mr_options_add_heading (MrOptions *options, const char *heading);

/* With the values that a shell is to offer, which end in NULL and are not copied; or NULL. */
void mr_options_add_choice (MrOptions *options, MrOption option, const char *const *choices);

/* Ready-made functions. Their `data` is a gboolean *, a const char ** and a GPtrArray *. The last takes only
 * values of the form NAME=VALUE. */
gboolean mr_option_flag (const char *name, const char *value, gpointer data, GError **error);
gboolean mr_option_text (const char *name, const char *value, gpointer data, GError **error);
gboolean mr_option_pair (const char *name, const char *value, gpointer data, GError **error);

guint mr_options_count (const MrOptions *options);
const MrOption *mr_options_at (const MrOptions *options, guint index);
const char *const *mr_options_choices (const MrOptions *options, guint index);

/* NULL if there is none. */
const MrOption *mr_options_find (const MrOptions *options, const char *name);

/* The option's function gets a copy of the value that lasts as long as the options. */
gboolean mr_options_set (MrOptions *options, const char *name, const char *value, GError **error);

/* Fails for an unknown name, and suggests a known one with `dashes` before it. */
gboolean mr_options_refuse (const MrOptions *options, const char *name, const char *dashes, GError **error);
