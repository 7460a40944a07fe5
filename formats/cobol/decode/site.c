#include "formats/cobol/decode/site.h"

#include "formats/cobol/layout/codec.h"
#include "formats/cobol/layout/looks.h"

static MrSite *
site_copy (const MrSite *site)
{
  MrSite *copy = mr_arena_array (site->pass->arena, MrSite, 1);

  *copy = *site;
  copy->outer = site;
  copy->outer_rows = NULL;
  copy->table = NULL;
  copy->verdicts = NULL;
  return copy;
}

static MrBase *
bases_new (const MrPass *pass, guint32 count)
{
  return mr_arena_array (pass->arena, MrBase, (gsize) count + MR_BASES_STEP);
}

static MrSite *
settle_with_room (MrSite *site, MrBase *bases, gint64 room)
{
  for (guint32 i = 0; site->count && i < MR_BASES_STEP; i++)
    bases[site->count + i] = bases[site->count - 1];
  site->bases = bases;
  site->room = room;
  return site;
}

static MrSite *
settle (MrSite *site, MrBase *bases)
{
  const MrText *records = site->pass->records;
  gint64 room = G_MAXINT64;

  for (guint32 row = 0; row < site->count; row++) {
    const MrText *record = &records[site->records[row]];
    room = MIN (room, record->data + record->size - (const char *) bases[row]);
  }
  return settle_with_room (site, bases, room);
}

MrText
mr_pass_body (const MrPass *pass, guint32 record)
{
  MrText whole = pass->records[record];
  gsize prefix = MIN (pass->prefix, whole.size);

  return (MrText){ whole.data + prefix, whole.size - prefix };
}

static MrBase
record_base (const MrPass *pass, guint32 record)
{
  return (MrBase) pass->records[record].data + pass->prefix;
}

static const guint32 *
walk_records (MrPass *pass, const MrItem *record, const guint32 *records, guint32 count)
{
  guint32 *spans = mr_arena_array (pass->arena, guint32, count);

  if (!pass->trail.memo)
    pass->trail.memo = mr_arena_array0 (pass->arena, MrCountMemo, 1);
  for (guint32 row = 0; row < count; row++)
    spans[row] = mr_walk (pass->walker, record, mr_pass_body (pass, records[row]), &pass->trail, pass->arena);
  return spans;
}

MrSite *
mr_site_new (MrPass *pass, const MrItem *record, MrRows records)
{
  MrSite *site = mr_arena_array (pass->arena, MrSite, 1);
  MrBase *bases = bases_new (pass, records.count);
  const guint32 *index = mr_rows_index (records, pass->arena);
  const MrText *all = pass->records;
  gsize prefix = pass->prefix, shortest = G_MAXINT64, longest = 0;

  for (gsize row = 0; row < records.count; row++) {
    MrText bytes = all[index[row]];

    bases[row] = (MrBase) bytes.data + prefix;
    shortest = MIN (shortest, bytes.size);
    longest = MAX (longest, bytes.size);
  }
  *site = (MrSite){ .pass = pass, .count = records.count, .records = index, .longest = longest };
  if (record && record->varies)
    site->spans = walk_records (pass, record, index, records.count);
  return settle_with_room (site, bases, (gint64) (shortest - prefix));
}

/* A site for rows that each come from one of `site`; the caller gives it bases and spans. */
static MrSite *
site_derive (const MrSite *site, const guint32 *rows, const guint32 *records, guint32 count)
{
  MrSite *derived = site_copy (site);

  derived->count = count;
  derived->outer_rows = rows;
  derived->records = records;
  derived->spans = NULL;
  return derived;
}

