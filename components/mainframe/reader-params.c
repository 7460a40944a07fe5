#include "components/mainframe/reader-params.h"

typedef struct {
  const MrNode *node;
  char *name, *record, *code, *when, *rows_of;
  int position;
  GPtrArray *fields, *carries;
} OutputElement;

typedef struct {
  const MrNode *node;
  char *field, *count, *sum;
} CheckElement;

static const MrParam output_params[] = {
  { .name = "name", MR_TEXT (OutputElement, name), .required = TRUE, .doc = "The output's name." },
  { .name = "record",
    MR_TEXT (OutputElement, record),
    .doc = "The 01 level or REDEFINES branch whose records it has; by default all. If no rule is for that "
           "type, it "
           "takes the records that meet no other." },
  { .name = "code",
    MR_TEXT (OutputElement, code),
    .doc = "In place of `record`: the type's distinguishFieldValue in an xc2j file. Any will do if there is "
           "one type." },
  { .name = "when",
    MR_SOURCE (OutputElement, when),
    .doc = "A rule for the type, whose records alone it has." },
  { .name = "position",
    MR_CHOICE (OutputElement, position, mr_position_names),
    .doc = "The same, by the place in each file. A file fails without a good first or last record." },
  { .name = "rows-of",
    MR_TEXT (OutputElement, rows_of),
    .doc = "Gives a row for each entry in use of this OCCURS table." },
  { .name = "field",
    MR_ELEMENTS (OutputElement, fields, MrFieldElement, mr_field_params),
    .doc = "Gives an item another type in this output." },
  { .name = "carry",
    MR_ELEMENTS (OutputElement, carries, MrFieldElement, mr_field_params),
    .doc =
        "Adds an item of the last record that has it, such as a header. A record before any such is bad." },
  { .name = NULL },
};

static const MrParam check_params[] = {
  { .name = "field",
    MR_TEXT (CheckElement, field),
    .required = TRUE,
    .doc = "The item of a header or trailer that states the total." },
  { .name = "count",
    MR_TEXT (CheckElement, count),
    .doc = "It is the number of records of these types, with commas between, or * for all records." },
  { .name = "sum", MR_TEXT (CheckElement, sum), .doc = "It is the sum of these items, with commas between." },
  { .name = NULL },
};

