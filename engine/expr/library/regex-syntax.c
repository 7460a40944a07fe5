#include "engine/expr/library/regex-syntax.h"

#include "engine/data/error.h"
#include "engine/data/text.h"

#include <string.h>

enum { DEEPEST_CLASS = 50 };

#define IN_WORD "[\\p{L}\\p{Nd}\\p{Mn}_]"

/* Java's names for classes that PCRE2 spells otherwise, as ranges. Its own [:alpha:] would do, but that
 * beside \W it loses all characters past U+00FF. */
static const struct {
  const char *name, *inside, *outside;
} named_classes[] = {
  { "Lower", "a-z", "[:^lower:]" },
  { "Upper", "A-Z", "[:^upper:]" },
  { "Alpha", "a-zA-Z", "[:^alpha:]" },
  { "Digit", "0-9", "\\D" },
  { "Alnum", "a-zA-Z0-9", "[:^alnum:]" },
  { "XDigit", "a-fA-F0-9", "[:^xdigit:]" },
  { "Punct", "!-/:-@\\[-`{-~", "[:^punct:]" },
  { "Graph", "!-~", "[:^graph:]" },
  { "Print", "\\x20-~", "[:^print:]" },
  { "Blank", "\\x20\\t", "[:^blank:]" },
  { "Space", "\\s", "\\S" },
  { "Cntrl", "\\x00-\\x1F\\x7F", "[:^cntrl:]" },
  { "ASCII", "\\x00-\\x7F", "[:^ascii:]" },
  { "InBasicLatin", "\\x00-\\x7F", "[:^ascii:]" },
  { "InCombiningDiacriticalMarks", "\\x{300}-\\x{36F}", "\\x00-\\x{2FF}\\x{370}-\\x{10FFFF}" },
  { "IsDigit", "\\p{Nd}", "\\P{Nd}" },
  { "IsLetter", "\\p{L}", "\\P{L}" },
};

/* `at` is on \p{ or \P{. Gives the end of what it translated. */
static const char *
translate_property (GString *out, const char *at, gboolean in_class)
{
  gsize size = strcspn (at + 3, "}"), i = 0;
  g_autofree char *name = g_strndup (at + 3, size);
  const char *stop = at + 3 + size + (at[3 + size] != '\0');

  while (i < G_N_ELEMENTS (named_classes) && !g_str_equal (named_classes[i].name, name))
    i++;
  if (i < G_N_ELEMENTS (named_classes))
    g_string_append_printf (out, in_class ? "%s" : "[%s]",
                            at[1] == 'P' ? named_classes[i].outside : named_classes[i].inside);
  else
    g_string_append_printf (out, "\\%c{%s%s", at[1], g_str_has_prefix (name, "Is") ? name + 2 : name,
                            at[3 + size] ? "}" : "");
  return stop;
}

/* The number that \uXXXX at `at` stands for, or -1. */
static gint32
read_unit (const char *at)
{
  return mr_escaped_unit (at, at + strnlen (at, 6));
}

/* `at` is on a backslash, and the pattern ends in a NUL at `end`. Gives the end of what it translated. */
static const char *
translate_escape (GString *out, const char *at, const char *end, gboolean in_class)
{
  gint32 unit = read_unit (at), low = unit >> 10 == 0x36 ? read_unit (at + 6) : -1;
  const char *stop = MIN (at + 2, end);

  if (unit >= 0) {
    gboolean paired = low >> 10 == 0x37;
    g_string_append_printf (out, "\\x{%X}", paired ? 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF) : unit);
    return at + (paired ? 12 : 6);
  }
  if ((at[1] == 'p' || at[1] == 'P') && at[2] == '{')
    return translate_property (out, at, in_class);
  /* To Java, letters of all scripts make up the words that have boundaries. */
  if ((at[1] == 'b' || at[1] == 'B') && !in_class) {
    g_string_append_printf (out, "(?(?<=" IN_WORD ")(?%c" IN_WORD ")|(?%c" IN_WORD "))",
                            at[1] == 'b' ? '!' : '=', at[1] == 'b' ? '=' : '!');
    return stop;
  }
  /* Where invalid UTF-8 is allowed, the JIT of PCRE2 10.42 lets these three match nothing beyond ASCII. */
  if (!in_class && at[1] && strchr ("DSW", at[1])) {
    g_string_append_printf (out, "[\\%c]", at[1]);
    return stop;
  }
  if (at[1] == 'Q')
    stop = (stop = memmem (stop, end - stop, "\\E", 2)) ? stop + 2 : end;
  g_string_append_len (out, at, stop - at);
  return stop;
}

