#include "formats/cobol/inspect/listing.h"

#include "engine/data/convert.h"
#include "formats/cobol/decode/visit.h"
#include "formats/cobol/layout/codec.h"

enum { COLUMNS = 5, BYTES_IN_A_LINE = 12, MOST_LOOSE_BYTES = 240, WIDEST_PADDED = 48 };

/* Tables. The first two columns are numbers. */

typedef struct {
  const char *cells[COLUMNS];
} Row;

typedef struct {
  MrArena *arena;
  Row *rows;
  gsize count;
} Table;

#define add_row(table, ...)                                                                                  \
  mr_arena_append ((table)->arena, (table)->rows, (table)->count, (Row){ { __VA_ARGS__ } })

static const char *
number (const Table *table, gint64 value)
{
  return mr_arena_printf (table->arena, "%" G_GINT64_FORMAT, value);
}

static int
width_of (const char *cell)
{
  return (int) mr_text_length (mr_text_of (cell));
}

static void
print_table (const Table *table, GString *out)
{
  int widths[COLUMNS] = { 0 };

  for (gsize row = 0; row < table->count; row++)
    for (guint i = 0; i < COLUMNS; i++)
      widths[i] = CLAMP (width_of (table->rows[row].cells[i]), widths[i], WIDEST_PADDED);
  for (gsize row = 0; row < table->count; row++) {
    for (guint i = 0; i < COLUMNS; i++) {
      const char *cell = table->rows[row].cells[i];
      int spare = MAX (widths[i] - width_of (cell), 0);

      g_string_append_printf (out, "  %*s%s%*s", i < 2 ? spare : 0, "", cell, i < 2 ? 0 : spare, "");
    }
    while (out->str[out->len - 1] == ' ')
      g_string_truncate (out, out->len - 1);
    g_string_append_c (out, '\n');
  }
}

static int
indent_of (const MrItem *item)
{
  return item->parent && item->parent->parent ? 2 + indent_of (item->parent) : 0;
}

/* Layouts */

static const char *
clauses_of (const MrItem *item, MrArena *arena)
{
  g_autoptr (GString) text = g_string_new (item->coding == MR_CODING_GROUP ? "" : item->description);

  if (item->depending_on)
    g_string_append_printf (text, " OCCURS %u TO %u DEPENDING ON %s", item->least_entries, item->most_entries,
                            item->depending_on->name);
  else if (item->table)
    g_string_append_printf (text, " OCCURS %u", item->most_entries);
  if (item->redefines || item->renamed)
    g_string_append_printf (text, " %s %s", item->renamed ? "RENAMES" : "REDEFINES",
                            (item->renamed ? item->renamed : item->redefines)->name);
  return mr_arena_printf (arena, "%s", g_strchug (text->str));
}

static void
list_slack (Table *table, const MrItem *neighbour, guint32 start, guint32 end)
{
  if (start < end)
    add_row (table, number (table, start), number (table, end - start),
             mr_arena_printf (table->arena, "%*s   (slack)", indent_of (neighbour), ""), "", "");
}

static void
list_items (Table *table, const MrItem *group)
{
  guint32 end = group->offset;

  for (guint i = 0; i < group->children->len; i++) {
    const MrItem *item = group->children->pdata[i];
    int indent = indent_of (item);

    list_slack (table, item, end, item->offset);
    add_row (table, number (table, item->offset), number (table, item->size),
             mr_arena_printf (table->arena, "%*s%02u %s", indent, "", item->level, item->name),
             item->type == MR_TYPE_STRUCT ? "" : mr_type_name (item->type), clauses_of (item, table->arena));
    for (guint j = 0; item->conditions && j < item->conditions->len; j++)
      add_row (table, "", "",
               mr_arena_printf (table->arena, "%*s  88 %s", indent, "",
                                ((const MrCondition *) item->conditions->pdata[j])->name),
               "", "");
    list_items (table, item);
    end = MAX (end, item->offset + item->area_size);
    if (i + 1 == group->children->len)
      list_slack (table, item, end, group->offset + group->size);
  }
}

void
mr_list_layout (const MrLayout *layout, GString *out)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (guint i = 0; i < layout->records->len; i++) {
    const MrItem *record = layout->records->pdata[i];
    Table table = { .arena = arena };

    g_string_append_printf (out, "%s%s (%s): %u bytes%s\n", i ? "\n" : "", record->name, record->where,
                            record->size, record->varies ? " with every table full" : "");
    add_row (&table, "Offset", "Size", "Item", "Type", "Picture");
    list_items (&table, record);
    print_table (&table, out);
  }
  for (guint i = 0; i < layout->notes->len; i++)
    g_string_append_printf (out, "Note: %s\n", (const char *) layout->notes->pdata[i]);
  for (guint i = 0; i < layout->lost_conditions->len; i++)
    g_string_append_printf (out, "Note: %s\n", (const char *) layout->lost_conditions->pdata[i]);
}

/* Records */

