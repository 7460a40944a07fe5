#include "engine/data/utf8-kernel.h"

#include "engine/data/simd.h"

enum { RUN = 4 * MR_VECTOR_SIZE }; /* bytes that are passed over together if all are ASCII */

/* Judges each byte by the three before it. */
static inline guint64
misfits (const char *at)
{
  MrU8s byte = (MrU8s) mr_load (at), before = (MrU8s) mr_load (at - 1);
  MrI8s must_follow =
      (before >= 0xC0) | ((MrU8s) mr_load (at - 2) >= 0xE0) | ((MrU8s) mr_load (at - 3) >= 0xF0);
  MrI8s overlong =
      ((byte & 0xFE) == 0xC0) | ((before == 0xE0) & (byte < 0xA0)) | ((before == 0xF0) & (byte < 0x90));
  MrI8s beyond = (byte > 0xF4) | ((before == 0xF4) & (byte > 0x8F)) | ((before == 0xED) & (byte > 0x9F));

  return mr_bits ((MrU8s) ((must_follow ^ ((byte & 0xC0) == 0x80)) | overlong | beyond));
}

/* The same for a vector at either end of the text, where what lies outside counts as ASCII. */
static guint64
misfits_at_edge (MrText text, gsize at)
{
  char copy[3 + MR_VECTOR_SIZE] = { 0 };
  gsize before = MIN (at, 3);

  memcpy (copy + 3 - before, text.data + at - before, before + MIN (text.size - at, MR_VECTOR_SIZE));
  return misfits (copy + 3);
}

static gboolean
is_utf8 (MrText text)
{
  guint64 bad = misfits_at_edge (text, 0);
  gsize at = MR_VECTOR_SIZE;

  for (; at + RUN <= text.size && !bad; at += RUN) {
    MrU64s all = mr_load (text.data + at - 1);

#pragma GCC unroll 4
    for (gsize i = 0; i < RUN; i += MR_VECTOR_SIZE)
      all |= mr_load (text.data + at + i);
    if (!mr_bits ((MrU8s) all))
      continue;
#pragma GCC unroll 4
    for (gsize i = 0; i < RUN; i += MR_VECTOR_SIZE)
      bad |= misfits (text.data + at + i);
  }
  for (; at + MR_VECTOR_SIZE <= text.size && !bad; at += MR_VECTOR_SIZE)
    if (mr_bits ((MrU8s) mr_load (text.data + at)) | (text.data[at - 1] & 0x80))
      bad |= misfits (text.data + at);
  return !bad && (at > text.size || !misfits_at_edge (text, at));
}

const MrUtf8Kernel MR_KERNEL (mr_utf8_kernel) = { is_utf8 };
