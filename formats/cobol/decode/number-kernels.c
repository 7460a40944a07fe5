/* A number is one to three words in a 64-bit lane, checked and converted there; a vector holds a lane for
 * each of several rows. */
#include "formats/cobol/decode/gather.h"

static inline MrU64s
gather_word (const MrNumberPlan *plan, const MrBase *bases, gssize word)
{
  return mr_swap_bytes (mr_gather (bases, (gssize) plan->end - 8 * (word + 1)));
}

static inline MrU64s
gather_punches (const MrNumberPlan *plan, const MrBase *bases)
{
#define PUNCH(lane) plan->punches[bases[lane][plan->sign_at]]
  return (MrU64s){ MR_EACH_LANE (PUNCH) };
}

/* A number under 10,000 times 10^15 or 10^16, in two multiplications of 32 bits. */
static inline MrU64s
shift_digits (MrU64s number, guint digits)
{
  enum { FIVE_TO_7 = 78125, FIVE_TO_8 = 390625 };

  return mr_multiply_low (mr_multiply_low (number, FIVE_TO_8), digits == 16 ? FIVE_TO_8 : FIVE_TO_7)
         << digits;
}

typedef struct {
  MrU64s value;
  MrU64s odd; /* not zero in a lane that is */
} Lanes;

static inline Lanes
apply_sign (const MrNumberPlan *plan, Lanes lanes, MrU64s minus)
{
  return (Lanes){ (lanes.value ^ minus) - (minus & plan->twos), lanes.odd | (minus & plan->minus_odd) };
}

/* A, C, E and F are plus, B and D are minus. The small lanes compare on every processor. */
static inline Lanes
apply_half_byte (const MrNumberPlan *plan, Lanes lanes, MrU64s sign)
{
  MrU64s minus = (MrU64s) (((MrU8s) sign == 0xB) | ((MrU8s) sign == 0xD)) & 1;

  lanes.odd |= ~(sign + 6) & 0x10;
  return apply_sign (plan, lanes, -minus);
}

MR_SPECIALISED Lanes
zoned_lanes (const MrNumberPlan *plan, const MrBase *bases, MrZonedSign kind, guint n_words)
{
  MrU64s sign = kind == MR_ZONED_PUNCHED ? gather_punches (plan, bases) : (MrU64s){ 0 };
  Lanes lanes = { { 0 }, { 0 } };

#pragma GCC unroll 3
  for (guint i = 0; i < n_words; i++) {
    MrU64s word = gather_word (plan, bases, i), digits = (word ^ plan->fill) & plan->digits[i];

    if (kind == MR_ZONED_ZONE)
      sign |= word & plan->special[i];
    if (kind == MR_ZONED_PUNCHED)
      digits |= (sign & 15) << plan->sign_shift & plan->special[i];
    lanes.odd |= (digits | (digits + MR_EACH_BYTE (0x76))) & MR_EACH_BYTE (0x80);

    MrU64s fours = mr_join_halves (mr_join_bytes (digits, 10), 100);
    MrU64s eight = (fours & G_MAXUINT32) + mr_multiply_low (fours >> 32, 10000);
    lanes.value += i == 0 ? eight : i == 1 ? mr_multiply_low (eight, 100000000) : shift_digits (eight, 16);
  }
  if (kind == MR_ZONED_ZONE)
    return apply_half_byte (plan, lanes, sign >> (plan->sign_shift + 4));
  if (kind == MR_ZONED_PUNCHED) {
    lanes.odd |= sign & MR_PUNCH_ODD;
    return apply_sign (plan, lanes, -((sign & MR_PUNCH_MINUS) / MR_PUNCH_MINUS));
  }
  return lanes;
}

MR_SPECIALISED Lanes
packed_lanes (const MrNumberPlan *plan, const MrBase *bases, gboolean has_sign, guint n_words)
{
  MrU64s sign = { 0 };
  Lanes lanes = { { 0 }, { 0 } };

#pragma GCC unroll 2
  for (guint i = 0; i < n_words; i++) {
    MrU64s word = gather_word (plan, bases, i), digits = word & plan->digits[i];

    if (has_sign && i == 0) {
      sign = word & 15;
      digits >>= 4;
    }
    lanes.odd |= (word & plan->special[i]) | (digits & (digits << 1 | digits << 2) & MR_EACH_BYTE (0x88));

    MrU64s twos = digits - (MrU64s) ((MrU16s) (digits >> 4 & MR_EACH_BYTE (0x0F)) * 6);
    MrU64s fours = mr_join_bytes (twos, 100);
    if (i == 0) {
      MrU64s eights = mr_join_halves (fours, 10000);
      lanes.value = (eights & G_MAXUINT32) + mr_multiply_low (eights >> 32, 100000000);
    } else {
      lanes.value += shift_digits (fours, has_sign ? 15 : 16);
    }
  }
  return has_sign ? apply_half_byte (plan, lanes, sign) : lanes;
}

