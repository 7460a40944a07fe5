#include "lib/options.h"

#include <string.h>

typedef struct {
  MrOption option;
  const char *const *choices;
} Entry;

struct MrOptions {
  GArray *options; /* of Entry */
  GStringChunk *strings;
};

MrOptions *
mr_options_new (void)
{
  MrOptions *self = g_new (MrOptions, 1);

  *self = (MrOptions){ g_array_new (FALSE, FALSE, sizeof (Entry)), g_string_chunk_new (4096) };
  return self;
}

void
mr_options_free (MrOptions *self)
{
  g_array_unref (self->options);
  g_string_chunk_free (self->strings);
  g_free (self);
}

guint
mr_options_count (const MrOptions *self)
{
  return self->options->len;
}

const MrOption *
mr_options_at (const MrOptions *self, guint index)
{
  return &g_array_index (self->options, Entry, index).option;
}

const char *const *
mr_options_choices (const MrOptions *self, guint index)
{
  return g_array_index (self->options, Entry, index).choices;
}

const MrOption *
mr_options_find (const MrOptions *self, const char *name)
{
  for (guint i = 0; i < self->options->len; i++)
    if (g_strcmp0 (mr_options_at (self, i)->name, name) == 0)
      return mr_options_at (self, i);
  return NULL;
}

static const char *
keep (MrOptions *self, const char *string)
{
  return string ? g_string_chunk_insert (self->strings, string) : NULL;
}

void
mr_options_add_choice (MrOptions *self, MrOption option, const char *const *choices)
{
  if (option.name && mr_options_find (self, option.name))
    return;
  option.name = keep (self, option.name);
  option.placeholder = keep (self, option.placeholder);
  option.doc = keep (self, option.doc);
  g_array_append_vals (self->options, &(Entry){ option, choices }, 1);
}

void
mr_options_add (MrOptions *self, MrOption option)
{
  mr_options_add_choice (self, option, NULL);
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
         || mr_fail (error, MR_ERROR_INVALID, "it takes no value but true or false");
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

gboolean
mr_options_refuse (const MrOptions *self, const char *name, const char *dashes, GError **error)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (guint i = 0; i < self->options->len; i++)
    if (mr_options_at (self, i)->name)
      g_ptr_array_add (known, g_strconcat (dashes, mr_options_at (self, i)->name, NULL));

  g_autofree char *hint = mr_suggest (name, (const char *const *) known->pdata);
  return mr_fail (error, MR_ERROR_INVALID, "there is no option %s.%s", name, hint);
}

gboolean
mr_options_set (MrOptions *self, const char *name, const char *value, GError **error)
{
  const MrOption *option = mr_options_find (self, name);

  if (!option)
    return mr_options_refuse (self, name, "", error);
  if (option->func (option->name, keep (self, value), option->data, error))
    return TRUE;
  g_prefix_error (error, "--%s: ", name);
  return FALSE;
}
