#include "formats/cobol/framing/length-word.h"

enum { WIDEST_LENGTH = 4 };

static const struct {
  const char *name, *spelling;
  MrLengthCounts counts;
  gboolean repeated, micro_focus;
} systems[] = {
  { "ibm", "BB00", MR_COUNTS_ALL, FALSE, FALSE },
  { "gnucobol", "BB00", MR_COUNTS_DATA, FALSE, FALSE },
  { "fujitsu", "LLLL", MR_COUNTS_DATA, TRUE, FALSE },
  { "microfocus", "BB", MR_COUNTS_DATA, FALSE, TRUE },
};

static gboolean
spell (const char *spelling, MrLengthWord *word)
{
  word->size = strnlen (spelling, MR_LONGEST_WORD + 1);
  word->position = strspn (spelling, "0X");
  word->little_endian = spelling[word->position] == 'L';
  word->width = strspn (spelling + word->position, word->little_endian ? "L" : "B");
  word->ibm_shape = g_str_equal (spelling, "BB00");

  const char *rest = spelling + word->position + word->width;

  if (word->size > MR_LONGEST_WORD || word->width == 0 || word->width > WIDEST_LENGTH
      || rest[strspn (rest, "0X")])
    return FALSE;
  for (guint i = 0; i < word->size; i++)
    if (spelling[i] == '0')
      word->zeros |= (guint64) 0xFF << 8 * i;
  return TRUE;
}

gboolean
mr_length_word_parse (const MrFraming *framing, MrLengthWord *word)
{
  g_autofree char *given = g_ascii_strup (framing->length_word ? framing->length_word : "ibm", -1);
  const char *spelling = given;
  MrLengthCounts counts = MR_COUNTS_DATA;

  *word = (MrLengthWord){ 0 };
  for (guint i = 0; i < G_N_ELEMENTS (systems); i++)
    if (g_ascii_strcasecmp (given, systems[i].name) == 0) {
      spelling = systems[i].spelling;
      counts = systems[i].counts;
      word->repeated = systems[i].repeated;
      word->micro_focus = systems[i].micro_focus;
    }
  if (framing->length_counts != MR_COUNTS_AUTO)
    counts = framing->length_counts;
  if (!spell (spelling, word))
    return FALSE;
  word->to_data = framing->length_adjustment - (counts == MR_COUNTS_ALL ? word->size : 0);
  return TRUE;
}

gint64
mr_length_word_most (const MrLengthWord *word)
{
  gboolean for_ibm = word->ibm_shape && word->to_data == -MR_IBM_WORD;
  gint64 largest = for_ibm ? MR_IBM_LONGEST : ((gint64) 1 << 8 * word->width) - 1;

  return MIN (largest + word->to_data, MR_LONGEST_RECORD);
}

/* A Micro Focus header is itself a system record, and so starts with a word of the size that the file uses.
 */
static const char short_start[] = { 0x30, 0x7E, 0, 0 }, long_start[] = { 0x30, 0, 0, 0x7C };

enum {
  AT_RESERVED = 37,
  AT_ORGANIZATION = 39,
  AT_COMPRESSION = 41,
  AT_RECORDING_MODE = 48,
  AT_LONGEST = 54,
  AT_SHORTEST = 58,
  RESERVED = 0x3E,
  SEQUENTIAL = 1,
  VARIABLE = 1,
  FIRST_LONG_RECORD = 4095,
};

const char *
mr_micro_focus_read_header (const char *header, guint *word_size)
{
  *word_size = memcmp (header, short_start, sizeof short_start) == 0 ? 2 : 4;
  if (*word_size == 4 && memcmp (header, long_start, sizeof long_start) != 0)
    return "it does not start with the header of a Micro Focus file";
  if (header[AT_ORGANIZATION] != SEQUENTIAL)
    return "it is an indexed or relative Micro Focus file. Unload it to a sequential one";
  if (header[AT_COMPRESSION])
    return "it is a Micro Focus file of compressed records. Write it again without compression";
  return NULL;
}

guint
mr_micro_focus_write_header (guint32 shortest, guint32 longest, char *header)
{
  gboolean is_long = longest >= FIRST_LONG_RECORD;

  memset (header, 0, MR_MF_HEADER);
  memcpy (header, is_long ? long_start : short_start, sizeof short_start);
  header[AT_RESERVED] = RESERVED;
  header[AT_ORGANIZATION] = SEQUENTIAL;
  header[AT_RECORDING_MODE] = VARIABLE;
  memcpy (header + AT_LONGEST, &(guint32){ GUINT32_TO_BE (longest) }, sizeof longest);
  memcpy (header + AT_SHORTEST, &(guint32){ GUINT32_TO_BE (shortest) }, sizeof shortest);
  return is_long ? 4 : 2;
}
