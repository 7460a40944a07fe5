#include "formats/json/read-kernel.h"

#include "engine/data/simd-digits.h"
#include "engine/data/words.h"

enum { WINDOW = 32 };

typedef gint8 SignedCell __attribute__ ((vector_size (MR_CELL_SIZE)));

static inline gboolean
starts_with (const char *at, MrText lead)
{
  for (gsize done = 0;; done += MR_CELL_SIZE) {
    guint64 same = mr_cell_bits ((MrCell) (mr_load_cell (at + done) == mr_load_cell (lead.data + done)));
    gsize run = __builtin_ctzll (~same);

    if (G_LIKELY (done + run >= lead.size))
      return TRUE;
    if (run < MR_CELL_SIZE)
      return FALSE;
  }
}

static inline gboolean
is_null (const char *at)
{
  return memcmp (at, "null", 4) == 0;
}

/* Gives the end of the string, or NULL. */
static inline const char *
take_text (const char *at, MrText *text)
{
  const char *start = at + 1;

  if (G_UNLIKELY (*at != '"'))
    return NULL;
  for (at = start;; at += MR_CELL_SIZE) {
    MrCell cell = mr_load_cell (at);
    /* The XOR makes a quote the neighbour of the control characters. */
    guint32 stops = mr_cell_bits ((MrCell) ((cell ^ 2) <= ' ')) | mr_cell_bits ((MrCell) (cell == '\\'));

    if (G_LIKELY (stops)) {
      at += __builtin_ctz (stops);
      *text = (MrText){ start, at - start };
      return G_LIKELY (*at == '"') ? at + 1 : NULL;
    }
  }
}

/* Numbers. No processor could foresee a branch on a number's length, so the only such branches are on the
 * longest that its column has had. */

typedef struct {
  const char *end;
  gsize count, fraction; /* digits in all, and after the point */
  gsize point, negative; /* 1 or 0 */
} Numeral;

/* A bit for each of the next WINDOW bytes that is no digit, and all the bits after them. */
static inline guint64
non_digits (const char *at)
{
  guint64 bits = G_MAXUINT64 << WINDOW;

  for (guint i = 0; i < WINDOW; i += MR_CELL_SIZE)
    bits |= (guint64) mr_cell_bits ((MrCell) ((SignedCell) (mr_load_cell (at + i) + (128 - '0')) > 9 - 128))
            << i;
  return bits;
}

/* FALSE unless it is JSON, has no exponent, and has 1 to `most_whole` digits before any point. */
MR_SPECIALISED gboolean
scan_number (const char *at, gsize most_whole, gboolean scaled, Numeral *numeral)
{
  gsize negative = *at == '-';
  guint64 stops = non_digits (at) & ~negative;
  gsize size = __builtin_ctzll (stops), whole = size - negative;

  *numeral = (Numeral){ at + size, whole, .negative = negative };
  if (G_UNLIKELY (whole - 1 >= most_whole || ((at[negative] == '0') & (whole > 1))))
    return FALSE;
  if (at[size] == '.') {
    gsize end = __builtin_ctzll (stops & (stops - 1));

    *numeral = (Numeral){ at + end, end - negative - 1, end - size - 1, 1, negative };
    if (G_UNLIKELY (!scaled || numeral->fraction == 0))
      return FALSE;
  }
  return (*numeral->end | 0x20) != 'e';
}

/* Eight digits, each 0 to 9 in a byte. Word 0 is the last. */
MR_SPECIALISED guint64
digits_of (Numeral numeral, gboolean scaled, gsize word)
{
  static const guint8 ramp[2 * WINDOW] = { [WINDOW... 2 * WINDOW - 1] = 0x0F };
  gsize back = 8 * (word + 1);
  guint64 digits = mr_load_64 (numeral.end - back);

  if (scaled) {
    guint64 whole = mr_load_64 (numeral.end - numeral.point - back);
    digits = whole ^ ((whole ^ digits) & mr_load_64 (ramp + WINDOW - back + numeral.fraction));
  }
  return digits & mr_load_64 (ramp + WINDOW - back + numeral.count);
}

static inline guint64
join_eight (guint64 digits)
{
  digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return digits * (10000ULL << 32 | 1) >> 32;
}

