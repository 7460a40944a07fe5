#include "formats/json/read-kernel.h"

#include "engine/data/simd.h"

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

/* Each of these gives the end of the value, or NULL. */

static inline const char *
take_text (const char *at, MrText *text)
{
  const char *start = at + 1;

  if (G_UNLIKELY (*at != '"'))
    return NULL;
  for (at = start;; at += MR_CELL_SIZE) {
    SignedCell cell = (SignedCell) mr_load_cell (at);
    /* The XOR makes a quote the neighbour of the control characters. What is not ASCII is negative. */
    guint32 stops = mr_cell_bits ((MrCell) ((cell ^ 2) <= ' ')) | mr_cell_bits ((MrCell) (cell == '\\'));

    if (G_LIKELY (stops)) {
      at += __builtin_ctz (stops);
      *text = (MrText){ start, at - start };
      return G_LIKELY (*at == '"') ? at + 1 : NULL;
    }
  }
}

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

static inline guint64
load_word (const void *from)
{
  guint64 word;

  memcpy (&word, from, sizeof word);
  return word;
}

/* Digits, of which the last `n_last` end at `end`, and the others end `gap` bytes before those start. */
typedef struct {
  const char *end;
  gsize count, n_last, gap;
} Digits;

/* The number that eight of them spell, from `back` digits before the end. */
MR_SPECIALISED guint64
join_eight (Digits digits, gsize back)
{
  static const guint8 ramp[2 * WINDOW] = { [WINDOW... 2 * WINDOW - 1] = 0x0F };
  guint64 last = load_word (digits.end - back), others = load_word (digits.end - digits.gap - back);
  guint64 word = others ^ ((others ^ last) & load_word (ramp + WINDOW - back + digits.n_last));

  word &= load_word (ramp + WINDOW - back + digits.count);
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (10000ULL << 32 | 1) >> 32;
}

/* No processor could foresee a branch on this number's length, so they are on the column's longest yet. */
MR_SPECIALISED guint64
join_digits (Digits digits, MrJsonSlot *slot)
{
  guint64 value = join_eight (digits, 8);

  if (G_UNLIKELY (digits.count > slot->longest))
    slot->longest = digits.count;
  if (slot->longest > 8)
    value += join_eight (digits, 16) * 100000000;
  if (slot->longest > 16)
    value += join_eight (digits, 24) * 10000000000000000;
  return value;
}

MR_SPECIALISED const char *
take_number (const char *at, MrJsonSlot *slot, gboolean scaled, gint64 *result)
{
  gsize negative = *at == '-';
  guint64 stops = non_digits (at) & ~negative;
  gsize size = __builtin_ctzll (stops), whole = size - negative, fraction = 0, point = 0;

  if (G_UNLIKELY ((whole - 1 >= slot->most_digits) | ((at[negative] == '0') & (whole > 1))))
    return NULL;
  if (scaled && at[size] == '.') {
    gsize end = __builtin_ctzll (stops & (stops - 1));

    point = 1;
    fraction = end - size - 1;
    size = end;
    if (G_UNLIKELY (fraction - 1 >= (guint) slot->column.scale))
      return NULL;
  }
  if (G_UNLIKELY ((scaled ? fraction < slot->least_fraction : at[size] == '.') || (at[size] | 0x20) == 'e'))
    return NULL;

  guint64 value = join_digits ((Digits){ at + size, whole + fraction, fraction, point }, slot);
  for (; scaled && fraction < (guint) slot->column.scale; fraction++)
    value *= 10;
  *result = (gint64) ((value ^ -negative) + negative);
  return at + size;
}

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

const MrJsonKernels MR_KERNEL (mr_json_read_kernels) = { take_members };
