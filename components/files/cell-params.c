#include "components/files/cell-params.h"

const MrParam mr_cell_style_params[] = {
  { .name = "trim",
    MR_CHOICE (MrCellSyntax, trim, MR_CHOICES ("none", "left", "right", "both")),
    .early = TRUE,
    .doc = "Where text loses spaces and tabs. Numbers and dates always do." },
  { .name = "empty",
    MR_CHOICE (MrCellSyntax, empty, MR_CHOICES ("text", "null")),
    .early = TRUE,
    .doc = "What an empty cell is in a string column, by default empty text. In any other it is null." },
  { .name = "parsing",
    MR_CHOICE (MrCellSyntax, parsing, MR_CHOICES ("strict", "java", "java-lenient")),
    .early = TRUE,
    .doc = "Whether values are read strictly, the default, or as Java reads them: any word but true and 1 is "
           "false, and a whole number has no spaces. If lenient, 31 February is in March." },
  { .name = "decimal-separator",
    MR_TEXT (MrCellSyntax, decimal_separator),
    .early = TRUE,
    .doc = "What stands before a number's fraction, by default a period." },
  { .name = "thousands-separator",
    MR_TEXT (MrCellSyntax, thousands_separator),
    .early = TRUE,
    .doc = "What may stand between a number's groups of digits, by default nothing." },
  { .name = "negatives",
    MR_CHOICE (MrCellSyntax, negatives, MR_CHOICES ("plain", "accounting")),
    .early = TRUE,
    .doc = "Whether a negative number is only -5.25, the default, or also 5.25-, (5.25) or has the "
           "typographic minus." },
  { .name = "null",
    MR_TEXT (MrCellSyntax, null_text),
    .early = TRUE,
    .doc = "Text that stands for null, such as NULL or n/a." },
  { .name = NULL },
};

const MrParam mr_cell_column_params[] = {
  { MR_INCLUDE (MrCellColumn, declared, mr_declared_params) },
  { .name = "default",
    MR_TEXT (MrCellColumn, style.fallback),
    .early = TRUE,
    .doc = "The value of a cell that is empty, null or missing, spelled as a cell would be." },
  { MR_INCLUDE (MrCellColumn, style, mr_cell_style_params) },
  { .name = NULL },
};

static MrCellSyntax
override (MrCellSyntax own, const MrCellSyntax *shared)
{
  if (own.trim == MR_UNSET)
    own.trim = shared->trim;
  if (own.empty == MR_UNSET)
    own.empty = shared->empty;
  if (own.parsing == MR_UNSET)
    own.parsing = shared->parsing;
  if (own.negatives == MR_UNSET)
    own.negatives = shared->negatives;
  if (!own.decimal_separator)
    own.decimal_separator = shared->decimal_separator;
  if (!own.thousands_separator)
    own.thousands_separator = shared->thousands_separator;
  if (!own.null_text)
    own.null_text = shared->null_text;
  own.tells_null = shared->tells_null;
  return own;
}

const MrCellReader *
mr_cell_column_bind (MrStep *step, const MrCellColumn *column, const MrCellSyntax *style, const MrField *base,
                     GError **error)
{
  g_autoptr (MrField) field = mr_declared_field (&column->declared, base, error);
  MrCellSyntax own = override (column->style, style);
  MrCellReader *reader =
      field ? mr_cell_reader_new (field, &own, mr_env_settings (mr_step_env (step))->zone, error) : NULL;

  if (!reader) {
    mr_step_blame (step, column->node);
    return NULL;
  }
  return mr_step_own (step, reader, (GDestroyNotify) mr_cell_reader_free);
}

const MrSchema *
mr_cell_columns_bind (MrStep *step, const GPtrArray *columns, const MrCellSyntax *style,
                      const MrCellReader ***readers, GError **error)
{
  MrSchema *schema = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  *readers = mr_step_own (step, g_new (const MrCellReader *, columns->len), g_free);
  for (guint i = 0; i < columns->len; i++) {
    const MrCellColumn *column = columns->pdata[i];

    if (!g_hash_table_add (names, column->declared.name)) {
      mr_step_blame (step, column->node);
      mr_fail (error, MR_ERROR_INVALID, "two columns are named %s", column->declared.name);
      return NULL;
    }
    if (!((*readers)[i] = mr_cell_column_bind (step, column, style, NULL, error)))
      return NULL;
    mr_schema_add (schema, mr_field_ref (mr_cell_reader_field ((*readers)[i])));
  }
  return schema;
}

const MrCellReader **
mr_cell_readers_for (MrStep *step, const MrSchema *schema, const MrCellSyntax *style, GError **error)
{
  const MrCellReader **readers = mr_step_own (step, g_new (const MrCellReader *, schema->count), g_free);

  for (guint i = 0; i < schema->count; i++) {
    MrCellReader *reader = mr_cell_reader_new (schema->fields[i], style, NULL, error);

    if (!reader)
      return NULL;
    readers[i] = mr_step_own (step, reader, (GDestroyNotify) mr_cell_reader_free);
  }
  return readers;
}

MrColumn
mr_column_only_at (const MrColumn *column, MrRows rows, MrArena *arena)
{
  guint32 *places =
      memset (mr_arena_array (arena, guint32, column->length), 0xFF, column->length * sizeof *places);

  MR_EACH_ROW (row, rows)
    places[row] = row;
  return mr_column_take (column, places, column->length, arena);
}

const MrParam mr_headed_column_params[] = {
  { MR_INCLUDE (MrHeadedColumn, cell, mr_cell_column_params) },
  { .name = "heading",
    MR_TEXT (MrHeadedColumn, heading),
    .defaults_to_name = TRUE,
    .doc = "What the file's header calls it, if that is not its name." },
  { .name = NULL },
};

const MrSchema *
mr_headed_columns_schema (MrStep *step, const GPtrArray *columns, const MrSchema *schema)
{
  MrSchema *headed = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);

  for (guint i = 0; i < schema->count; i++) {
    const char *heading = i < columns->len ? ((const MrHeadedColumn *) columns->pdata[i])->heading : NULL;

    mr_schema_add (headed,
                   heading ? mr_field_copy (schema->fields[i], heading) : mr_field_ref (schema->fields[i]));
  }
  return headed;
}