/* Gives its end, or NULL. */
MR_SPECIALISED const char *
take_number (const char *at, MrJsonSlot *slot, gboolean scaled, gint64 *result)
{
  gsize scale = scaled ? slot->column.scale : 0;
  Numeral numeral;

  if (G_UNLIKELY (!scan_number (at, slot->most_digits, scaled, &numeral) || numeral.fraction > scale
                  || (scaled && numeral.fraction < slot->least_fraction)))
    return NULL;
  if (G_UNLIKELY (numeral.count > slot->longest))
    slot->longest = numeral.count;

  guint64 value = join_eight (digits_of (numeral, scaled, 0));
  if (slot->longest > 8)
    value += join_eight (digits_of (numeral, scaled, 1)) * MR_E8;
  if (slot->longest > 16)
    value += join_eight (digits_of (numeral, scaled, 2)) * MR_E16;
  for (gsize fraction = numeral.fraction; fraction < scale; fraction++)
    value *= 10;
  *result = (gint64) ((value ^ -numeral.negative) + numeral.negative);
  return numeral.end;
}

/* A line at a time */

static MrJsonSlot *
take_members (MrJsonRun *run)
{
  const char *at = run->at;
  MrJsonGuess *guess = run->guess;
  MrJsonSlot *slot, *hard = NULL;
  guint n_mandatory = run->n_mandatory;

  while ((slot = guess->slot) && starts_with (at, guess->lead)) {
    guint32 row = slot->table->count - 1;
    const char *end = NULL;

    if (G_UNLIKELY (slot->states[row] != MR_JSON_ABSENT))
      break;
    at += guess->lead.size;
    if (slot->takes == MR_JSON_TAKES_TEXT)
      end = take_text (at, &slot->column.texts[row]);
    else if (slot->takes == MR_JSON_TAKES_WHOLE)
      end = take_number (at, slot, FALSE, &slot->column.ints[row]);
    else if (slot->takes == MR_JSON_TAKES_FRACTION)
      end = take_number (at, slot, TRUE, &slot->column.ints[row]);
    if (G_UNLIKELY (!end)) {
      hard = slot;
      break;
    }
    slot->states[row] = MR_JSON_VALUE;
    n_mandatory += slot->mandatory;
    guess = &slot->next;
    at = end;
  }
  *run = (MrJsonRun){ at, guess, n_mandatory };
  return hard;
}

/* A column at a time, in short loops that each do one thing */

/* The lines whose members have all been taken so far. */
typedef struct {
  const char *at[MR_JSON_TILE];
  guint32 rows[MR_JSON_TILE];
  MrJsonRun *runs[MR_JSON_TILE];
  gsize count;
  MrJsonRun run; /* what they have in common */

  const char *next[MR_JSON_TILE]; /* after the member at hand; NULL for a line that ends before it */
  gboolean any_ends;
  guint32 nulls[MR_JSON_TILE], n_nulls; /* the rows in which it is null */
} Lines;

/* For a line whose member is not as expected, unless it is just null. */
static inline void
end_line (Lines *lines, gsize i, MrText lead)
{
  const char *value = lines->at[i] + lead.size;
  gboolean goes_on = starts_with (lines->at[i], lead) && is_null (value);

  lines->next[i] = goes_on ? value + strlen ("null") : NULL;
  lines->nulls[lines->n_nulls] = lines->rows[i];
  lines->n_nulls += goes_on;
  lines->any_ends |= !goes_on;
}

static void
take_texts (Lines *lines, const MrText lead, MrText *texts)
{
  for (gsize i = 0, count = lines->count; i < count; i++) {
    const char *at = lines->at[i];

    if (G_UNLIKELY (!starts_with (at, lead)
                    || !(lines->next[i] = take_text (at + lead.size, &texts[lines->rows[i]]))))
      end_line (lines, i, lead);
  }
}

