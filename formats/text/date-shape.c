#include "formats/text/date-shape.h"

static void
add_digits (MrDateShape *shape, guint first_pair, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (i % 2 == 0)
      shape->places[first_pair + i / 2] = shape->size;
    shape->text[shape->size] = '0';
    shape->slack[shape->size++] = 9;
  }
}

/* An odd digit of a fraction makes a pair with what follows, so that must not be a digit. */
static gboolean
add_item (MrDateShape *shape, MrDateItem item, gboolean with_time, gboolean last)
{
  static const char letters[] = "yyMdHmsS";

  if (shape->size + MAX (item.count, 1) > MR_LONGEST_SHAPE)
    return FALSE;
  if (!item.letter) {
    shape->text[shape->size++] = item.literal;
    return !g_ascii_isdigit (item.literal);
  }

  const char *found = strchr (letters, item.letter);
  guint pair = found ? found - letters : 0;
  gboolean fits = item.letter == 'S' ? item.count >= 3 && item.count <= 2 * MR_FRACTION_PAIRS && last
                                     : item.count == (item.letter == 'y' ? 4 : 2);

  if (!found || !fits || shape->places[pair] != G_MAXUINT8 || (pair >= MR_PAIR_HOUR && !with_time))
    return FALSE;
  add_digits (shape, pair, item.count);
  return TRUE;
}

static gboolean
follow_pattern (MrDateShape *shape, const MrDatePattern *pattern, gboolean with_time)
{
  for (guint i = 0; i < pattern->n_items; i++)
    if (!add_item (shape, pattern->items[i], with_time,
                   i + 1 == pattern->n_items || !pattern->items[i + 1].letter))
      return FALSE;
  return !pattern->unreadable;
}

static void
add_pair_after (MrDateShape *shape, char literal, MrDatePair pair)
{
  shape->text[shape->size++] = literal;
  add_digits (shape, pair, 2);
}

static void
follow_sample (MrDateShape *shape, MrText sample, gboolean with_time, gboolean *in_utc)
{
  char between = sample.size > 4 && sample.data[4] == '/' ? '/' : '-';

  add_digits (shape, MR_PAIR_CENTURY, 4);
  add_pair_after (shape, between, MR_PAIR_MONTH);
  add_pair_after (shape, between, MR_PAIR_DAY);
  if (!with_time || sample.size < mr_iso_timestamp.size)
    return;
  add_pair_after (shape, sample.data[shape->size] == ' ' ? ' ' : 'T', MR_PAIR_HOUR);
  add_pair_after (shape, ':', MR_PAIR_MINUTE);
  add_pair_after (shape, ':', MR_PAIR_SECOND);
  *in_utc = sample.size > shape->size && sample.data[sample.size - 1] == 'Z';

  gsize rest = sample.size - shape->size - *in_utc;
  if (rest >= 2 && rest <= 1 + 2 * MR_FRACTION_PAIRS) {
    shape->text[shape->size++] = '.';
    add_digits (shape, MR_N_PAIRS, rest - 1);
  }
  if (*in_utc)
    shape->text[shape->size++] = 'Z';
}

gboolean
mr_date_shape_find (MrType type, const MrDatePattern *pattern, MrText sample, MrDateShape *shape,
                    gboolean *in_utc)
{
  gboolean with_time = type == MR_TYPE_TIMESTAMP;

  *shape = (MrDateShape){ 0 };
  *in_utc = FALSE;
  memset (shape->places, G_MAXUINT8, sizeof shape->places);
  if (!pattern)
    follow_sample (shape, sample, with_time, in_utc);
  else if (!follow_pattern (shape, pattern, with_time))
    return FALSE;
  for (guint pair = 0; pair < G_N_ELEMENTS (shape->places); pair++) {
    if (shape->places[pair] == G_MAXUINT8 && pair < MR_PAIR_HOUR)
      return FALSE;
    shape->places[pair] = MIN (shape->places[pair], shape->size);
  }
  return TRUE;
}
