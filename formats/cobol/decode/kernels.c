/* A number is one to three words in a 64-bit lane, checked and converted there; a vector holds a lane for
 * each of several rows. Text is trimmed and packed a row at a time, and then translated as one run of bytes.
 */
#include "formats/cobol/decode/kernels.h"

#include "engine/data/simd.h"

#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

#if MR_VECTOR_SIZE == 64
#define EACH_LANE(F) F (0), F (1), F (2), F (3), F (4), F (5), F (6), F (7)
#elif MR_VECTOR_SIZE == 32
#define EACH_LANE(F) F (0), F (1), F (2), F (3)
#else
#define EACH_LANE(F) F (0), F (1)
#endif

static inline guint64
load_word (const guint8 *from)
{
  guint64 word;

  memcpy (&word, from, sizeof word);
  return GUINT64_FROM_LE (word);
}

/* Plain loads: the gather instructions are slower on most processors. */
static inline MrU64s
gather (const MrBase *bases, gssize offset)
{
#define WORD(lane) load_word (bases[lane] + offset)
  return (MrU64s){ EACH_LANE (WORD) };
}

static inline MrU64s
gather_word (const MrNumberPlan *plan, const MrBase *bases, gssize word)
{
  return mr_swap_bytes (gather (bases, (gssize) plan->end - 8 * (word + 1)));
}

static inline MrU64s
gather_punches (const MrNumberPlan *plan, const MrBase *bases)
{
#define PUNCH(lane) plan->punches[bases[lane][plan->sign_at]]
  return (MrU64s){ EACH_LANE (PUNCH) };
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
    lanes.odd |= (digits | (digits + EACH_BYTE (0x76))) & EACH_BYTE (0x80);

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
    lanes.odd |= (word & plan->special[i]) | (digits & (digits << 1 | digits << 2) & EACH_BYTE (0x88));

    MrU64s twos = digits - (MrU64s) ((MrU16s) (digits >> 4 & EACH_BYTE (0x0F)) * 6);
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
  MrU64s word = little_endian ? gather (bases, (gssize) plan->end - 8) : gather_word (plan, bases, 0);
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

/* A bit for each byte that trimming would keep. */
static inline guint64
kept_bits (MrCell cell, guint8 space)
{
  guint64 blank = mr_cell_bits ((MrCell) ((cell == space) | (cell == 0)));

  return blank ^ G_MAXUINT64 >> (64 - MR_CELL_SIZE);
}

/* Items of up to `n_cells` vectors, without a branch that depends on the data. */
MR_SPECIALISED char *
pack_short (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts, guint n_cells)
{
  const gsize offset = plan->offset;
  const guint64 inside = G_MAXUINT64 >> (64 - plan->size), always = plan->trim ? 0 : inside;
  const guint8 space = plan->space;

  for (gsize row = 0; row < count; row++) {
    const guint8 *from = bases[row] + offset;
    guint64 kept = always;

#pragma GCC unroll 2
    for (gsize at = 0; at < (gsize) n_cells * MR_CELL_SIZE; at += MR_CELL_SIZE) {
      MrCell cell = mr_load_cell (from + at);

      kept |= kept_bits (cell, space) << at;
      mr_store_cell (to + at, cell);
    }
    kept &= inside;
    gsize size = 63 - __builtin_clzll (2 * kept + 1);
    texts[row] = (MrText){ to, size };
    to += size;
  }
  return to;
}

static inline gsize
trimmed_size (const guint8 *from, gssize size, guint8 space)
{
  for (; size > 0; size -= MR_CELL_SIZE) {
    guint64 kept = kept_bits (mr_load_cell (from + size - MR_CELL_SIZE), space);

    if (kept)
      return MAX (size - MR_CELL_SIZE + 64 - __builtin_clzll (kept), 0);
  }
  return 0;
}

static char *
pack_any (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts)
{
  for (gsize row = 0; row < count; row++) {
    const guint8 *from = bases[row] + plan->offset;
    gsize size = plan->sizes ? plan->sizes[row] : plan->size;

    if (plan->trim)
      size = trimmed_size (from, (gssize) size, plan->space);
    for (gsize at = 0; at < size; at += MR_VECTOR_SIZE)
      mr_store (to + at, mr_load (from + at));
    texts[row] = (MrText){ to, size };
    to += size;
  }
  return to;
}

#if MR_VECTOR_SIZE == 64
typedef struct {
  __m512i quarters[4];
} Table;

static inline void
table_init (Table *table, const guint8 *to_ascii)
{
  memcpy (table, to_ascii, sizeof *table);
}

static inline MrU8s
look_up (const Table *table, MrU8s bytes)
{
  __m512i low = _mm512_permutex2var_epi8 (table->quarters[0], (__m512i) bytes, table->quarters[1]);
  __m512i high = _mm512_permutex2var_epi8 (table->quarters[2], (__m512i) bytes, table->quarters[3]);

  return (MrU8s) _mm512_mask_blend_epi8 (mr_bits (bytes), low, high);
}
#elif MR_VECTOR_SIZE == 32
/* A shuffle looks up 16 entries, and gives 0 for a negative index. With the index less 16 at each step, a
 * byte meets every row up to its own; so each row holds its difference from the one before. */
typedef struct {
  __m256i rows[16];
} Table;

static inline void
table_init (Table *table, const guint8 *to_ascii)
{
  __m256i before = { 0 };

#pragma GCC unroll 16
  for (gsize i = 0; i < 16; i++) {
    __m256i row = _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i_u *) (to_ascii + 16 * i)));

    table->rows[i] = row ^ before;
    before = i == 7 ? _mm256_setzero_si256 () : row;
  }
}

