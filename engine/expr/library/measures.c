/* Checksums, and the distance between two texts. */
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

#include <zlib.h>

/* The polynomials of 1-Wire devices, with the lowest bit first. */
enum { OF_8_BITS = 0x8C, OF_16_BITS = 0xA001 };

static gint64
short_crc (MrText bytes, gint64 polynomial)
{
  gint64 crc = 0;

  for (gsize i = 0; i < bytes.size; i++) {
    crc ^= (guint8) bytes.data[i];
    for (guint bit = 0; bit < CHAR_BIT; bit++)
      crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
  }
  return crc;
}

static gint64
long_crc (gint64 so_far, MrText bytes)
{
  return bytes.size ? (gint64) crc32_z (so_far, (const Bytef *) bytes.data, bytes.size) : so_far;
}

typedef struct {
  MrObject object;
  gint64 crc;
} Crc;

static const MrClass crc_class = { "java.util.zip", "CRC32", .size = sizeof (Crc) };

static gunichar *
characters_of (MrCall *call, MrText text, gsize *count)
{
  gunichar *characters = mr_arena_array (call->arena, gunichar, text.size);

  *count = 0;
  for (const char *at = text.data, *end = at + text.size; at < end;)
    characters[(*count)++] = mr_utf8_next (&at, end);
  return characters;
}

static gint64
edits_between (MrCall *call, MrText one, MrText other)
{
  const MrArenaMark mark = mr_arena_mark (call->arena);
  gsize n, m;
  const gunichar *a = characters_of (call, one, &n), *b = characters_of (call, other, &m);
  gsize *costs = mr_arena_array (call->arena, gsize, m + 1);

  for (gsize k = 0; k <= m; k++)
    costs[k] = k;
  for (gsize i = 0; i < n; i++) {
    gsize diagonal = costs[0]++;

    for (gsize k = 1; k <= m; k++) {
      const gsize replacing = diagonal + (a[i] != b[k - 1]);

      diagonal = costs[k];
      costs[k] = MIN (replacing, MIN (costs[k], costs[k - 1]) + 1);
    }
  }

  const gint64 edits = (gint64) costs[m];
  mr_arena_rewind (call->arena, mark);
  return edits;
}

#define SUM MR_OBJECT (Crc, 0)->crc

MR_FUNCTION (sum_short, ints, short_crc (MR_TEXT (0), call->function->variant))
MR_FUNCTION (sum_long, ints, long_crc (0, MR_TEXT (0)))
MR_VALUE_FUNCTION (create, mr_object_value (mr_object_new (call, &crc_class)))
MR_VOID_FUNCTION (update, SUM = long_crc (SUM, MR_TEXT (1)))
MR_VOID_FUNCTION (reset, SUM = 0)
MR_FUNCTION (get_sum, ints, SUM)
MR_FUNCTION (distance, ints, edits_between (call, MR_TEXT (0), MR_TEXT (1)))

const MrFunction mr_measure_functions[] = {
  { "static long Crc.crc8(byte[] bytes)", .run = sum_short, .variant = OF_8_BITS,
    .help = "CRC-8/MAXIM, CRC-16/ARC, and the CRC-32 of ZIP files." },
  { "static long Crc.crc16(byte[] bytes)", .run = sum_short, .variant = OF_16_BITS },
  { "static long Crc.crc32(byte[] bytes)", .run = sum_long },
  { "class CRC32", .declares = &crc_class, .help = "The CRC-32 of all that it is given." },
  { "new CRC32()", .run = create },
  { "void CRC32.update(byte[] bytes)", .run = update, .flags = MR_FUNCTION_MUTATES },
  { "void CRC32.reset()", .run = reset, .flags = MR_FUNCTION_MUTATES },
  { "long CRC32.getValue()", .run = get_sum },
  { "static int StringUtils.getLevenshteinDistance(String a, String b)", .run = distance,
    .help = "How many characters must be put in, taken out or replaced to make one of the other." },
  { 0 },
};