/* `*at` is just past "(?". Java's u asks for what PCRE2 always does here, and its U is another flag there. */
static gboolean
translate_flags (GString *out, const char **at, GError **error)
{
  for (; **at && strchr ("imsxuU-", **at); ++*at) {
    if (**at == 'U')
      return mr_fail (error, MR_ERROR_INVALID, "the flag U is not supported. Write \\\\p{L} for any letter.");
    if (**at != 'u')
      g_string_append_c (out, **at);
  }
  return TRUE;
}

static const char *translate_class (GString *out, const char *at, const char *end, guint depth);

/* Of a class, the members up to && or the closing bracket, as alternatives. Gives their end, or NULL. */
static const char *
translate_union (GString *out, const char *at, const char *end, guint depth, gboolean is_first,
                 gboolean *nests)
{
  g_autoptr (GString) plain = g_string_new (NULL);
  gsize before = out->len;
  gboolean after_class = FALSE;

  for (const char *start = at;
       at && at < end && !g_str_has_prefix (at, "&&") && (*at != ']' || (is_first && at == start));)
    if (*at == '\\') {
      after_class = at[1] && strchr ("dDsSwWhHvVpP", at[1]);
      at = translate_escape (plain, at, end, TRUE);
    } else if (*at == '[') {
      at = translate_class (out, at, end, depth + 1);
      g_string_append_c (out, '|');
      *nests = after_class = TRUE;
    } else {
      /* To Java these are themselves, as is the hyphen of [\w-.], where PCRE2 sees a range that is wrong. */
      if (*at == '-' ? after_class || at[1] == '[' : !plain->len && strchr ("^:.=", *at))
        g_string_append_c (plain, '\\');
      after_class = FALSE;
      g_string_append_c (plain, *at++);
    }
  if (plain->len)
    g_string_append_c (g_string_append_len (g_string_append_c (out, '['), plain->str, (gssize) plain->len),
                       ']');
  else
    g_string_append (out, out->len > before ? "[^\\s\\S]" : "[\\s\\S]"); /* beside &&, nothing is no limit */
  return at;
}

/* `at` is on a bracket. PCRE2 has no classes within classes, so those become lookaheads. Gives the end, or
 * NULL if the class has none or lies too deep. */
static const char *
translate_class (GString *out, const char *at, const char *end, guint depth)
{
  g_autoptr (GString) part = g_string_new (NULL), all = g_string_new (NULL);
  gboolean negated = at[1] == '^', nests = FALSE;

  at = depth < DEEPEST_CLASS ? translate_union (part, at + 1 + negated, end, depth, TRUE, &nests) : NULL;
  while (at && g_str_has_prefix (at, "&&")) {
    g_string_append_c (g_string_append_len (g_string_append (all, "(?="), part->str, (gssize) part->len),
                       ')');
    at = translate_union (g_string_truncate (part, 0), at + 2, end, depth, FALSE, &nests);
  }
  if (!all->len && !nests && at) {
    g_string_append_len (g_string_append (out, negated ? "[^" : "["), part->str + 1, (gssize) part->len - 1);
  } else {
    g_string_append_len (g_string_append (all, "(?:"), part->str, (gssize) part->len);
    g_string_append_len (g_string_append (out, negated ? "(?:(?!" : "(?:"), all->str, (gssize) all->len);
    g_string_append (out, negated ? "))(?s:.))" : "))");
  }
  return at && at < end ? at + 1 : NULL;
}

gboolean
mr_regex_translate (const char *at, const char *end, GString *out, GError **error)
{
  while (at < end) {
    if (*at == '\\') {
      at = translate_escape (out, at, end, FALSE);
    } else if (at[0] == '(' && at[1] == '?') {
      at += 2;
      if (!translate_flags (g_string_append (out, "(?"), &at, error))
        return FALSE;
    } else if (*at == '$') {
      /* To Java no line ends between CR and LF. */
      g_string_append (out, "(?:$(?!(?<=\\r)\\n))");
      at++;
    } else if (*at != '[') {
      g_string_append_c (out, *at++);
    } else if (!(at = translate_class (out, at, end, 0))) {
      return mr_fail (error, MR_ERROR_INVALID,
                      "the regular expression is wrong: a [ has no ], or lies within %d others. Write \\\\[ "
                      "for a bracket.",
                      DEEPEST_CLASS);
    }
  }
  return TRUE;
}
