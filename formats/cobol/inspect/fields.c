#include "formats/cobol/inspect/fields.h"

#include "formats/cobol/layout/codec.h"

typedef struct {
  MrShownRecord shown;
  MrText bytes;
  const MrTrouble *trouble;
  gint64 end; /* of what the layout describes */
  gboolean only_counts;
  MrArena *arena;
} Collector;

static MrShownState
decode_field (const Collector *self, const MrVisited *visited, MrValue *value)
{
  const MrItem *item = visited->item;
  gint64 left = (gint64) self->bytes.size - visited->offset;
  MrItem shortened;

  if (left <= 0 || (left < item->size && item->coding != MR_CODING_TEXT))
    return left <= 0 ? MR_SHOWN_PAST_END : MR_SHOWN_CUT_SHORT;
  if (left < item->size) {
    shortened = *item;
    shortened.size = left;
    item = &shortened;
  }

  MrCellState state =
      mr_cell_decode (item, (const guint8 *) self->bytes.data + visited->offset, self->arena, value);
  if (state == MR_CELL_BAD)
    return MR_SHOWN_INVALID;
  return state == MR_CELL_NEVER_SET ? MR_SHOWN_NEVER_SET : value->null ? MR_SHOWN_NULL : MR_SHOWN_VALUE;
}

static void
add_field (Collector *self, MrShownField field)
{
  field.bad |= field.blamed;
  self->shown.bad += field.bad;
  if (!self->only_counts)
    mr_arena_append (self->arena, self->shown.fields, self->shown.count, field);
}

static void
add_item (const MrVisited *visited, gpointer data)
{
  Collector *self = data;
  const MrItem *item = visited->item;
  MrShownField field = { *visited, item->name, .size = item->size };

  if (!item->parent)
    return;
  if (visited->n_subscripts && !self->only_counts)
    field.place.subscripts = memcpy (mr_arena_array (self->arena, guint32, visited->n_subscripts),
                                     visited->subscripts, visited->n_subscripts * sizeof (guint32));
  if (!item->varies || item->children->len == 0)
    self->end =
        MAX (self->end, visited->offset + (mr_area_of (item) && !item->table ? item->area_size : item->size));
  if (item->children->len == 0)
    field.state = decode_field (self, visited, &field.value);
  field.blamed = self->trouble && self->trouble->item == item && self->trouble->byte == visited->offset;
  field.bad = self->trouble && (field.state == MR_SHOWN_INVALID || field.state == MR_SHOWN_CUT_SHORT)
              && !visited->on_trial && !item->filler && !item->renames;
  add_field (self, field);
}

static MrShownRecord
collect (MrReading *reading, guint32 record, MrBranches branches, gboolean only_counts)
{
  const MrPass *pass = reading->pass;
  Collector self = { .bytes = pass->records[record],
                     .trouble = mr_reading_trouble (reading, record),
                     .end = pass->prefix,
                     .only_counts = only_counts,
                     .arena = pass->arena };

  if (pass->prefix)
    add_field (&self, (MrShownField){ .name = "(prefix)", .size = pass->prefix });
  self.shown.type = mr_reading_visit (reading, record, branches, add_item, &self);
  if (self.end < (gint64) self.bytes.size)
    add_field (&self, (MrShownField){ .place.offset = self.end,
                                      .name = "(not in the layout)",
                                      .size = (gint64) self.bytes.size - self.end,
                                      .blamed = self.trouble && !self.trouble->item
                                                && self.trouble->byte >= self.end });
  self.shown.bad = MAX (self.shown.bad, self.trouble != NULL);
  return self.shown;
}

/* A group with a DEPENDING ON table in it ends with the last of its fields. */
static void
shrink_group (MrShownField *group, const MrShownField *end)
{
  const MrItem *item = group->place.item;

  group->size = 0;
  for (const MrShownField *field = group + 1;
       field < end && field->place.item != item && mr_is_within (field->place.item, item); field++)
    group->size = MAX (group->size, field->place.offset + field->size - group->place.offset);
}

MrShownRecord
mr_show_record (MrReading *reading, guint32 record, MrBranches branches)
{
  MrShownRecord shown = collect (reading, record, branches, FALSE);

  for (gsize i = shown.count; i-- > 0;)
    if (shown.fields[i].place.item
        && mr_walker_entries_vary (reading->pass->walker, shown.fields[i].place.item))
      shrink_group (&shown.fields[i], shown.fields + shown.count);
  return shown;
}

guint
mr_count_bad_fields (MrReading *reading, guint32 record)
{
  return mr_reading_trouble (reading, record) ? collect (reading, record, MR_BRANCHES_ALL, TRUE).bad : 0;
}

const char *
mr_state_trouble (const MrReading *reading, guint32 record)
{
  const MrTrouble *trouble = mr_reading_trouble (reading, record);
  MrArena *arena = reading->pass->arena;

  return trouble->kind == MR_TROUBLE_CELL
             ? mr_arena_printf (arena, "%s.", mr_cell_explain (trouble->item, trouble->cell, arena))
             : mr_pass_explain (reading->pass, record, trouble);
}

const char *
mr_state_fault (const MrReading *reading, guint32 record, const MrShownField *field)
{
  const MrPass *pass = reading->pass;
  const MrItem *item = field->place.item;
  MrText bytes = pass->records[record];

  if (field->blamed)
    return mr_state_trouble (reading, record);
  if (field->state != MR_SHOWN_INVALID && !field->bad)
    return NULL;
  if (field->place.offset + field->size > (gint64) bytes.size)
    return mr_pass_explain (pass, record, &(MrTrouble){ MR_TROUBLE_CUT, field->place.offset, .item = item });
  return mr_arena_printf (
      pass->arena, "%s.",
      mr_cell_explain (item, (const guint8 *) bytes.data + field->place.offset, pass->arena));
}

const char *
mr_shown_state_name (MrShownState state)
{
  static const char *const names[] = {
    [MR_SHOWN_NULL] = "null",
    [MR_SHOWN_NEVER_SET] = "never set",
    [MR_SHOWN_PAST_END] = "past the end",
    [MR_SHOWN_CUT_SHORT] = "cut short",
    [MR_SHOWN_INVALID] = "not valid",
  };

  return names[state];
}

const char *
mr_item_clauses (const MrItem *item, MrArena *arena)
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

guint
mr_item_depth (const MrItem *item)
{
  return item->parent && item->parent->parent ? 1 + mr_item_depth (item->parent) : 0;
}
