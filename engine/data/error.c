#include "engine/data/error.h"

#include <string.h>

/* G_DEFINE_QUARK has a plain variable, which the first errors of two threads would race for. */
GQuark
mr_error_quark (void)
{
  static _Atomic GQuark quark;

  if (!quark)
    quark = g_quark_from_static_string ("millrace");
  return quark;
}

enum { LONGEST_COMPARED = 80, MOST_LISTED = 16 };

/* Edits that turn one word into the other, whatever the case. Swapping two neighbours is one edit. */
static guint
distance (const char *a, const char *b)
{
  gsize n = strnlen (a, LONGEST_COMPARED), m = strnlen (b, LONGEST_COMPARED);
  guint8 cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

  for (gsize i = 0; i <= n; i++)
    for (gsize j = 0; j <= m; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      int best = cost[i - 1][j - 1] + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1]));
      best = MIN (best, MIN (cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN (best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  return cost[n][m];
}

char *
mr_suggest (const char *word, const char *const *known)
{
  const char *nearest = NULL;
  guint least = G_MAXUINT;

  for (gsize i = 0; known[i]; i++) {
    guint edits = distance (word, known[i]);
    if (edits < least) {
      least = edits;
      nearest = known[i];
    }
  }
  if (!nearest)
    return g_strdup ("");
  if (least <= MAX (strlen (word), strlen (nearest)) / 2)
    return g_strdup_printf (" Did you mean \"%s\"?", nearest);

  GString *list = g_string_new (" Known: ");
  gsize i = 0;
  for (; known[i] && i < MOST_LISTED; i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", known[i]);
  g_string_append (list, known[i] ? " and more." : ".");
  return g_string_free (list, FALSE);
}

char *
mr_shell_word (const char *word)
{
  gboolean plain = *word && !word[strspn (word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-=")];

  return plain ? g_strdup (word) : g_shell_quote (word);
}
