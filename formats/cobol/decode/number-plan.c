#include "formats/cobol/decode/number-plan.h"

#include "formats/cobol/layout/codec.h"

#include <pthread.h>

enum { WORD = 8, PIECE_DIGITS = 16, MOST_DIGITS = 38 };

static guint64
low_bytes (gint64 count)
{
  return count <= 0 ? 0 : G_MAXUINT64 >> 8 * (WORD - MIN (count, WORD));
}

static gboolean
sign_is_separate (const MrItem *item)
{
  return item->sign == MR_SIGN_LEADING_SEPARATE || item->sign == MR_SIGN_TRAILING_SEPARATE;
}

/* Asks the codec what each byte means as a sign, so that the rules for signs stand in one place. */
static guint8 *
punches_new (const MrItem *item)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  guint8 *punches = g_malloc (256), *cell = mr_arena_alloc (arena, 2);
  gboolean separate = sign_is_separate (item);
  MrItem probe = *item;

  /* A 1 before the sign tells minus zero from zero. */
  probe.size = 2;
  probe.digits = separate ? 1 : 2;
  probe.sign = separate ? MR_SIGN_TRAILING_SEPARATE : MR_SIGN_TRAILING;
  probe.type = MR_TYPE_LONG;
  probe.scale = 0;
  probe.blanks = MR_BLANKS_REJECT;
  cell[0] = item->code_page->ebcdic ? 0xF1 : '1';
  for (guint byte = 0; byte < 256; byte++) {
    MrValue value;

    cell[1] = byte;
    if (mr_cell_decode (&probe, cell, arena, &value) != MR_CELL_GOOD)
      punches[byte] = MR_PUNCH_ODD;
    else
      punches[byte] = ABS (value.integer) % 10 | (value.integer < 0 ? MR_PUNCH_MINUS : 0);
  }
  return punches;
}

/* Like code pages, the tables are few, and last as long as the process. */
static const guint8 *
punches_for (const MrItem *item)
{
  static GHashTable *known;
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  g_autofree char *key =
      g_strdup_printf ("%s %d %d", item->code_page->name, sign_is_separate (item), item->overpunch);

  pthread_mutex_lock (&lock);
  if (!known)
    known = g_hash_table_new (g_str_hash, g_str_equal);

  guint8 *punches = g_hash_table_lookup (known, key);
  if (!punches) {
    punches = punches_new (item);
    g_hash_table_insert (known, g_steal_pointer (&key), punches);
  }
  pthread_mutex_unlock (&lock);
  return punches;
}

static MrNumberPlan
plan_new (const MrItem *item, guint32 end, gboolean alone)
{
  return (MrNumberPlan){ .end = end,
                         .minus_odd = item->sign == MR_SIGN_NONE ? G_MAXUINT64 : 0,
                         .twos = alone ? G_MAXUINT64 : 0 };
}

/* `digits` digits that have `below` others to their right. */
static MrNumberPiece
zoned_piece (const MrItem *item, const MrNumberKernels *kernels, guint below, guint digits)
{
  gboolean leading = item->sign == MR_SIGN_LEADING || item->sign == MR_SIGN_LEADING_SEPARATE;
  gboolean has_sign = leading ? below + digits == item->digits : below == 0;
  guint32 end = item->offset + item->size - (item->sign == MR_SIGN_TRAILING_SEPARATE) - below;
  MrNumberPlan plan = plan_new (item, end, digits == item->digits);
  MrZonedSign kind = MR_ZONED_PLAIN;

  plan.fill = MR_EACH_BYTE (item->code_page->ebcdic ? 0xF0 : '0');
  for (gint64 i = 0; i < (gint64) G_N_ELEMENTS (plan.digits); i++)
    plan.digits[i] = low_bytes (digits - WORD * i);
  if (has_sign && item->code_page->ebcdic && !sign_is_separate (item)) {
    kind = MR_ZONED_ZONE;
  } else if (has_sign && item->sign != MR_SIGN_NONE) {
    kind = MR_ZONED_PUNCHED;
    plan.punches = punches_for (item);
    plan.sign_at = leading ? item->offset : item->offset + item->size - 1;
  }
  if (kind != MR_ZONED_PLAIN && !sign_is_separate (item)) {
    guint place = leading ? digits - 1 : 0;

    plan.sign_shift = 8 * (place % WORD);
    plan.special[place / WORD] = (guint64) (kind == MR_ZONED_ZONE ? 0xF0 : 0xFF) << plan.sign_shift;
    plan.digits[place / WORD] &= ~plan.special[place / WORD];
  }
  return (MrNumberPiece){ kernels->zoned[kind][(digits - 1) / WORD], plan, digits };
}

static MrNumberPiece
packed_piece (const MrItem *item, const MrNumberKernels *kernels, guint below, guint digits)
{
  gboolean has_sign = !item->signless && below == 0;
  guint halves = digits + has_sign, size = (halves + 1) / 2;
  MrNumberPlan plan = plan_new (item, item->offset + item->size - (below + 1) / 2, digits == item->digits);

  plan.digits[0] = low_bytes (size);
  plan.digits[1] = low_bytes ((gint64) size - WORD);
  if (halves % 2)
    plan.special[(size - 1) / WORD] = G_GUINT64_CONSTANT (0xF0) << 8 * ((size - 1) % WORD);
  return (MrNumberPiece){ kernels->packed[has_sign][(size - 1) / WORD], plan, digits };
}

static MrNumberPiece
binary_piece (const MrItem *item, const MrNumberKernels *kernels)
{
  MrNumberPlan plan = plan_new (item, item->offset + (item->little_endian ? WORD : item->size), TRUE);

  plan.digits[0] = low_bytes (item->size);
  plan.fill = MR_EACH_BYTE (item->code_page->space) & plan.digits[0];
  if (item->sign != MR_SIGN_NONE)
    plan.special[0] = plan.digits[0] ^ plan.digits[0] >> 1;
  return (MrNumberPiece){ kernels->binary[item->little_endian != 0], plan, item->digits };
}

guint
mr_number_plan (const MrItem *item, const MrNumberKernels *kernels, MrNumberPiece pieces[MR_MOST_PIECES])
{
  gboolean zoned = item->coding == MR_CODING_ZONED && item->size == item->digits + sign_is_separate (item);
  gboolean packed =
      item->coding == MR_CODING_PACKED && item->size == (item->digits + 1 + !item->signless) / 2;
  guint count = 0;

  if (item->scale < 0)
    return 0;
  if (item->coding == MR_CODING_BINARY && item->size <= WORD) {
    pieces[0] = binary_piece (item, kernels);
    return 1;
  }
  if ((!zoned && !packed) || item->digits > MOST_DIGITS)
    return 0;
  for (guint below = 0; below < item->digits; below += pieces[count++].digits) {
    guint most = PIECE_DIGITS - (packed && !item->signless && below == 0);
    guint digits = item->digits <= MR_NARROW_DIGITS ? item->digits : MIN (item->digits - below, most);

    pieces[count] = (zoned ? zoned_piece : packed_piece) (item, kernels, below, digits);
  }
  return count;
}
