#include "formats/cobol/encode/kind.h"

#include "engine/data/convert.h"
#include "formats/cobol/decode/stream.h"
#include "formats/cobol/encode/record.h"
#include "formats/cobol/encode/verify.h"
#include "formats/cobol/layout/names.h"

static gboolean
add_children (MrKind *kind, GError **error)
{
  const MrFamilies *families = kind->options->families;
  g_autoptr (GPtrArray) members = mr_families_members (families);

  for (guint i = 0; i < members->len; i++) {
    if (mr_families_host (families, members->pdata[i]) != kind->type)
      continue;

    MrKind *child = mr_kind_new (kind->options, members->pdata[i], error);
    if (!child)
      return FALSE;
    g_ptr_array_add (kind->children, child);
    if (kind->options->type_column)
      mr_schema_add (child->field->members, mr_field_new (kind->options->type_column, MR_TYPE_STRING))
          ->variant = TRUE;
    mr_stream_add_list (kind->field->members, mr_field_ref (child->field));
  }
  return TRUE;
}

MrKind *
mr_kind_new (const MrEncoderOptions *options, const MrItem *type, GError **error)
{
  g_autofree char *name = mr_column_name (type->name, options->shape.names);
  MrKind *kind = g_new (MrKind, 1);

  *kind = (MrKind){ options, type, mr_plan_new (options->rules, type, &options->shape),
                    .children = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_kind_free),
                    .field = mr_field_new (name, MR_TYPE_STRUCT) };
  for (guint i = 0; i < kind->plan->wanted->count; i++)
    mr_schema_add (kind->field->members, mr_field_ref (kind->plan->wanted->fields[i]));
  if (kind->plan->root->holds_ruled)
    kind->decoder = mr_decoder_new (options->rules, type, &options->shape, TRUE, error);
  if ((kind->decoder || !kind->plan->root->holds_ruled) && add_children (kind, error))
    return kind;
  mr_kind_free (kind);
  return NULL;
}

void
mr_kind_free (MrKind *kind)
{
  mr_field_unref (kind->field);
  g_ptr_array_unref (kind->children);
  g_clear_pointer (&kind->decoder, mr_decoder_free);
  mr_plan_free (kind->plan);
  g_free (kind);
}

gboolean
mr_kind_bind (MrKind *kind, MrField *const *matched, GTimeZone *zone, GError **error)
{
  for (guint i = 0; i < kind->children->len; i++) {
    const MrField *entry = matched[kind->plan->wanted->count + i]->members->fields[0];

    if (!mr_kind_bind (kind->children->pdata[i], entry->members->fields, zone, error))
      return FALSE;
  }
  return mr_plan_bind (kind->plan, matched, zone, error);
}

/* Writing */

/* A row's first fault counts. */
static void
blame (MrBrood *brood, guint32 count, MrFault fault, gboolean misread, MrArena *arena)
{
  if (!brood->faults) {
    brood->faults = mr_arena_array0 (arena, MrFault, count);
    brood->misread = mr_arena_alloc0 (arena, count);
  }
  if (!brood->faults[fault.row].reason) {
    brood->faults[fault.row] = fault;
    brood->misread[fault.row] = misread;
  }
}

/* A child's type is that of its list. A type column in it may only agree. */
static void
check_child_types (MrBrood *brood, const MrColumn *columns, const guint32 *rows, guint32 count,
                   MrArena *arena)
{
  const MrKind *kind = brood->kind;

  for (guint32 i = 0; kind->options->type_column && i < count; i++) {
    MrValue value = mr_column_get (&columns[kind->field->members->count - 1], rows[i]);
    if (value.null)
      continue;

    MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, arena);
    if (!mr_item_is_called (kind->type, mr_arena_printf (arena, "%.*s", (int) text.size, text.data)))
      blame (brood, count,
             (MrFault){ .row = i,
                        .reason = mr_arena_printf (arena, "%s is %s", kind->options->type_column,
                                                   mr_text_show (text, arena)) },
             FALSE, arena);
  }
}