/* For a little-endian item, `end` is eight bytes past its start. */
MR_SPECIALISED Lanes
binary_lanes (const MrNumberPlan *plan, const MrBase *bases, gboolean little_endian, guint n_words)
{
  MrU64s word = little_endian ? mr_gather (bases, (gssize) plan->end - 8) : gather_word (plan, bases, 0);
  MrU64s bits = word & plan->digits[0], value = (bits ^ plan->special[0]) - plan->special[0];

  return (Lanes){ value, (MrU64s) (bits == plan->fill) | (value >> 63 & plan->minus_odd) };
}

/* The plan is copied, so that the compiler knows that no store changes it. */
#define NUMBER_KERNEL(name, read, variant, n_words)                                                          \
  static gboolean name (const MrNumberPlan *given, const MrBase *bases, guint32 count, gint64 *values,       \
                        MrTileBits *odd)                                                                     \
  {                                                                                                          \
    const MrNumberPlan plan = *given;                                                                        \
    guint64 any = 0;                                                                                         \
                                                                                                             \
    for (gsize first = 0; first < count; first += 64) {                                                      \
      gsize rows = MIN (count - first, 64);                                                                  \
      guint64 bits = 0;                                                                                      \
                                                                                                             \
      for (gsize i = 0; i < rows; i += MR_LANES) {                                                           \
        Lanes lanes = read (&plan, bases + first + i, variant, n_words);                                     \
        mr_store (values + first + i, lanes.value);                                                          \
        bits |= mr_lane_bits (lanes.odd) << i;                                                               \
      }                                                                                                      \
      any |= odd->words[first / 64] = bits & G_MAXUINT64 >> (64 - rows);                                     \
    }                                                                                                        \
    return any != 0;                                                                                         \
  }

NUMBER_KERNEL (plain_1, zoned_lanes, MR_ZONED_PLAIN, 1)
NUMBER_KERNEL (plain_2, zoned_lanes, MR_ZONED_PLAIN, 2)
NUMBER_KERNEL (plain_3, zoned_lanes, MR_ZONED_PLAIN, 3)
NUMBER_KERNEL (zone_1, zoned_lanes, MR_ZONED_ZONE, 1)
NUMBER_KERNEL (zone_2, zoned_lanes, MR_ZONED_ZONE, 2)
NUMBER_KERNEL (zone_3, zoned_lanes, MR_ZONED_ZONE, 3)
NUMBER_KERNEL (punched_1, zoned_lanes, MR_ZONED_PUNCHED, 1)
NUMBER_KERNEL (punched_2, zoned_lanes, MR_ZONED_PUNCHED, 2)
NUMBER_KERNEL (punched_3, zoned_lanes, MR_ZONED_PUNCHED, 3)
NUMBER_KERNEL (signless_1, packed_lanes, FALSE, 1)
NUMBER_KERNEL (signless_2, packed_lanes, FALSE, 2)
NUMBER_KERNEL (packed_1, packed_lanes, TRUE, 1)
NUMBER_KERNEL (packed_2, packed_lanes, TRUE, 2)
NUMBER_KERNEL (big_endian, binary_lanes, FALSE, 1)
NUMBER_KERNEL (little_endian, binary_lanes, TRUE, 1)

const MrNumberKernels MR_KERNEL (mr_number_kernels) = {
  .zoned = { [MR_ZONED_PLAIN] = { plain_1, plain_2, plain_3 },
             [MR_ZONED_ZONE] = { zone_1, zone_2, zone_3 },
             [MR_ZONED_PUNCHED] = { punched_1, punched_2, punched_3 } },
  .packed = { { signless_1, signless_2 }, { packed_1, packed_2 } },
  .binary = { big_endian, little_endian },
};
