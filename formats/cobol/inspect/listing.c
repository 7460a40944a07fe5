#include "formats/cobol/inspect/listing.h"

#include "engine/data/convert.h"
#include "formats/cobol/inspect/fields.h"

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
  return 2 * (int) mr_item_depth (item);
}

/* Layouts */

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
             item->type == MR_TYPE_STRUCT ? "" : mr_type_name (item->type),
             mr_item_clauses (item, table->arena));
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

static gboolean
repeats_one_byte (MrText bytes)
{
  return memcmp (bytes.data, bytes.data + 1, bytes.size - 1) == 0;
}

/* Long bytes go on in further rows, but for the padding at their end. */
static void
list_bytes (Table *table, MrText record, gint64 offset, gint64 size, const char *name, const char *value)
{
  gint64 there = (gint64) record.size;
  MrText rest = { record.data + MIN (offset, there), CLAMP (there - offset, 0, size) };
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
show_value (const MrShownField *field, MrArena *arena)
{
  if (field->state == MR_SHOWN_INVALID && !field->place.on_trial && !field->place.item->filler)
    return "(NOT VALID)";
  if (field->state != MR_SHOWN_VALUE)
    return mr_arena_printf (arena, "(%s)", mr_shown_state_name (field->state));
  if (field->value.type == MR_TYPE_BYTES)
    return "";

  MrText text = mr_value_format (&field->value, &(MrSpelling){ 0 }, arena);
  return field->value.type == MR_TYPE_STRING ? mr_text_show (text, arena) : mr_text_to_string (text, arena);
}

static void
list_item (Table *table, MrText record, const MrShownField *field)
{
  const MrVisited *place = &field->place;
  const char *name = mr_arena_printf (table->arena, "%*s%s", indent_of (place->item), "", field->name);

  if (place->item->table)
    name = mr_arena_printf (table->arena, "%s (%u)", name, place->subscripts[place->n_subscripts - 1]);
  if (place->item->children->len) {
    add_row (table, number (table, place->offset), "", name, "", "");
    return;
  }
  const char *value = show_value (field, table->arena);
  if (field->blamed)
    value = mr_arena_printf (table->arena, "%s  <-- the first that does not fit", value);
  list_bytes (table, record, place->offset, field->size, name, value);
}

static void
list_loose (Table *table, MrText record, const MrShownField *field)
{
  list_bytes (table, record, field->place.offset, MIN (field->size, MOST_LOOSE_BYTES), field->name,
              field->size > MOST_LOOSE_BYTES
                  ? mr_arena_printf (table->arena, "the first of %" G_GINT64_FORMAT, field->size)
                  : "");
}

void
mr_list_record (MrReading *reading, guint32 record, GString *out)
{
  MrShownRecord shown = mr_show_record (reading, record, MR_BRANCHES_CHOSEN);
  MrText bytes = reading->pass->records[record];
  Table table = { .arena = reading->pass->arena };

  add_row (&table, "Offset", "Size", "Item", "Bytes", "Value");
  for (gsize i = 0; i < shown.count; i++)
    (shown.fields[i].place.item ? list_item : list_loose) (&table, bytes, &shown.fields[i]);
  g_string_append_printf (out, "%s, %zu bytes\n",
                          shown.type  ? shown.type->name
                          : shown.bad ? "of no type"
                                      : "skipped",
                          bytes.size);
  print_table (&table, out);
  if (shown.bad)
    g_string_append_printf (out, "This record does not fit: %s\n", mr_state_trouble (reading, record));
}
