#include "formats/cobol/encode/overlay.h"

#include "engine/data/convert.h"
#include "formats/cobol/layout/codec.h"

enum { BYTES_SHOWN = 16 };

/* Values are compared by how they are written, which holds whatever types they came in. */
static gboolean
reads_back (const MrItem *item, const guint8 *cell, const guint8 *wanted, MrArena *arena)
{
  if (memcmp (cell, wanted, item->size) == 0)
    return TRUE;

  guint8 *again = mr_arena_alloc (arena, item->size);
  MrValue value;
  return mr_cell_decode (item, cell, arena, &value) == MR_CELL_GOOD && !value.null
         && !mr_cell_encode (item, &value, again, arena) && memcmp (again, wanted, item->size) == 0;
}

static gboolean
is_exact (const MrItem *item)
{
  return item->coding == MR_CODING_TEXT || item->coding == MR_CODING_BYTES
         || item->coding == MR_CODING_BINARY;
}

static void
write_exact (const MrItem *item, guint8 *cell, const guint8 *wanted)
{
  MrText content = { (const char *) wanted, item->size };

  if (item->coding == MR_CODING_TEXT)
    content = mr_cell_trim (item, wanted);
  memcpy (cell + ((const guint8 *) content.data - wanted), content.data, content.size);
}

static const char *
explain (const MrItem *item, const MrValue *value, const guint8 *cell, MrArena *arena)
{
  return mr_arena_printf (
      arena,
      "%s (%s) cannot be %s: the items that share its bytes by REDEFINES make them %s. "
      "Give one branch only, or values that agree",
      item->name, item->description, mr_text_show (mr_value_format (value, &(MrSpelling){ 0 }, arena), arena),
      mr_text_show_bytes ((MrText){ (const char *) cell, item->size }, BYTES_SHOWN, arena));
}

/* FALSE if the check fails. A value that does not fit at all was a fault in the first round. */
static gboolean
overlay_cell (MrOverlayRound round, const MrItem *item, const MrValue *value, guint8 *cell, MrArena *arena)
{
  guint8 *wanted = mr_arena_alloc (arena, item->size);

  if (value->null || mr_cell_encode (item, value, wanted, arena))
    return TRUE;
  if (round == MR_OVERLAY_CHECK)
    return reads_back (item, cell, wanted, arena);
  if (round == MR_OVERLAY_EXACT)
    write_exact (item, cell, wanted);
  else if (!reads_back (item, cell, wanted, arena))
    memcpy (cell, wanted, item->size);
  return TRUE;
}

void
mr_overlay (MrOverlayRound round, const MrPutter *putter, const MrColumn *column, const MrPlaces *places,
            MrArena *arena, MrFaults *faults)
{
  const MrItem *item = putter->item;

  if (round != MR_OVERLAY_CHECK && is_exact (item) != (round == MR_OVERLAY_EXACT))
    return;
  for (guint32 i = 0; i < places->count; i++) {
    MrArenaMark mark = mr_arena_mark (arena);
    MrValue value = mr_putter_value (putter, column, places->rows[i], arena);
    guint8 *cell = places->bases[i] + item->offset;

    if (overlay_cell (round, item, &value, cell, arena))
      mr_arena_rewind (arena, mark);
    else
      mr_faults_add (faults, arena,
                     (MrFault){ .row = places->slots[i],
                                .column = item->name,
                                .reason = explain (item, &value, cell, arena) });
  }
}
