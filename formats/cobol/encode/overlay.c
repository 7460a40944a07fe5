/* Claims are placed from left to right, each in the first way that leaves those before it as they read. One
 * that has no such way sends the search back to the next way of the claim before. Nearly always, the bytes
 * are right as they are. */
#include "formats/cobol/encode/overlay.h"

#include "engine/data/convert.h"
#include "formats/cobol/layout/codec.h"

#include <math.h>

enum { TRIES_PER_CLAIM = 200, SPARE_TRIES = 2000 };

struct MrClaim {
  const MrItem *item;
  MrValue value;
  guint8 *cell;
  guint8 *plain;       /* the value as the codec writes it */
  guint8 *before;      /* the cell before it was placed */
  const guint8 *reach; /* the furthest end of this claim and those before it */
  guint32 way;         /* the next to try; 0 leaves the bytes as they are */
};

void
mr_claims_add (MrClaims *claims, const MrItem *item, const MrValue *value, guint8 *cell, MrArena *arena)
{
  guint8 *room = (guint8 *) mr_arena_bytes (arena, 2 * (gsize) item->size);

  /* A value that does not fit at all has been a fault already. */
  if (!mr_cell_encode (item, value, room, arena))
    mr_arena_append (arena, claims->items, claims->count,
                     ((MrClaim){ item, *value, cell, room, room + item->size, NULL, 0 }));
}

static gboolean
is_nan (const MrValue *value)
{
  return mr_type_storage (value->type) == MR_STORAGE_REAL && isnan (value->real);
}

/* Values are compared by how they are written, which holds whatever types they came in. */
static gboolean
reads_back (const MrClaim *claim, MrArena *arena)
{
  const MrItem *item = claim->item;

  if (claim->value.null || memcmp (claim->cell, claim->plain, item->size) == 0)
    return TRUE;

  MrArenaMark mark = mr_arena_mark (arena);
  guint8 *again = mr_arena_alloc (arena, item->size);
  MrValue value;
  gboolean same = mr_cell_decode (item, claim->cell, arena, &value) == MR_CELL_GOOD && !value.null
                  && !mr_cell_encode (item, &value, again, arena);

  if (same && item->coding == MR_CODING_TEXT)
    same = mr_text_equal (mr_cell_trim (item, again), mr_cell_trim (item, claim->plain));
  else if (same && !(is_nan (&value) && is_nan (&claim->value)))
    same = memcmp (again, claim->plain, item->size) == 0;
  mr_arena_rewind (arena, mark);
  return same;
}

static void
pad (const MrCodePage *page, guint8 *from, const guint8 *end, gboolean low_values)
{
  static const guint8 zeros[sizeof page->pad];

  for (; from + page->unit <= end; from += page->unit)
    if (low_values || memcmp (from, zeros, page->unit) != 0)
      memcpy (from, low_values ? zeros : page->pad, page->unit);
}

/* Two ways for each place where the text may start: among spaces, sparing any low-values, or among those. */
static gboolean
place_text (const MrClaim *claim, guint32 way)
{
  const MrItem *item = claim->item;
  MrText text = mr_cell_trim (item, claim->plain);
  gsize start = item->trim == MR_TRIM_BOTH ? (gsize) (way / 2) * item->code_page->unit
                                           : (gsize) ((const guint8 *) text.data - claim->plain);

  if (item->trim == MR_TRIM_BOTH && text.size ? start + text.size > item->size : way > 1)
    return FALSE;
  pad (item->code_page, claim->cell, claim->cell + start, way % 2);
  pad (item->code_page, mempcpy (claim->cell + start, text.data, text.size), claim->cell + item->size,
       way % 2);
  return TRUE;
}

/* Whole, or only the bytes that no earlier claim has: those may hold another spelling of its sign. */
static gboolean
place_number (const MrClaim *claim, const guint8 *claimed_to, guint32 way)
{
  gsize spared = way == 1 && claimed_to > claim->cell ? (gsize) (claimed_to - claim->cell) : 0;

  if (way > 1 || (way == 1 && (spared == 0 || spared >= claim->item->size)))
    return FALSE;
  memcpy (claim->cell + spared, claim->plain + spared, claim->item->size - spared);
  return TRUE;
}

