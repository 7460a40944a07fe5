#include "components/common/masks.h"

#include "engine/data/error.h"
#include "engine/expr/library/regex.h"

static void
append_literal (GString *regex, char c)
{
  if (g_ascii_ispunct (c))
    g_string_append_c (regex, '\\');
  g_string_append_c (regex, c);
}

/* `at` is a [. Gives its ], or NULL if it has none and so stands for itself. */
static const char *
append_class (GString *regex, const char *at)
{
  gboolean negated = at[1] == '!' || at[1] == '^';
  const char *first = at + 1 + negated, *end = *first ? strchr (first + 1, ']') : NULL;

  if (!end)
    return NULL;
  g_string_append (regex, negated ? "[^" : "[");
  for (const char *c = first; c < end; c++)
    if (*c == '-')
      g_string_append_c (regex, '-');
    else
      append_literal (regex, *c);
  g_string_append_c (regex, ']');
  return end;
}

static char *
regex_of (MrMaskStyle style, const char *mask)
{
  GString *regex = g_string_new (style.ignore_case ? "(?si)" : "(?s)");

  if (style.regex)
    g_string_append (regex, mask);
  for (const char *at = mask, *end; *at && !style.regex; at++)
    if (*at == '*' || *at == '?')
      g_string_append (regex, *at == '*' ? ".*" : ".");
    else if (*at == '[' && (end = append_class (regex, at)))
      at = end;
    else
      append_literal (regex, *at == '\\' && at[1] && strchr ("*?[]", at[1]) ? *++at : *at);
  return g_string_free (regex, FALSE);
}

gboolean
mr_mask_check (MrMaskStyle style, const char *mask, GError **error)
{
  g_autofree char *regex = regex_of (style, mask);
  g_auto (GStrv) groups = mr_regex_groups (regex, error);

  g_prefix_error (error, "the mask \"%s\": ", mask);
  return groups != NULL;
}

gboolean
mr_mask_mark (MrMaskStyle style, const char *mask, MrEnv *env, const char *const *names, guint count,
              guint8 value, guint8 *marks, GError **error)
{
  if (!mr_mask_check (style, mask, error))
    return FALSE;

  g_autofree char *regex = regex_of (style, mask);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFaults faults = { 0 };
  MrFrame frame = { .env = env, .arena = arena, .length = count, .faults = &faults };
  MrColumn texts = mr_column_new (MR_TYPE_STRING, count, arena);
  for (guint i = 0; i < count; i++) {
    g_autofree char *name = g_utf8_make_valid (names[i], -1);

    texts.texts[i] = mr_text_copy (mr_text_of (name), arena);
  }

  MrRows all = mr_rows_all (count);
  MrRows missed =
      mr_regex_capture (&(MrCapture){ "a name", regex, .whole = TRUE }, &texts, all, &frame, NULL);
  MrRows matched = mr_rows_except (all, missed, arena);
  MR_EACH_ROW (row, matched)
    marks[row] = value;
  return !faults.count || mr_fail (error, MR_ERROR_DATA, "%s", faults.items[0].reason);
}