const MrParam mr_reader_params[] = {
  { MR_INCLUDE (MrReaderParams, records, mr_record_params) },
  { MR_INCLUDE (MrReaderParams, columns, mr_column_params) },
  { .name = "file-column",
    MR_TEXT (MrReaderParams, file_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Adds a column of this name with each record's file." },
  { .name = "number-column",
    MR_TEXT (MrReaderParams, number_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Adds a column of this name with each record's number in its file, from 1." },
  { .name = "length-column",
    MR_TEXT (MrReaderParams, length_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Adds a column of this name with each record's bytes." },
  { .name = "key-column",
    MR_TEXT (MrReaderParams, key_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Adds a column of this name with a key for each record: its number over all the files." },
  { .name = "parent-key-column",
    MR_TEXT (MrReaderParams, parent_key_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .doc = "Makes children rows of their own, with their parent's key in a column of this name. Children "
           "that have "
           "their own output get RECORD-KEY and PARENT-KEY anyway." },
  { .name = "output-per-record",
    MR_BOOLEAN (MrReaderParams, output_per_record),
    .fallback = "false",
    .doc = "Makes an output for each record type, named after it." },
  { .name = "output",
    MR_ELEMENTS (MrReaderParams, outputs, OutputElement, output_params),
    .doc = "One of several outputs. Without any, `out` has the records of all types." },
  { .name = "carry",
    MR_ELEMENTS (MrReaderParams, carries, MrFieldElement, mr_field_params),
    .doc = "Adds to every row an item of the last record that has it, such as a header, or null before the "
           "first." },
  { .name = "check",
    MR_ELEMENTS (MrReaderParams, checks, CheckElement, check_params),
    .doc = "A count or total that each file states of itself. If it is wrong or missing, the subjob fails." },
  { .name = NULL },
};

/* What an <output> turned out to mean. */
typedef struct {
  const OutputElement *element;
  const MrItem *type, *table;
  const MrRule *rule;
} Output;

typedef struct {
  MrStep *step;
  const MrReaderParams *params;
  const MrLayoutParams *layout_params;
  const MrLayout *layout;
  MrRules *rules;
  MrBoundReader *bound;
  GArray *outputs;
  GPtrArray *totals;
  GPtrArray *carries; /* those of every output */
} Binder;

/* Before the rules are finished: whatever names a type */

static const MrItem *
find_coded (const MrLayout *layout, const char *code, GError **error)
{
  g_autoptr (GPtrArray) codes = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < layout->records->len; i++) {
    const MrItem *record = layout->records->pdata[i];

    if (layout->records->len == 1 || g_strcmp0 (record->distinguishing_value, code) == 0)
      return record;
    if (record->distinguishing_value)
      g_ptr_array_add (codes, record->distinguishing_value);
  }

  g_autofree char *hint = mr_suggest (code, (const char *const *) codes->pdata);
  mr_fail (error, MR_ERROR_INVALID, "no type of record has the code \"%s\".%s", code, hint);
  return NULL;
}

static gboolean
name_output (Binder *binder, const OutputElement *element, GError **error)
{
  const GPtrArray *records = binder->layout->records;
  gboolean has_rule = element->when || element->position != MR_UNSET;
  Output output = { .element = element };

  if (element->record && !(output.type = mr_find_type (binder->layout, element->record, error)))
    return FALSE;
  if (element->code && element->record)
    return mr_fail (error, MR_ERROR_INVALID, "give `record` or `code`, not both");
  if (element->code && !(output.type = find_coded (binder->layout, element->code, error)))
    return FALSE;
  if (element->rows_of
      && !(output.table = mr_layout_find (binder->layout, output.type, element->rows_of, error)))
    return FALSE;
  if (has_rule && !output.type && records->len > 1)
    return mr_fail (error, MR_ERROR_INVALID, "say with `record` which 01 level the rule is for");
  if (has_rule && !output.type)
    output.type = records->pdata[0];
  if (has_rule
      && !(output.rule = mr_rules_add (binder->rules, output.type, element->when, element->position, error)))
    return FALSE;
  g_array_append_val (binder->outputs, output);
  return !output.type || mr_rules_name_type (binder->rules, output.type, TRUE, error);
}

/* The item, and in `*holder` the type of the records that have it. */
static const MrItem *
find_held (const Binder *binder, const char *name, const MrItem **holder, GError **error)
{
  const MrItem *item = mr_layout_find (binder->layout, NULL, name, error);

  *holder = item ? mr_rules_name_holder (binder->rules, item, error) : NULL;
  return *holder ? item : NULL;
}

static gboolean
add_term (const Binder *binder, MrTotal *total, const char *name, gboolean counts, GError **error)
{
  const MrItem *type = NULL, *item = NULL;

  if (counts && g_str_equal (name, "*"))
    return mr_total_add (total, NULL, NULL, error);
  if (counts)
    type = mr_find_type (binder->layout, name, error);
  else
    item = find_held (binder, name, &type, error);
  return type && mr_rules_name_type (binder->rules, type, FALSE, error)
         && mr_total_add (total, type, item, error);
}

static gboolean
add_check (Binder *binder, const CheckElement *element, GError **error)
{
  const char *terms = element->count ? element->count : element->sum;

  if (!terms || !*terms || (element->count && element->sum))
    return mr_fail (error, MR_ERROR_INVALID, "a check has either `count` or `sum`");

  const MrItem *holder, *item = find_held (binder, element->field, &holder, error);
  MrTotal *total = item ? mr_total_new (holder, item, error) : NULL;
  if (!total)
    return FALSE;
  g_ptr_array_add (binder->totals, total);

  g_auto (GStrv) names = g_strsplit (terms, ",", -1);
  for (char **name = names; *name; name++)
    if (!add_term (binder, total, g_strstrip (*name), element->count != NULL, error))
      return FALSE;
  return TRUE;
}

static gboolean
name_carries (const Binder *binder, const GPtrArray *elements, GError **error)
{
  for (guint i = 0; i < elements->len; i++) {
    const MrFieldElement *element = elements->pdata[i];
    const MrItem *holder;

    if (!find_held (binder, element->declared.name, &holder, error))
      return mr_step_blame (binder->step, element->node);
  }
  return TRUE;
}

static gboolean
name_types (Binder *binder, GError **error)
{
  const MrReaderParams *params = binder->params;

  for (guint i = 0; i < params->outputs->len; i++)
    if (!name_output (binder, params->outputs->pdata[i], error))
      return mr_step_blame (binder->step, ((const OutputElement *) params->outputs->pdata[i])->node);
  for (guint i = 0; i < params->checks->len; i++)
    if (!add_check (binder, params->checks->pdata[i], error))
      return mr_step_blame (binder->step, ((const CheckElement *) params->checks->pdata[i])->node);
  for (guint i = 0; i < params->outputs->len; i++)
    if (!name_carries (binder, ((const OutputElement *) params->outputs->pdata[i])->carries, error))
      return FALSE;
  return name_carries (binder, params->carries, error);
}

/* Once they are finished */

static gboolean
add_carries (const Binder *binder, const GPtrArray *elements, gboolean required, GPtrArray *carries,
             GError **error)
{
  for (guint i = 0; i < elements->len; i++) {
    const MrFieldElement *element = elements->pdata[i];
    const MrItem *item = mr_layout_find (binder->layout, NULL, element->declared.name, NULL);
    g_autoptr (MrField) field = mr_field_element_bind (element, item, binder->params->records.names, error);
    const MrCarry *carry =
        field ? mr_reader_add_carry (binder->bound->reader, mr_rules_holder (binder->rules, item), item,
                                     field, required, error)
              : NULL;

    if (!carry)
      return mr_step_blame (binder->step, element->node);
    g_ptr_array_add (carries, (gpointer) carry);
  }
  return TRUE;
}

static void
name_extras (const Binder *binder, MrStreamOptions *options)
{
  const MrReaderParams *params = binder->params;
  gboolean keyed = mr_families_have (binder->bound->families, FALSE),
           snake = params->records.names == MR_NAMES_SNAKE;

  options->extras[MR_EXTRA_FILE] = params->file_column;
  options->extras[MR_EXTRA_NUMBER] = params->number_column;
  options->extras[MR_EXTRA_LENGTH] = params->length_column;
  options->extras[MR_EXTRA_KEY] = params->key_column;
  options->extras[MR_EXTRA_PARENT_KEY] = params->parent_key_column;
  if (keyed && !params->key_column)
    options->extras[MR_EXTRA_KEY] = snake ? "record_key" : "RECORD-KEY";
  if (keyed && !params->parent_key_column
      && (!options->type || mr_families_is_child (binder->bound->families, options->type)))
    options->extras[MR_EXTRA_PARENT_KEY] = snake ? "parent_key" : "PARENT-KEY";
}

/* An item that is carried under its own name is that column in its own record too. */
static void
leave_out_carried (const GPtrArray *carries, MrNames names, GArray *changes)
{
  for (guint i = 0; i < carries->len; i++) {
    MrFieldChange change = { .item = mr_carry_item (carries->pdata[i]) };
    g_autofree char *name = mr_column_name (change.item->name, names);

    if (mr_name_equal (name, mr_carry_field (carries->pdata[i])->name))
      g_array_append_val (changes, change);
  }
}

static gboolean
add_output (const Binder *binder, const char *name, const Output *output, GError **error)
{
  const OutputElement *element = output->element;
  MrNames names = binder->params->records.names;
  g_autoptr (GArray) changes = mr_field_changes_new ();
  g_autoptr (GPtrArray) carries = g_ptr_array_copy (binder->carries, NULL, NULL);
  MrStreamOptions options = { .type = output->type, .rule = output->rule, .carries = carries };

  if (!mr_column_params_apply (binder->step, &binder->params->columns, binder->layout, names, changes,
                               &options, error))
    return FALSE;
  if (element
      && (!mr_field_changes_add (binder->step, changes, element->fields, binder->layout, output->type, names,
                                 error)
          || !add_carries (binder, element->carries, TRUE, carries, error)))
    return FALSE;
  /* The step's own rows-of is for those outputs that have the table. */
  if (output->table || (options.table && output->type && !mr_type_has (output->type, options.table)))
    options.table = output->table;
  leave_out_carried (carries, names, changes);
  name_extras (binder, &options);

  const MrStream *stream = mr_reader_add_stream (binder->bound->reader, &options, error);
  if (stream)
    mr_note_bytes_fields (binder->layout_params, NULL, mr_stream_schema (stream));
  if (!stream || mr_step_add_output (binder->step, name, mr_stream_schema (stream), error) < 0)
    return element && mr_step_blame (binder->step, element->node);
  binder->bound->n_outputs++;
  return TRUE;
}

static gboolean
add_outputs (const Binder *binder, GError **error)
{
  const GPtrArray *types = mr_rules_types (binder->rules);

  for (guint i = 0; binder->params->output_per_record && i < types->len; i++) {
    const MrItem *type = types->pdata[i];

    if (!add_output (binder, type->name, &(Output){ .type = type }, error))
      return FALSE;
  }
  for (guint i = 0; i < binder->outputs->len; i++) {
    const Output *output = &g_array_index (binder->outputs, Output, i);

    if (!add_output (binder, output->element->name, output, error))
      return FALSE;
  }
  return binder->bound->n_outputs || add_output (binder, "out", &(Output){ 0 }, error);
}

static const MrFamilies *
bind_families (const Binder *binder, GError **error)
{
  const MrReaderParams *params = binder->params;
  g_autoptr (GPtrArray) apart = g_ptr_array_new ();

  for (guint i = 0; i < binder->outputs->len; i++) {
    const Output *output = &g_array_index (binder->outputs, Output, i);
    g_ptr_array_add (apart, (gpointer) (output->type ? output->type : output->table));
  }
  return mr_record_params_families (
      binder->step, &params->records, binder->rules,
      !params->output_per_record && !params->parent_key_column && !params->columns.rows_of, apart, error);
}

gboolean
mr_reader_params_bind (MrStep *step, const MrReaderParams *params, const MrLayoutParams *layout_params,
                       guint32 prefix, MrBoundReader *bound, GError **error)
{
  const MrLayout *layout = mr_layout_params_bind (step, layout_params, NULL, NULL, error);
  MrRules *rules = layout ? mr_record_params_bind (step, &params->records, layout, prefix, error) : NULL;
  g_autoptr (GArray) outputs = g_array_new (FALSE, FALSE, sizeof (Output));
  g_autoptr (GPtrArray) totals = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_total_free);
  g_autoptr (GPtrArray) carries = g_ptr_array_new ();
  Binder binder = { step, params, layout_params, layout, rules, bound, outputs, totals, carries };

  if (!rules || !name_types (&binder, error) || !mr_rules_finish (rules, error))
    return FALSE;
  *bound = (MrBoundReader){ .rules = rules, .families = bind_families (&binder, error) };
  if (!bound->families)
    return FALSE;
  bound->reader =
      mr_step_own (step, mr_reader_new (rules, bound->families, params->columns.surplus == MR_SURPLUS_IGNORE),
                   (GDestroyNotify) mr_reader_free);
  while (totals->len)
    mr_reader_add_total (bound->reader, g_ptr_array_steal_index (totals, 0));
  return add_carries (&binder, params->carries, FALSE, carries, error) && add_outputs (&binder, error);
}