/* Whether the claims before `index` that reach past `start` read back. */
static gboolean
others_stand (const MrClaims *claims, guint32 index, const guint8 *start, MrArena *arena)
{
  for (guint32 i = index; i-- > 0 && claims->items[i].reach > start;)
    if (claims->items[i].cell + claims->items[i].item->size > start && !reads_back (&claims->items[i], arena))
      return FALSE;
  return TRUE;
}

/* Goes on to the next way that works. FALSE, with the cell as it was, if none is left. */
static gboolean
advance (const MrClaims *claims, guint32 index, gint64 *tries, MrArena *arena)
{
  MrClaim *claim = &claims->items[index];
  guint32 size = claim->item->size;

  if (claim->way == 0) {
    memcpy (claim->before, claim->cell, size);
    claim->way++;
    if (reads_back (claim, arena))
      return TRUE;
  }
  for (;;) {
    guint32 way = claim->way++ - 1;

    memcpy (claim->cell, claim->before, size);
    if (--*tries < 0
        || !(claim->item->coding == MR_CODING_TEXT
                 ? place_text (claim, way)
                 : place_number (claim, index ? claim[-1].reach : claim->cell, way)))
      return FALSE;
    if (memcmp (claim->cell, claim->before, size) != 0 && reads_back (claim, arena)
        && others_stand (claims, index, claim->cell, arena))
      return TRUE;
  }
}

/* A null gives way to any value, but not to the spaces of another null, which may spell a number in its item.
 */
static void
restore_null (const MrClaims *claims, const MrClaim *claim, MrArena *arena)
{
  guint32 size = claim->item->size;
  MrValue value;

  if (!mr_type_is_number (claim->item->type)
      || mr_cell_decode (claim->item, claim->cell, arena, &value) != MR_CELL_GOOD)
    return;
  memcpy (claim->before, claim->cell, size);
  memcpy (claim->cell, claim->plain, size);

  guint32 after = claim - claims->items;
  while (after < claims->count && claims->items[after].cell < claim->cell + size)
    after++;
  if (!others_stand (claims, after, claim->cell, arena))
    memcpy (claim->cell, claim->before, size);
}

static int
compare_claims (gconstpointer a, gconstpointer b, gpointer unused)
{
  const guint8 *x = ((const MrClaim *) a)->cell, *y = ((const MrClaim *) b)->cell;

  return (x > y) - (x < y);
}

static MrFault
explain (const MrClaim *claim, MrArena *arena)
{
  const MrItem *item = claim->item;
  const char *value = mr_text_show (mr_value_format (&claim->value, &(MrSpelling){ 0 }, arena), arena);

  return (MrFault){ .column = item->name,
                    .reason = mr_arena_printf (
                        arena,
                        "%s (%s) cannot be %s: the items that share its bytes by REDEFINES say otherwise. "
                        "Give one branch only, or values that agree",
                        item->name, item->description, value) };
}

MrFault
mr_claims_settle (MrClaims *claims, MrArena *arena)
{
  gint64 tries = SPARE_TRIES + (gint64) TRIES_PER_CLAIM * claims->count;
  guint32 index = 0, furthest = 0;

  g_qsort_with_data (claims->items, (int) claims->count, sizeof (MrClaim), compare_claims, NULL);
  for (guint32 i = 0; i < claims->count; i++) {
    MrClaim *claim = &claims->items[i];

    claim->reach = claim->cell + claim->item->size;
    if (i && claim[-1].reach > claim->reach)
      claim->reach = claim[-1].reach;
  }
  while (index < claims->count) {
    furthest = MAX (furthest, index);
    if (advance (claims, index, &tries, arena))
      index++;
    else if (index == 0)
      return explain (&claims->items[furthest], arena);
    else
      claims->items[index--].way = 0;
  }
  for (guint32 i = 0; i < claims->count; i++)
    if (claims->items[i].value.null)
      restore_null (claims, &claims->items[i], arena);
  return (MrFault){ 0 };
}
