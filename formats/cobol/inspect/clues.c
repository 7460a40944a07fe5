#include "formats/cobol/inspect/clues.h"

enum { SAMPLE = 1 << 17, LONGEST_PERIOD = 32760, MOST_EDGES = 1000 };

/* The sort of a byte, in ASCII and EBCDIC at once. */
static guint8
sort_of (guint8 byte)
{
  enum { OTHER, LOW_VALUE, SPACE, DIGIT, LETTER };

  return byte == 0                                ? LOW_VALUE
         : byte == ' ' || byte == 0x40            ? SPACE
         : g_ascii_isdigit (byte) || byte >= 0xF0 ? DIGIT
         : byte > 0x80 || g_ascii_isalpha (byte)  ? LETTER
                                                  : OTHER;
}

/* How many thousandths of the edges between sorts come again at a distance. */
static guint
recurrence (const guint8 *sorts, gsize size, const guint32 *edges, guint n_edges, gsize distance)
{
  guint count = 0, again = 0;

  for (; count < n_edges && edges[count] + distance < size; count++) {
    const guint8 *edge = sorts + edges[count];

    again += (edge[0] == edge[distance]) & (edge[-1] == edge[distance - 1]);
  }
  return count ? 1000 * again / count : 0;
}

/* Multiples of the record length do as well as it does, so the first distance near the best is taken. */
static guint32
period_of (const guint8 *bytes, gsize size)
{
  enum { CONVINCING = 150 };
  gsize most = MIN (size / 2, LONGEST_PERIOD);
  g_autofree guint *scores = g_new0 (guint, most + 1);
  g_autofree guint8 *sorts = g_malloc (size + 1);
  guint32 edges[MOST_EDGES];
  guint n_edges = 0, best = 0, sum = 0;

  for (gsize i = 0; i < size; i++) {
    sorts[i] = sort_of (bytes[i]);
    if (i && sorts[i - 1] != sorts[i] && n_edges < MOST_EDGES)
      edges[n_edges++] = i;
  }
  for (gsize distance = 2; distance <= most; distance++) {
    scores[distance] = recurrence (sorts, size, edges, n_edges, distance);
    best = MAX (best, scores[distance]);
    sum += scores[distance];
  }
  guint lead = best - sum / MAX (most, 1);
  for (gsize distance = 2; distance <= most && lead >= CONVINCING; distance++)
    if (scores[distance] >= best - lead / 4)
      return distance;
  return 0;
}

gboolean
mr_clues_read (const char *path, MrCompression compression, MrClues *clues, GError **error)
{
  g_autoptr (MrInput) input = mr_input_open (path, compression, NULL, error);
  g_autofree guint8 *bytes = g_malloc (SAMPLE);
  gssize size = input ? mr_input_read (input, bytes, SAMPLE, error) : -1;
  const char *valid_end;

  if (size < 0)
    return FALSE;
  /* The sample may end inside a character. */
  gboolean is_utf8 = g_utf8_validate_len ((const char *) bytes, size, &valid_end)
                     || valid_end - (const char *) bytes > SAMPLE - 4;
  *clues = (MrClues){ mr_looks_of (bytes, size), is_utf8, memchr (bytes, '\n', size) != NULL,
                      period_of (bytes, size) };
  return TRUE;
}