static inline MrU8s
look_up (const Table *table, MrU8s bytes)
{
  MrU8s index = bytes & 0x7F;
  __m256i low = { 0 }, high = { 0 };

#pragma GCC unroll 8
  for (gsize i = 0; i < 8; i++, index -= 16) {
    low ^= _mm256_shuffle_epi8 (table->rows[i], (__m256i) index);
    high ^= _mm256_shuffle_epi8 (table->rows[i + 8], (__m256i) index);
  }
  return (MrU8s) _mm256_blendv_epi8 (low, high, (__m256i) bytes);
}
#else
typedef struct {
  const guint8 *to_ascii;
} Table;

static inline void
table_init (Table *table, const guint8 *to_ascii)
{
  table->to_ascii = to_ascii;
}

static inline MrU8s
look_up (const Table *table, MrU8s bytes)
{
  MrU64s from = (MrU64s) bytes, to = { 0 };

#pragma GCC unroll 8
  for (guint shift = 0; shift < 64; shift += 8)
    to |= (MrU64s){ table->to_ascii[from[0] >> shift & 0xFF], table->to_ascii[from[1] >> shift & 0xFF] }
          << shift;
  return (MrU8s) to;
}
#endif

/* Gives whether a byte may be left that is not ASCII. */
static inline gboolean
translate (const guint8 *to_ascii, char *at, const char *end)
{
  MrU8s seen = { 0 };

  if (to_ascii) {
    Table table;

    table_init (&table, to_ascii);
    for (; at < end; at += MR_VECTOR_SIZE) {
      MrU8s ascii = look_up (&table, (MrU8s) mr_load (at));

      mr_store (at, (MrU64s) ascii);
      seen |= ascii;
    }
  } else {
    for (; at < end; at += MR_VECTOR_SIZE)
      seen |= (MrU8s) mr_load (at);
  }
  return mr_bits (seen) != 0;
}

/* The last of `count` packed cells that starts at or before `byte`. */
static inline gsize
row_holding (const MrText *texts, gsize count, const char *byte)
{
  gsize row = 0;

  for (; count > 1; count -= count / 2)
    row += texts[row + count / 2].data <= byte ? count / 2 : 0;
  return row;
}

static void
find_odd_text (const MrText *texts, gsize count, const char *end, MrTileBits *odd)
{
  for (const char *at = texts[0].data; at < end;) {
    guint64 bits = mr_bits ((MrU8s) mr_load (at));

    at += bits ? __builtin_ctzll (bits) : MR_VECTOR_SIZE;
    if (bits && at < end) {
      gsize row = row_holding (texts, count, at);

      odd->words[row / 64] |= G_GUINT64_CONSTANT (1) << row % 64;
      at = texts[row].data + texts[row].size;
    }
  }
}

static char *
text (const MrTextPlan *plan, const MrBase *bases, guint32 count, char *to, MrText *texts, MrTileBits *odd)
{
  char *end;

  if (plan->sizes || plan->size >= 2 * MR_CELL_SIZE)
    end = pack_any (plan, bases, count, to, texts);
  else if (plan->size > MR_CELL_SIZE)
    end = pack_short (plan, bases, count, to, texts, 2);
  else
    end = pack_short (plan, bases, count, to, texts, 1);

  /* What the last vector holds past the end must not pass for odd text. */
  mr_store (end, (MrU64s){ 0 });
  *odd = (MrTileBits){ { 0 } };
  if (translate (plan->to_ascii, to, end))
    find_odd_text (texts, count, end, odd);
  return end;
}

const MrDecodeKernels MR_KERNEL (mr_decode_kernels) = {
  .zoned = { [MR_ZONED_PLAIN] = { plain_1, plain_2, plain_3 },
             [MR_ZONED_ZONE] = { zone_1, zone_2, zone_3 },
             [MR_ZONED_PUNCHED] = { punched_1, punched_2, punched_3 } },
  .packed = { { signless_1, signless_2 }, { packed_1, packed_2 } },
  .binary = { big_endian, little_endian },
  .text = text,
};