static MrBrood
write_children (MrBrood *parents, guint number, const MrColumn *list, const guint32 *rows, guint32 count,
                MrArena *arena)
{
  const MrKind *kind = parents->kind->children->pdata[number];
  const MrColumn *entries = list->members;
  guint32 *starts = mr_arena_array (arena, guint32, count + 1), *member_rows = NULL, n = 0;

  for (guint32 i = 0; i < count; i++) {
    starts[i] = n;
    for (guint32 at = list->offsets[rows[i]];
         !mr_column_is_null (list, rows[i]) && at < list->offsets[rows[i] + 1]; at++)
      if (!mr_column_is_null (entries, at))
        mr_arena_append (arena, member_rows, n, entries->member_rows ? entries->member_rows[at] : at);
      else
        blame (
            parents, count,
            (MrFault){ .row = i,
                       .reason = mr_arena_printf (arena, "an entry of %s cannot be null", kind->type->name) },
            FALSE, arena);
  }
  starts[count] = n;

  MrBrood brood = mr_kind_write (kind, entries->members, member_rows, n, NULL, MR_POSITION_MIDDLE, arena);
  brood.starts = starts;
  check_child_types (&brood, entries->members, member_rows, n, arena);
  for (guint32 i = 0; brood.faults && i < count; i++)
    for (guint32 at = starts[i]; at < starts[i + 1]; at++) {
      MrFault fault = brood.faults[at];

      if (!fault.reason)
        continue;
      fault.row = i;
      fault.reason =
          mr_arena_printf (arena, "%s number %u: %s", kind->type->name, at - starts[i] + 1, fault.reason);
      blame (parents, count, fault, FALSE, arena);
    }
  return brood;
}

static void
verify (const MrKind *kind, const MrWritten *written, const MrColumn *columns, const guint32 *rows)
{
  MrPass *pass = mr_verify_types (written);

  if (kind->decoder)
    mr_verify_branches (written, pass, kind->decoder, kind->plan, columns, rows);
  if (kind->options->variable)
    mr_verify_shorten (written, pass);
}

MrBrood
mr_kind_write (const MrKind *kind, const MrColumn *columns, const guint32 *rows, guint32 count,
               const MrItem *const *named, MrPosition position, MrArena *arena)
{
  const MrRules *rules = kind->options->rules;
  MrBrood brood = { kind, mr_arena_array (arena, MrText, count), .total = count };
  MrFaults faults = { 0 };

  if (count == 0)
    return brood;
  mr_records_write (kind->plan, columns, rows, count, mr_rules_prefix (rules), arena, brood.records, &faults);

  guint32 n_unwritten = faults.count;
  if (!kind->options->no_rules)
    verify (kind, &(MrWritten){ rules, kind->type, named, position, brood.records, count, arena, &faults },
            columns, rows);
  for (guint32 i = 0; i < faults.count; i++)
    blame (&brood, count, faults.items[i], i >= n_unwritten, arena);

  brood.children = mr_arena_array (arena, MrBrood, kind->children->len);
  for (guint i = 0; i < kind->children->len; i++) {
    brood.children[i] =
        write_children (&brood, i, &columns[kind->plan->wanted->count + i], rows, count, arena);
    brood.total += brood.children[i].total;
  }
  return brood;
}

void
mr_brood_append (const MrBrood *brood, guint32 index, guint32 row, MrEncoded *encoded)
{
  encoded->records[encoded->count] = brood->records[index];
  encoded->types[encoded->count] = brood->kind->type;
  encoded->rows[encoded->count++] = row;
  for (guint i = 0; i < brood->kind->children->len; i++) {
    const MrBrood *child = &brood->children[i];

    for (guint32 at = child->starts[index]; at < child->starts[index + 1]; at++)
      mr_brood_append (child, at, row, encoded);
  }
}
