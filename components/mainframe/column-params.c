#include "components/mainframe/column-params.h"

#include "formats/cobol/decode/retype.h"
#include "formats/cobol/layout/names.h"

const MrParam mr_field_params[] = {
  { MR_INCLUDE (MrFieldElement, declared, mr_declared_params) },
  { .name = "as",
    MR_TEXT (MrFieldElement, as),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "The name of a new column for it." },
  { .name = NULL },
};

const MrParam mr_column_params[] = {
  { .name = "surplus",
    MR_CHOICE (MrColumnParams, surplus, MR_CHOICES ("blank", "ignore")),
    .fallback = "blank",
    .doc = "What a record may hold after the end of its layout: only spaces and low-values, or anything." },
  { .name = "keep-fillers",
    MR_BOOLEAN (MrColumnParams, keep_fillers),
    .fallback = "false",
    .doc = "Gives each FILLER too, as text or bytes." },
  { .name = "raw-suffix",
    MR_TEXT (MrColumnParams, raw_suffix),
    .doc = "Follows each value with its bytes, in a column whose name has this at the end." },
  { .name = "type-column",
    MR_TEXT (MrColumnParams, type_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Adds a column of this name with each record's type." },
  { .name = "rows-of",
    MR_TEXT (MrColumnParams, rows_of),
    .doc = "Gives a row for each entry in use of this OCCURS table, with the rest of its record." },
  { .name = "entry-column",
    MR_TEXT (MrColumnParams, entry_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "With rows-of, adds a column of this name with each entry's number, from 1." },
  { .name = "field",
    MR_ELEMENTS (MrColumnParams, fields, MrFieldElement, mr_field_params),
    .doc = "Gives an item another type: a date, in which zeros or blanks are null; a group's text; or any "
           "item's "
           "bytes. With `as`, the usual column stays as well." },
  { .name = NULL },
};

MrField *
mr_field_element_bind (const MrFieldElement *element, const MrItem *item, MrNames names, GError **error)
{
  g_autoptr (MrField) wanted =
      mr_field_new ("", element->declared.type == MR_TYPE_BYTES ? MR_TYPE_BYTES : MR_TYPE_STRING);
  g_autofree char *name = mr_column_name (item->name, names);
  g_autofree MrItem *view = NULL;
  MrDeclared declared = element->declared;

  if (item->varies && item->coding == MR_CODING_GROUP) {
    mr_fail (error, MR_ERROR_INVALID, "%s has no fixed size, so it cannot be one column", item->name);
    return NULL;
  }
  declared.name = element->as ? element->as : name;

  MrField *field = mr_layout_params_retype (mr_item_read_as (item, wanted, &view), &declared, error);
  if (field)
    mr_confine_pattern (field);
  return field;
}

static void
change_clear (gpointer change)
{
  g_clear_pointer (&((MrFieldChange *) change)->field, mr_field_unref);
}

GArray *
mr_field_changes_new (void)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (MrFieldChange));

  g_array_set_clear_func (changes, change_clear);
  return changes;
}

static gboolean
add_changes (GArray *changes, const MrFieldElement *element, const MrLayout *layout, const MrItem *type,
             MrNames names, GError **error)
{
  g_autoptr (GPtrArray) items = mr_layout_find_all (layout, element->declared.name, error);
  guint before = changes->len;

  for (guint i = 0; items && i < items->len; i++) {
    const MrItem *item = items->pdata[i];

    if (type && mr_record_of (item) != mr_record_of (type))
      continue;
    if (!item->parent)
      return mr_fail (error, MR_ERROR_INVALID, "%s is a whole record; name an item in it", item->name);

    MrFieldChange change = { item, mr_field_element_bind (element, item, names, error), element->as != NULL };
    if (!change.field)
      return FALSE;
    g_array_append_val (changes, change);
  }
  return items
         && (changes->len > before
             || mr_fail (error, MR_ERROR_INVALID,
                         "%s is not in %s. To take it from another record, use <carry>",
                         element->declared.name, type ? type->name : "the layout"));
}

gboolean
mr_field_changes_add (MrStep *step, GArray *changes, const GPtrArray *elements, const MrLayout *layout,
                      const MrItem *type, MrNames names, GError **error)
{
  for (guint i = 0; i < elements->len; i++) {
    const MrFieldElement *element = elements->pdata[i];

    if (!add_changes (changes, element, layout, type, names, error))
      return mr_step_blame (step, element->node);
  }
  return TRUE;
}

gboolean
mr_column_params_apply (MrStep *step, const MrColumnParams *params, const MrLayout *layout, MrNames names,
                        GArray *changes, MrStreamOptions *options, GError **error)
{
  options->shape = (MrShapeOptions){ names, params->keep_fillers, params->raw_suffix, changes };
  options->any_surplus = params->surplus == MR_SURPLUS_IGNORE;
  options->extras[MR_EXTRA_TYPE] = params->type_column;
  options->entry_column = params->entry_column;
  if (params->rows_of && !(options->table = mr_layout_find (layout, NULL, params->rows_of, error)))
    return FALSE;
  return mr_field_changes_add (step, changes, params->fields, layout, NULL, names, error);
}

void
mr_note_bytes_fields (const MrLayoutParams *params, const MrField *inherited, const MrSchema *schema)
{
  for (guint i = 0; i < schema->count; i++)
    if (schema->fields[i]->members)
      mr_note_bytes_fields (params, inherited, schema->fields[i]->members);
    else if (schema->fields[i]->type == MR_TYPE_BYTES)
      mr_layout_params_note (params, inherited, schema->fields[i]);
}