MrSite *
mr_site_pick (const MrSite *site, MrRows rows)
{
  if (rows.count == site->count)
    return site_copy (site);

  const guint32 *index = mr_rows_index (rows, site->pass->arena);
  MrSite *picked = site_derive (
      site, index, mr_rows_compose (site->records, index, rows.count, site->pass->arena), rows.count);
  MrBase *bases = bases_new (site->pass, rows.count);
  for (guint32 i = 0; i < rows.count; i++)
    bases[i] = site->bases[index[i]];
  if (site->spans)
    picked->spans = mr_rows_compose (site->spans, index, rows.count, site->pass->arena);
  return settle (picked, bases);
}

MrSite *
mr_site_try (const MrSite *site)
{
  MrSite *trial = site_copy (site);

  trial->verdicts = mr_arena_array (site->pass->arena, MrVerdicts, 1);
  *trial->verdicts = (MrVerdicts){ .count = site->count };
  trial->trying = TRUE;
  return trial;
}

MrSite *
mr_site_enter (const MrSite *site)
{
  MrSite *inside = site_copy (site);
  guint32 *spans = mr_arena_array (site->pass->arena, guint32, site->count);

  for (guint32 row = 0; row < site->count; row++)
    spans[row] = site->spans[row] + 1;
  inside->spans = spans;
  return inside;
}

MrSite *
mr_site_pass (const MrSite *site, const MrItem *item)
{
  MrSite *after = site_copy (site);
  MrBase *bases = bases_new (site->pass, site->count);
  guint32 *spans = mr_arena_array (site->pass->arena, guint32, site->count);

  for (guint32 row = 0; row < site->count; row++) {
    const MrItemSpan *span = &site->pass->trail.spans[site->spans[row]];

    bases[row] = site->bases[row] + mr_span_shift (span, item);
    spans[row] = span->next;
  }
  after->spans = spans;
  return settle (after, bases);
}

static void
blame_count (const MrSite *site, guint32 row, const MrItem *table, const MrItemSpan *span)
{
  const MrPass *pass = site->pass;
  const MrItem *counter = table->depending_on;
  MrText record = pass->records[site->records[row]];
  guint32 byte = pass->prefix + span->counter;
  const char *reason;

  if (span->state == MR_COUNT_CUT) {
    /* In a line of text it is blank, and so never set. */
    if (pass->ending != MR_ENDS_PADDED || byte < record.size || table->least_entries)
      mr_site_blame (site, row, (MrTrouble){ .kind = MR_TROUBLE_CUT, .byte = byte, .item = counter });
    return;
  }
  if (span->state == MR_COUNT_BAD)
    reason = mr_explain_count (table, (const guint8 *) record.data + byte, pass->arena);
  else
    reason = mr_arena_printf (pass->arena, "%s gives %s %u entries, but the record has room for %u",
                              counter->name, table->name, span->entries,
                              (guint) (MAX (mr_site_left (site, row, table->offset), 0) / table->size));
  mr_site_blame (site, row, mr_trouble_said (counter, byte, reason));
}

/* The entries that a row has of a table that varies; none if its count is bad. */
static guint32
counted_entries (const MrSite *site, guint32 row, const MrItem *table, gboolean entries_vary)
{
  const MrItemSpan *span = &site->pass->trail.spans[site->spans[row]];
  gint64 left = mr_site_left (site, row, table->offset),
         before_last = ((gint64) span->entries - 1) * table->size;

  /* A record must reach the last entry, or else entries of text alone would pass for blank ones. */
  if (G_LIKELY (
          span->state == MR_COUNT_GOOD
          && (left > before_last || !span->entries || entries_vary || site->pass->ending == MR_ENDS_PADDED)))
    return span->entries;
  blame_count (site, row, table, span);
  return 0;
}

static const guint32 *
place_varying_entries (const MrSite *site, const MrItem *table, const guint32 *offsets, MrBase *bases)
{
  const MrItemSpan *trail = site->pass->trail.spans;
  guint32 *spans = mr_arena_array (site->pass->arena, guint32, offsets[site->count]);

  for (guint32 row = 0; row < site->count; row++) {
    guint32 span = site->spans[row] + 1;
    MrBase base = site->bases[row];

    for (guint32 entry = offsets[row]; entry < offsets[row + 1]; entry++) {
      bases[entry] = base;
      spans[entry] = span;
      base += (gint64) table->size + trail[span].growth;
      span = trail[span].next;
    }
  }
  return spans;
}

