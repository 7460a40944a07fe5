#include "components/rows/recast.h"

#include "components/rows/constant.h"
#include "components/rows/formula.h"
#include "formats/text/cells.h"

typedef enum { ROUTE_NONE, ROUTE_SAME, ROUTE_CAST, ROUTE_COUNT, ROUTE_TEXT } Route;

static gboolean
is_time (MrType type)
{
  return type == MR_TYPE_DATE || type == MR_TYPE_TIMESTAMP;
}

static gboolean
is_exact (MrType type)
{
  return mr_type_is_whole (type) || type == MR_TYPE_DECIMAL;
}

static gboolean
is_time_and_number (MrType a, MrType b)
{
  return (is_time (a) && is_exact (b)) || (is_exact (a) && is_time (b));
}

static Route
choose_route (MrType from, MrType to, gboolean has_pattern)
{
  if (from == to && from != MR_TYPE_STRING)
    return ROUTE_SAME;
  if (mr_type_storage (from) == MR_STORAGE_NESTED)
    return ROUTE_NONE;
  if (from == MR_TYPE_STRING || to == MR_TYPE_STRING || (is_time_and_number (from, to) && has_pattern))
    return ROUTE_TEXT;
  if (from == MR_TYPE_OBJECT || (mr_type_is_number (from) && mr_type_is_number (to))
      || (is_time (from) && is_time (to)))
    return ROUTE_CAST;
  if (from == MR_TYPE_BOOLEAN && mr_type_is_number (to))
    return ROUTE_COUNT;
  if (mr_type_is_whole (from))
    return to == MR_TYPE_BOOLEAN || to == MR_TYPE_CHAR ? ROUTE_TEXT : ROUTE_NONE;
  return from == MR_TYPE_CHAR && mr_type_is_number (to) ? ROUTE_TEXT : ROUTE_NONE;
}

static gboolean
has_style (const MrCellSyntax *style)
{
  return style->trim != MR_UNSET || style->empty != MR_UNSET || style->decimal_separator
         || style->thousands_separator || style->null_text;
}

/* A pattern is that of the side that is a date. */
static gboolean
bind_spelling (MrStep *step, MrRecast *recast, const MrField *input, MrType type, GError **error)
{
  MrDeclared *declared = &recast->cell.declared;
  const char *text = is_time (input->type) && !is_time (type) && declared->pattern
                         ? g_steal_pointer (&declared->pattern)
                         : input->pattern;

  recast->spelling.zone = mr_env_settings (mr_step_env (step))->zone;
  if (is_exact (input->type) && is_time (type))
    recast->digits = strlen (declared->pattern);
  if (!text)
    return TRUE;

  MrDatePattern *pattern = mr_date_pattern_new (text, error);
  recast->spelling.pattern =
      pattern ? mr_step_own (step, pattern, (GDestroyNotify) mr_date_pattern_free) : NULL;
  return pattern != NULL;
}

/* What the reader makes of a null. */
static const MrValue *
read_fallback (MrStep *step, const MrCellReader *reader)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrField) text = mr_field_new ("", MR_TYPE_STRING);
  MrColumn null = mr_column_new_null (text, 1, arena),
           read = mr_cell_reader_read (reader, &null, mr_rows_all (1), arena, &(MrFaults){ 0 });
  MrValue value = mr_column_get (&read, 0);

  return mr_step_own (step, mr_value_dup (&value), g_free);
}

static gboolean
bind_without_text (MrStep *step, MrRecast *recast, const MrField *input, Route route, GError **error)
{
  const MrDeclared *declared = &recast->cell.declared;

  if (recast->cell.style.fallback)
    recast->fallback = read_fallback (step, recast->reader);
  recast->reader = NULL;
  recast->has_limits = declared->length != MR_UNSET || declared->scale != MR_UNSET || declared->required;
  if (route != ROUTE_SAME)
    recast->formula = mr_formula_new (step, input, route == ROUTE_COUNT ? "value ? 1 : 0" : "value",
                                      recast->field->type, error);
  return route == ROUTE_SAME || recast->formula;
}

