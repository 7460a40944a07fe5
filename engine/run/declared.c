#include "engine/run/declared.h"

#include "engine/data/datetime.h"
#include "engine/data/error.h"

enum { MOST_SCALE = 1000 };

const MrParam mr_declared_params[] = {
  { .name = "name",
    MR_TEXT (MrDeclared, name),
    .holds = MR_HOLDS_NEW_COLUMN,
    .required = TRUE,
    .early = TRUE,
    .doc = "The column's name." },
  { .name = "type",
    MR_CHOICE (MrDeclared, type, mr_type_names),
    .early = TRUE,
    .main = TRUE,
    .doc = "The type of its values." },
  { .name = "length",
    MR_INTEGER (MrDeclared, length, 1, G_MAXINT32),
    .early = TRUE,
    .main = TRUE,
    .doc = "The most characters, bytes or digits. A longer value is a bad row." },
  { .name = "scale",
    MR_INTEGER (MrDeclared, scale, 0, MOST_SCALE),
    .early = TRUE,
    .main = TRUE,
    .when = "type=decimal",
    .doc = "A decimal's digits after the point. A value that needs more is a bad row." },
  { .name = "required",
    MR_BOOLEAN (MrDeclared, required),
    .fallback = "false",
    .early = TRUE,
    .main = TRUE,
    .doc = "Whether a null is a bad row." },
  { .name = "pattern",
    MR_TEXT (MrDeclared, pattern),
    .early = TRUE,
    .main = TRUE,
    .when = "type=date|timestamp",
    .doc = "How a date or timestamp is spelled, such as dd/MM/yyyy. Without one, ISO 8601." },
  { .name = NULL },
};

static gboolean
check_declared (const MrDeclared *declared, MrType type, GError **error)
{
  if (!*declared->name)
    return mr_fail (error, MR_ERROR_INVALID, "a column's name cannot be empty");
  if (declared->scale > 0 && type != MR_TYPE_DECIMAL)
    return mr_fail (error, MR_ERROR_INVALID,
                    "column %s has a scale, but its type is %s; add type=\"decimal\"", declared->name,
                    mr_type_name (type));
  if (!declared->pattern)
    return TRUE;
  if (type != MR_TYPE_DATE && type != MR_TYPE_TIMESTAMP)
    return mr_fail (error, MR_ERROR_INVALID,
                    "column %s has a pattern, but its type is %s; add type=\"date\" or type=\"timestamp\"",
                    declared->name, mr_type_name (type));

  g_autoptr (MrDatePattern) pattern = mr_date_pattern_new (declared->pattern, error);
  return pattern != NULL;
}

MrField *
mr_declared_field (const MrDeclared *declared, const MrField *base, GError **error)
{
  MrType type = declared->type != MR_UNSET ? (MrType) declared->type : base ? base->type : MR_TYPE_STRING;

  if (!check_declared (declared, type, error))
    return NULL;

  MrField *field =
      base && base->type == type ? mr_field_copy (base, declared->name) : mr_field_new (declared->name, type);
  if (declared->scale != MR_UNSET && type == MR_TYPE_DECIMAL && declared->scale != field->scale) {
    field->scale = (gint32) declared->scale;
    field->length = MR_UNSET;
  }
  if (declared->length != MR_UNSET)
    field->length = (gint32) declared->length;
  field->required = declared->required;
  if (declared->pattern) {
    g_free (field->pattern);
    field->pattern = g_strdup (declared->pattern);
  }
  return field;
}