/* The entries of a table that takes `size` bytes for each. */
static void
place_entries (const MrSite *site, gsize size, const guint32 *offsets, guint32 *rows, guint32 *records,
               MrBase *bases)
{
  /* Several at a time, into the padding if need be: most tables are short, and their ends hard to foretell.
   */
  enum { STEP = 12 };

  for (guint32 row = 0; row < site->count; row++) {
    gsize entry = offsets[row], end = offsets[row + 1];
    guint32 record = site->records[row];
    MrBase base = site->bases[row];

    do {
#pragma GCC unroll 12
      for (gsize i = 0; i < STEP; i++) {
        rows[entry + i] = row;
        records[entry + i] = record;
      }
#pragma GCC unroll 12
      for (gsize i = 0; i < STEP; i++, base += size)
        bases[entry + i] = base;
      entry += STEP;
    } while (entry < end);
  }
}

MrSite *
mr_site_entries (const MrSite *site, const MrItem *table, guint32 *offsets)
{
  MrArena *arena = site->pass->arena;
  gboolean entries_vary = mr_walker_entries_vary (site->pass->walker, table);
  gint64 room = G_MAXINT64;
  guint32 total = 0;

  for (guint32 row = 0; row < site->count; row++) {
    guint32 count = table->varies ? counted_entries (site, row, table, entries_vary) : table->most_entries;

    offsets[row] = total;
    total += count;
    room = MIN (room, mr_site_left (site, row, 0) - ((gint64) count - 1) * table->size);
  }
  offsets[site->count] = total;

  guint32 *rows = mr_arena_array (arena, guint32, total), *records = mr_arena_array (arena, guint32, total);
  MrBase *bases = bases_new (site->pass, total);
  MrSite *entries = site_derive (site, rows, records, total);
  place_entries (site, table->size, offsets, rows, records, bases);
  entries->table = table;
  if (!entries_vary)
    return settle_with_room (entries, bases, room);
  entries->spans = place_varying_entries (site, table, offsets, bases);
  return settle (entries, bases);
}

static MrBase
entry_base (const MrSite *site, guint32 row, const MrItem *table)
{
  for (; site->table != table; site = site->outer)
    row = site->outer_rows ? site->outer_rows[row] : row;
  return site->bases[row];
}

static MrBase
walked_base (const MrPass *pass, guint32 record, const MrItem *item)
{
  MrArenaMark mark = mr_arena_mark (pass->arena);
  MrTrail trail = { 0 };
  guint32 span =
      mr_walk (pass->walker, mr_record_of (item), mr_pass_body (pass, record), &trail, pass->arena);
  gint64 shift = (gint64) mr_walker_locate (pass->walker, item, &trail, &span) - item->offset;

  mr_arena_rewind (pass->arena, mark);
  return record_base (pass, record) + shift;
}

MrSite *
mr_site_reach (const MrSite *site, const MrItem *item)
{
  const MrItem *table = mr_table_of (item);
  gboolean moves = mr_walker_moves (site->pass->walker, item);
  MrSite *found = site_copy (site);

  if (!table && !moves && !site->outer)
    return found;

  MrBase *bases = bases_new (site->pass, site->count);
  for (guint32 row = 0; row < site->count; row++)
    bases[row] = table   ? entry_base (site, row, table)
                 : moves ? walked_base (site->pass, site->records[row], item)
                         : record_base (site->pass, site->records[row]);
  return settle (found, bases);
}