gboolean
mr_recast_bind (MrStep *step, MrRecast *recast, const MrField *input, const MrCellSyntax *style,
                GError **error)
{
  const MrDeclared *declared = &recast->cell.declared;
  MrType type = declared->type == MR_UNSET ? input->type : (MrType) declared->type;
  Route route = choose_route (input->type, type, declared->pattern != NULL);
  gboolean reads_text = input->type == MR_TYPE_STRING || (route == ROUTE_TEXT && is_time (type));

  if (route == ROUTE_NONE || type >= MR_TYPE_STRUCT)
    return mr_fail (error, MR_ERROR_INVALID, "%s is of type %s, which cannot be converted to %s%s",
                    input->name, mr_type_name (input->type), mr_type_name (type),
                    is_time_and_number (input->type, type) ? " without a pattern such as yyyyMMdd" : "");
  if (!reads_text && has_style (&recast->cell.style))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s is of type %s, but trim, empty, null and the separators are for reading text",
                    input->name, mr_type_name (input->type));
  if (!bind_spelling (step, recast, input, type, error))
    return FALSE;
  recast->reader =
      mr_cell_column_bind (step, &recast->cell, reads_text ? style : &(MrCellSyntax){ 0 }, input, error);
  if (!recast->reader)
    return FALSE;
  recast->field = mr_cell_reader_field (recast->reader);
  return route == ROUTE_TEXT || bind_without_text (step, recast, input, route, error);
}

static gboolean
find_column (const MrSchema *input, MrRecast *recast, gboolean *taken, GError **error)
{
  const char *name = recast->cell.declared.name;
  int column = mr_schema_find (input, name);

  if (column < 0) {
    g_autofree char *hint = mr_schema_suggest (input, name);
    return mr_fail (error, MR_ERROR_INVALID, "the input has no column \"%s\".%s", name, hint);
  }
  if (taken[column])
    return mr_fail (error, MR_ERROR_INVALID, "the name %s is used twice", name);
  taken[column] = TRUE;
  recast->column = column;
  recast->cell.declared.name = input->fields[column]->name;
  return TRUE;
}

gboolean
mr_recasts_bind (MrStep *step, const GPtrArray *recasts, const MrCellSyntax *style, GError **error)
{
  g_autofree gboolean *taken = g_new0 (gboolean, mr_step_input (step)->count);

  for (guint i = 0; i < recasts->len; i++) {
    MrRecast *recast = recasts->pdata[i];

    if (!find_column (mr_step_input (step), recast, taken, error)
        || !mr_recast_bind (step, recast, mr_step_input (step)->fields[recast->column], style, error))
      return mr_step_blame (step, recast->cell.node);
  }
  return TRUE;
}

gboolean
mr_recast_can_fail (const MrRecast *recast)
{
  return recast->reader ? mr_cell_reader_can_fail (recast->reader) : recast->formula || recast->has_limits;
}

/* The number 1022024 is the first of February as ddMMyyyy, but has lost its zero. */
static inline MrText
with_zeros (MrText number, gsize digits, MrArena *arena)
{
  if (number.size >= digits)
    return number;

  char *padded = memset (mr_arena_bytes (arena, digits), '0', digits);
  memcpy (padded + digits - number.size, number.data, number.size);
  return (MrText){ padded, digits };
}

MrColumn
mr_recast_spell (const MrRecast *recast, const MrColumn *column, MrRows rows, MrArena *arena)
{
  if (column->type == MR_TYPE_STRING)
    return *column;

  MrColumn texts = mr_column_new (MR_TYPE_STRING, column->length, arena);
  const MrText *cells =
      mr_cells_format (column, (MrTile){ rows.index, 0, rows.count }, &recast->spelling, arena).texts;
  MR_EACH_ROW (row, rows) {
    texts.texts[row] = with_zeros (*cells++, recast->digits, arena);
    if (column->type == MR_TYPE_OBJECT && mr_column_get (column, row).null)
      mr_column_set_null (&texts, row, arena);
  }
  if (column->type != MR_TYPE_OBJECT)
    texts.nulls = column->nulls;
  return texts;
}

MrColumn
mr_recast_apply (const MrRecast *recast, const MrColumn *column, const MrFrame *frame, MrRows *rows)
{
  guint32 known = frame->faults->count;
  MrColumn result = *column;

  if (recast->reader) {
    MrColumn texts = mr_recast_spell (recast, column, *rows, frame->arena);

    result = mr_cell_reader_read (recast->reader, &texts, *rows, frame->arena, frame->faults);
    *rows = mr_faults_spare (frame->faults, known, *rows, frame->arena);
  }
  if (recast->formula)
    result = mr_formula_apply (recast->formula, column, recast->field->name, frame, rows);
  if (recast->fallback && result.nulls)
    result = mr_constant_fill (&result, *rows, recast->fallback, frame->arena);
  if (recast->has_limits)
    *rows = mr_column_fit (&result, *rows, recast->field, frame->arena, frame->faults);
  return result;
}