/* Only those with all their scale's digits, and no more than `words` hold. */
MR_SPECIALISED void
take_numbers_of (Lines *lines, const MrText lead, const MrJsonSlot *slot, gboolean scaled, gsize words)
{
  const gsize scale = scaled ? slot->column.scale : 0, count = lines->count;
  const gsize most_whole = MIN (slot->most_digits, 8 * words - scale);
  guint64 digits[MR_MOST_WORDS][MR_JSON_TILE], signs[MR_JSON_TILE];

  for (gsize i = 0; i < count; i++) {
    const char *at = lines->at[i];
    Numeral numeral;

    if (G_UNLIKELY (!starts_with (at, lead) || !scan_number (at + lead.size, most_whole, scaled, &numeral)
                    || (scaled && numeral.fraction != scale))) {
      end_line (lines, i, lead);
      signs[i] = 0;
      continue;
    }
    numeral.fraction = scale;
    numeral.point = scaled;
#pragma GCC unroll 3
    for (gsize k = 0; k < words; k++)
      digits[k][i] = digits_of (numeral, scaled, k);
    signs[i] = numeral.negative;
    lines->next[i] = numeral.end;
  }
  for (gsize i = 0; i < count; i += MR_LANES) {
    MrU64s value = { 0 }, sign = mr_load (signs + i);

#pragma GCC unroll 3
    for (gsize k = 0; k < words; k++) {
      MrU64s fours = mr_join_halves (mr_join_bytes (mr_swap_bytes (mr_load (digits[k] + i)), 10), 100);
      MrU64s eight = (fours & G_MAXUINT32) + mr_multiply_low (fours >> 32, 10000);

      value += k == 0 ? eight : k == 1 ? mr_multiply_low (eight, MR_E8) : eight * MR_E16;
    }
    mr_store (signs + i, (value ^ -sign) + sign);
  }

  gint64 *ints = slot->column.ints;
  for (gsize i = 0; i < count; i++)
    ints[lines->rows[i]] = (gint64) signs[i];
}

MR_SPECIALISED void
take_numbers (Lines *lines, MrText lead, const MrJsonSlot *slot, gboolean scaled)
{
  gsize longest = MAX (slot->longest, scaled ? slot->column.scale + 1 : 0);

  if (longest <= 8)
    take_numbers_of (lines, lead, slot, scaled, 1);
  else if (longest <= 16)
    take_numbers_of (lines, lead, slot, scaled, 2);
  else
    take_numbers_of (lines, lead, slot, scaled, 3);
}

static void
drop_ended (Lines *lines)
{
  for (gsize i = lines->count; i-- > 0;) {
    if (lines->next[i])
      continue;

    gsize last = --lines->count;
    *lines->runs[i] = (MrJsonRun){ lines->at[i], lines->run.guess, lines->run.n_mandatory };
    lines->next[i] = lines->next[last];
    lines->rows[i] = lines->rows[last];
    lines->runs[i] = lines->runs[last];
  }
}

static void
take_column (Lines *lines, MrJsonSlot *slot)
{
  MrText lead = lines->run.guess->lead;
  guint8 *states = slot->states;

  lines->any_ends = FALSE;
  lines->n_nulls = 0;
  if (slot->takes == MR_JSON_TAKES_TEXT)
    take_texts (lines, lead, slot->column.texts);
  else if (slot->takes == MR_JSON_TAKES_WHOLE)
    take_numbers (lines, lead, slot, FALSE);
  else
    take_numbers (lines, lead, slot, TRUE);
  if (lines->any_ends)
    drop_ended (lines);
  for (gsize i = 0, count = lines->count; i < count; i++)
    states[lines->rows[i]] = MR_JSON_VALUE;
  for (guint32 i = 0; i < lines->n_nulls; i++)
    states[lines->nulls[i]] = MR_JSON_NULL;
  memcpy (lines->at, lines->next, sizeof lines->at);
  lines->run.guess = &slot->next;
  lines->run.n_mandatory += slot->mandatory;
}

static void
take_columns (MrJsonGuess *first, const guint32 *rows, guint32 count, MrJsonRun *runs)
{
  Lines lines;
  MrJsonSlot *slot;

  lines.count = 0;
  lines.run = (MrJsonRun){ .guess = first };
  for (guint32 i = 0; i < count; i++) {
    lines.at[lines.count] = runs[i].at;
    lines.rows[lines.count] = rows[i];
    lines.runs[lines.count] = &runs[i];
    lines.count += runs[i].at != NULL;
  }
  /* The lines have had the same keys, so one of them tells if the guesses lead back to a key that was there.
   */
  while (lines.count && (slot = lines.run.guess->slot) && slot->takes
         && slot->states[lines.rows[0]] == MR_JSON_ABSENT)
    take_column (&lines, slot);
  for (gsize i = 0; i < lines.count; i++)
    *lines.runs[i] = (MrJsonRun){ lines.at[i], lines.run.guess, lines.run.n_mandatory };
}

const MrJsonKernels MR_KERNEL (mr_json_read_kernels) = { take_members, take_columns };