static void
add_verdict (MrVerdicts *verdicts, guint32 row, MrTrouble trouble, MrArena *arena)
{
  if (!verdicts->troubles)
    verdicts->troubles = mr_arena_array0 (arena, MrTrouble, verdicts->count);
  if (!verdicts->troubles[row].kind || trouble.byte < verdicts->troubles[row].byte)
    verdicts->troubles[row] = trouble;
}

void
mr_pass_blame (MrPass *pass, guint32 record, MrTrouble trouble)
{
  pass->verdicts.count = pass->count;
  add_verdict (&pass->verdicts, record, trouble, pass->arena);
}

void
mr_site_blame (const MrSite *site, guint32 row, MrTrouble trouble)
{
  for (; !site->verdicts && site->outer; site = site->outer)
    row = site->outer_rows ? site->outer_rows[row] : row;
  if (site->verdicts)
    add_verdict (site->verdicts, row, trouble, site->pass->arena);
  else
    mr_pass_blame (site->pass, site->records[row], trouble);
}

void
mr_site_tally (const MrSite *site, const MrItem *item, MrOddity oddity, guint32 count)
{
  MrPass *pass = site->pass;

  if (!site->silent)
    mr_arena_append (pass->arena, pass->tallies, pass->n_tallies, (MrOddCells){ item->id, oddity, count });
}

static const char *
likely_cause (const MrTrouble *trouble, MrText record)
{
  const MrItem *item = trouble->item;
  guint ascii_digits = 0, ebcdic_digits = 0;

  if (trouble->kind != MR_TROUBLE_CELL)
    return "";
  for (guint32 i = 0; i < item->size; i++) {
    ascii_digits += g_ascii_isdigit (trouble->cell[i]) != 0;
    ebcdic_digits += trouble->cell[i] >= 0xF0 && trouble->cell[i] <= 0xF9;
  }
  if (item->coding == MR_CODING_TEXT)
    return " Is --encoding right?";
  if (item->coding == MR_CODING_ZONED && item->code_page->ebcdic && ascii_digits + 1 >= MAX (item->size, 2))
    return " These are ASCII digits: is --encoding ASCII missing?";
  if (item->coding == MR_CODING_ZONED && !item->code_page->ebcdic && ebcdic_digits + 1 >= MAX (item->size, 2))
    return " These are EBCDIC digits: is --encoding right?";
  if (item->coding == MR_CODING_PACKED
      && mr_looks_of ((const guint8 *) record.data, record.size) == MR_LOOKS_ASCII)
    return " Was the file transferred as text?";
  return " Is this the copybook of the file?";
}

const char *
mr_pass_explain (const MrPass *pass, guint32 record, const MrTrouble *found)
{
  MrTrouble copy = *found, *trouble = &copy;
  const MrItem *item = trouble->item;
  const char *reason = trouble->reason;
  MrText bytes = pass->records[record];
  gsize size = bytes.size;

  /* The blanks that pad a short line are not the number's own, and ignoring them would shift its digits. */
  if (trouble->kind == MR_TROUBLE_CELL && item->coding != MR_CODING_TEXT
      && (gsize) trouble->byte + item->size > size)
    trouble->kind = MR_TROUBLE_CUT;
  if (trouble->kind == MR_TROUBLE_CELL)
    reason = mr_cell_explain (item, trouble->cell, pass->arena);
  else if (trouble->kind == MR_TROUBLE_CUT)
    reason = mr_arena_printf (pass->arena, "the record ends after %zu bytes, %s %s (%s)", size,
                              size > trouble->byte ? "inside" : "before", item->name, item->description);
  if (trouble->area)
    return mr_arena_printf (pass->arena, "neither %s nor what redefines it fits: %s.%s", trouble->area->name,
                            reason, likely_cause (trouble, bytes));
  return mr_arena_printf (pass->arena, "%s%s%s", reason, g_str_has_suffix (reason, "?") ? "" : ".",
                          likely_cause (trouble, bytes));
}