const char *
mr_state_trouble (const MrReading *reading, guint32 record)
{
  const MrTrouble *trouble = mr_reading_trouble (reading, record);
  MrArena *arena = reading->pass->arena;

  return trouble->kind == MR_TROUBLE_CELL
             ? mr_arena_printf (arena, "%s.", mr_cell_explain (trouble->item, trouble->cell, arena))
             : mr_pass_explain (reading->pass, record, trouble);
}

typedef struct {
  Table table;
  MrText bytes;
  const MrTrouble *trouble;
  gint64 end; /* of what the layout describes */
} Lister;

static gboolean
repeats_one_byte (MrText bytes)
{
  return memcmp (bytes.data, bytes.data + 1, bytes.size - 1) == 0;
}

/* Long bytes go on in further rows, but for the padding at their end. */
static void
list_bytes (Lister *lister, gint64 offset, gint64 size, const char *name, const char *value)
{
  Table *table = &lister->table;
  gint64 there = (gint64) lister->bytes.size;
  MrText rest = { lister->bytes.data + MIN (offset, there), CLAMP (there - offset, 0, size) };
  Row row = { { number (table, offset), number (table, size), name, "", value } };

  do {
    gboolean padding = rest.size > BYTES_IN_A_LINE && repeats_one_byte (rest);
    gsize shown = padding ? rest.size : MIN (rest.size, BYTES_IN_A_LINE);

    row.cells[3] = padding ? mr_arena_printf (table->arena, "%02X x %zu", (guint8) *rest.data, shown)
                           : mr_text_show_bytes ((MrText){ rest.data, shown }, shown, table->arena);
    mr_arena_append (table->arena, table->rows, table->count, row);
    row = (Row){ { "", "", "", "", "" } };
    rest = (MrText){ rest.data + shown, rest.size - shown };
  } while (rest.size);
}

static const char *
show_value (const Lister *lister, const MrVisited *visited)
{
  MrArena *arena = lister->table.arena;
  MrItem item = *visited->item;
  gint64 left = (gint64) lister->bytes.size - visited->offset;
  MrValue value;

  if (left <= 0 || (left < item.size && item.coding != MR_CODING_TEXT))
    return left <= 0 ? "(past the end)" : "(cut short)";
  item.size = MIN (left, item.size);

  MrCellState state =
      mr_cell_decode (&item, (const guint8 *) lister->bytes.data + visited->offset, arena, &value);
  if (state == MR_CELL_BAD)
    return visited->on_trial || item.filler ? "(not valid)" : "(NOT VALID)";
  if (state == MR_CELL_NEVER_SET || value.null)
    return state == MR_CELL_NEVER_SET ? "(never set)" : "(null)";
  if (value.type == MR_TYPE_BYTES)
    return "";

  MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, arena);
  return value.type == MR_TYPE_STRING ? mr_text_show (text, arena)
                                      : mr_arena_printf (arena, "%.*s", (int) text.size, text.data);
}

static void
list_visited (const MrVisited *visited, gpointer data)
{
  Lister *lister = data;
  Table *table = &lister->table;
  const MrItem *item = visited->item;

  if (!item->parent)
    return;

  const char *name = mr_arena_printf (table->arena, "%*s%s", indent_of (item), "", item->name);
  if (item->table)
    name = mr_arena_printf (table->arena, "%s (%u)", name, visited->subscripts[visited->n_subscripts - 1]);
  if (!item->varies || item->children->len == 0)
    lister->end = MAX (lister->end,
                       visited->offset + (mr_area_of (item) && !item->table ? item->area_size : item->size));
  if (item->children->len) {
    add_row (table, number (table, visited->offset), "", name, "", "");
    return;
  }
  const char *value = show_value (lister, visited);
  if (lister->trouble && lister->trouble->item == item && lister->trouble->byte == visited->offset)
    value = mr_arena_printf (table->arena, "%s  <-- the first that does not fit", value);
  list_bytes (lister, visited->offset, item->size, name, value);
}

void
mr_list_record (MrReading *reading, guint32 record, GString *out)
{
  const MrPass *pass = reading->pass;
  Lister lister = {
    { .arena = pass->arena }, pass->records[record], mr_reading_trouble (reading, record), pass->prefix
  };

  add_row (&lister.table, "Offset", "Size", "Item", "Bytes", "Value");
  if (pass->prefix)
    list_bytes (&lister, 0, pass->prefix, "(prefix)", "");

  const MrItem *type = mr_reading_visit (reading, record, list_visited, &lister);
  gint64 loose = (gint64) lister.bytes.size - lister.end;
  if (loose > 0)
    list_bytes (&lister, lister.end, MIN (loose, MOST_LOOSE_BYTES), "(not in the layout)",
                loose > MOST_LOOSE_BYTES
                    ? mr_arena_printf (pass->arena, "the first of %" G_GINT64_FORMAT, loose)
                    : "");
  g_string_append_printf (out, "%s, %zu bytes\n",
                          type             ? type->name
                          : lister.trouble ? "of no type"
                                           : "skipped",
                          lister.bytes.size);
  print_table (&lister.table, out);
  if (lister.trouble)
    g_string_append_printf (out, "This record does not fit: %s\n", mr_state_trouble (reading, record));
}
