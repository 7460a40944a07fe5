#include "formats/arrow/kernels.h"

#include "engine/data/simd.h"

typedef guint8 Bytes __attribute__ ((vector_size (MR_LANES)));
typedef guint16 Shorts __attribute__ ((vector_size (2 * MR_LANES)));
typedef guint32 Ints __attribute__ ((vector_size (4 * MR_LANES)));

static void
pack_zeros (const guint8 *flags, guint32 count, guint64 *bits)
{
  for (guint32 word = 0; word <= count / 64; word++) {
    bits[word] = 0;
    for (guint at = 0; at < 64; at += MR_VECTOR_SIZE)
      bits[word] |= mr_bits ((MrU8s) ((MrU8s) mr_load (flags + (gsize) word * 64 + at) == 0)) << at;
  }
  bits[count / 64] |= G_MAXUINT64 << count % 64;
  bits[count / 64 + 1] = G_MAXUINT64;
}

static inline gint64
value_at (const gint64 *values, const guint8 *nulls, guint32 i)
{
  return nulls && nulls[i] ? 0 : values[i];
}

static inline MrU64s
values_at (const gint64 *values, const guint8 *nulls, guint32 i)
{
  Bytes flags;

  if (!nulls)
    return mr_load (values + i);
  memcpy (&flags, nulls + i, sizeof flags);
  return mr_load (values + i) & (__builtin_convertvector(flags, MrU64s) - 1);
}

static gboolean
are_within (const gint64 *values, const guint8 *nulls, guint32 count, guint64 most)
{
  MrI64s beyond = { 0 };
  guint32 i = 0;

  for (; i + MR_LANES <= count; i += MR_LANES)
    beyond |= values_at (values, nulls, i) + most > 2 * most;
  for (; i < count; i++)
    beyond[0] |= (guint64) value_at (values, nulls, i) + most > 2 * most;
  return !mr_any ((MrU64s) beyond);
}

static MrText
measure_texts (const MrText *texts, guint32 count, guint32 *ends)
{
  guintptr start = (guintptr) texts->data, apart = 0;
  gsize total = 0;

  for (guint32 i = 0; i < count; i++) {
    apart |= (guintptr) texts[i].data ^ (start + total);
    ends[i] = total += texts[i].size;
  }
  return (MrText){ apart ? NULL : texts->data, total };
}

static char *
join_texts (const MrText *texts, guint32 count, char *out)
{
  enum { SHORT = 32 };
  char *at = out;

  for (guint32 i = 0; i < count; i++) {
    MrText text = texts[i];

    memcpy (at, text.data, SHORT);
    if (text.size > 2 * (gsize) SHORT)
      memcpy (at, text.data, text.size);
    else if (text.size > SHORT)
      memcpy (at + SHORT, text.data + SHORT, SHORT);
    at += text.size;
  }
  return out;
}

static void
put_offsets (const guint32 *ends, guint32 count, guint32 start, guint32 *out)
{
  guint32 i = 0;

  for (; i + 2 * MR_LANES <= count; i += 2 * MR_LANES)
    mr_store (out + i, (MrU64s) ((MrU32s) mr_load (ends + i) + start));
  for (; i < count; i++)
    out[i] = ends[i] + start;
}

#define PUT_AS(Vector, Type)                                                                                 \
  for (; i + MR_LANES <= count; i += MR_LANES) {                                                             \
    Vector some = __builtin_convertvector(values_at (values, nulls, i), Vector);                             \
    memcpy ((Type *) out + i, &some, sizeof some);                                                           \
  }                                                                                                          \
  for (; i < count; i++)                                                                                     \
  ((Type *) out)[i] = (Type) value_at (values, nulls, i)

static void
put_wholes (const gint64 *values, const guint8 *nulls, guint32 count, guint width, void *out)
{
  guint32 i = 0;

  if (width == sizeof (guint64)) {
    PUT_AS (MrU64s, guint64);
  } else if (width == sizeof (guint32)) {
    PUT_AS (Ints, guint32);
  } else if (width == sizeof (guint16)) {
    PUT_AS (Shorts, guint16);
  } else {
    PUT_AS (Bytes, guint8);
  }
}

static void
put_floats (const double *values, const guint8 *nulls, guint32 count, float *out)
{
  for (guint32 i = 0; i < count; i++)
    out[i] = nulls && nulls[i] ? 0 : (float) values[i];
}

static void
put_decimals (const gint64 *values, const guint8 *nulls, guint32 count, MrInt128 factor, MrInt128 *out)
{
  guint32 i = 0;

  for (; factor == 1 && i + MR_LANES <= count; i += MR_LANES) {
    MrU64s low = values_at (values, nulls, i), halves[2];

    mr_zip (low, (MrU64s) ((MrI64s) low < 0), halves);
    mr_store (out + i, halves[0]);
    mr_store (out + i + MR_LANES / 2, halves[1]);
  }
  for (; i < count; i++)
    out[i] = value_at (values, nulls, i) * factor;
}

const MrArrowKernels MR_KERNEL (mr_arrow_kernels) = { pack_zeros,  are_within, measure_texts, join_texts,
                                                      put_offsets, put_wholes, put_floats,    put_decimals };
