#include "formats/text/scan-kernels.h"

#include "formats/text/simd-block.h"

static guint32
find_lines (MrText text, char line_end, guint32 *ends, guint32 most)
{
  guint32 count = 0;

  for (gsize at = 0; at < text.size && count < most; at += MR_BLOCK)
    count += mr_block_list (mr_block_equal (text.data + at, line_end) & mr_block_within (text.size - at),
                            at + 1, 2, ends + count);
  return MIN (count, most);
}

static gboolean
is_ascii (MrText text)
{
  for (gsize at = 0; at < text.size; at += MR_VECTOR_SIZE)
    if (mr_bits ((MrU8s) mr_load (text.data + at)) & mr_block_within (text.size - at))
      return FALSE;
  return TRUE;
}

static gsize
widen (MrText text, const guint8 (*table)[4], guint32 *ends, guint32 count, char *out)
{
  gsize at = 0, growth = 0;
  guint32 record = 0;

  while (at < text.size) {
    MrU64s bytes = mr_load (text.data + at);
    guint64 high = mr_bits ((MrU8s) bytes) & mr_block_within (text.size - at);

    mr_store (out + at + growth, bytes);
    if (!high) {
      at += MR_VECTOR_SIZE;
      continue;
    }
    at += __builtin_ctzll (high);
    for (; ends[record] <= at; record++)
      ends[record] += growth;

    const guint8 *entry = table[(guint8) text.data[at]];
    memcpy (out + at + growth, entry[3] ? entry : (const guint8 *) "\xFF\0\0", 4);
    growth += MAX (entry[3], 1) - 1;
    at++;
  }
  for (; record < count; record++)
    ends[record] += growth;
  return text.size + growth;
}

static gboolean
narrow (MrText text, const MrNarrowing *narrowing, const gsize *ends, guint32 count, char *out,
        gsize *new_ends)
{
  gsize at = 0, loss = 0;
  guint32 line = 0;

  while (at < text.size) {
    MrU64s bytes = mr_load (text.data + at);
    guint64 high = mr_bits ((MrU8s) bytes) & mr_block_within (text.size - at);

    mr_store (out + at - loss, bytes);
    if (!high) {
      at += MR_VECTOR_SIZE;
      continue;
    }
    at += __builtin_ctzll (high);
    for (; ends[line] <= at; line++)
      new_ends[line] = ends[line] - loss;

    const guint8 *c = (const guint8 *) text.data + at;
    gsize size = (guint8) g_utf8_skip[*c];
    int byte = (*c & 0xFE) == 0xC2 ? narrowing->from_latin1[(*c & 3) << 6 | (c[1] & 0x3F)] : -1;
    if (byte < 0 && (byte = narrowing->other ((MrText){ text.data + at, size }, narrowing->data)) < 0)
      return FALSE;
    out[at - loss] = (char) byte;
    at += size;
    loss += size - 1;
  }
  for (; line < count; line++)
    new_ends[line] = ends[line] - loss;
  return TRUE;
}

const MrScanKernels MR_KERNEL (mr_scan_kernels) = { find_lines, is_ascii, widen, narrow };
