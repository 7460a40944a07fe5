#include "components/mainframe/record-params.h"

#include "engine/data/decimal.h"
#include "formats/cobol/layout/names.h"

enum { TABLES_SLIDE, TABLES_FULL };

typedef struct {
  const MrNode *node;
  char *name, *when, *value, *parent;
  int position;
} RecordElement;

typedef struct {
  const MrNode *node;
  char *when;
} SkipElement;

typedef struct {
  const MrNode *node;
  char *table, *codes;
} CountsElement;

static const MrParam record_params[] = {
  { .name = "name",
    MR_TEXT (RecordElement, name),
    .required = TRUE,
    .doc = "An 01 level or a REDEFINES branch. With nothing else, it takes the records that meet no other "
           "rule." },
  { .name = "when",
    MR_SOURCE (RecordElement, when),
    .main = TRUE,
    .doc = "It applies when this is true. Items and 88 levels are looked for in its own record first, and "
           "byteAt(n) gives any byte." },
  { .name = "value",
    MR_TEXT (RecordElement, value),
    .main = TRUE,
    .doc = "It applies when type-field has this value." },
  { .name = "position",
    MR_CHOICE (RecordElement, position, mr_position_names),
    .doc = "Where in each file it applies. A file fails without a good first or last record." },
  { .name = "parent",
    MR_TEXT (RecordElement, parent),
    .doc = "Each such record belongs to the last record of this type before it." },
  { .name = NULL },
};

static const MrParam skip_params[] = {
  { .name = "when",
    MR_SOURCE (SkipElement, when),
    .required = TRUE,
    .doc = "A record is dropped when this is true." },
  { .name = NULL },
};

static const MrParam counts_params[] = {
  { .name = "table", MR_TEXT (CountsElement, table), .required = TRUE, .doc = "An item with DEPENDING ON." },
  { .name = "codes",
    MR_TEXT (CountsElement, codes),
    .required = TRUE,
    .doc = "Each value of the item that it depends on, with its number of entries: A=0, B=2." },
  { .name = NULL },
};

const MrParam mr_record_params[] = {
  { .name = "names",
    MR_CHOICE (MrRecordParams, names, mr_names_names),
    .fallback = "cobol",
    .doc = "How columns are named: as the copybook writes them (ACCT-ID), or as acct_id." },
  { .name = "tables",
    MR_CHOICE (MrRecordParams, tables, MR_CHOICES ("slide", "full")),
    .fallback = "slide",
    .doc =
        "Where the items after a DEPENDING ON table are: after its last entry in use, as on z/OS, or after "
        "room for all its entries." },
  { .name = "type-field",
    MR_TEXT (MrRecordParams, type_field),
    .main = TRUE,
    .doc = "The item whose value tells record types apart. Each type may have it at another offset." },
  { .name = "record",
    MR_ELEMENTS (MrRecordParams, records, RecordElement, record_params),
    .main = TRUE,
    .doc = "A rule for when a record type or branch applies. Within one area, the first that is met wins." },
  { .name = "skip",
    MR_ELEMENTS (MrRecordParams, skips, SkipElement, skip_params),
    .doc = "Records to drop without decoding them." },
  { .name = "counts",
    MR_ELEMENTS (MrRecordParams, counts, CountsElement, counts_params),
    .doc = "For a table that depends on a code, and not on a count." },
  { .name = NULL },
};

const MrItem *
mr_find_type (const MrLayout *layout, const char *name, GError **error)
{
  g_autoptr (GPtrArray) namesakes = mr_layout_find_all (layout, name, NULL);
  const MrItem *found = NULL;
  guint count = 0;

  for (guint i = 0; namesakes && i < namesakes->len; i++) {
    const MrItem *item = namesakes->pdata[i];

    if (!item->parent || mr_area_of (item)) {
      found = item;
      count++;
    }
  }
  return count == 1 ? found : mr_layout_find (layout, NULL, name, error);
}

/* Tables */

static gboolean
add_codes (MrWalker *walker, const MrLayout *layout, const CountsElement *counts, GError **error)
{
  const MrItem *table = mr_layout_find (layout, NULL, counts->table, error);
  g_auto (GStrv) pairs = g_strsplit (counts->codes, ",", -1);

  for (char **pair = pairs; table && *pair; pair++) {
    char *mark = strrchr (*pair, '=');
    guint64 entries;

    if (!mark || !g_ascii_string_to_unsigned (g_strstrip (mark + 1), 10, 0, G_MAXUINT32, &entries, NULL))
      return mr_fail (error, MR_ERROR_INVALID, "codes: write CODE=ENTRIES, as in A=0, B=2");
    *mark = '\0';
    if (!mr_walker_add_code (walker, table, g_strstrip (*pair), entries, error))
      return FALSE;
  }
  return table != NULL;
}

static const MrWalker *
bind_walker (MrStep *step, const MrRecordParams *params, const MrLayout *layout, GError **error)
{
  MrWalker *walker = mr_step_own (step, mr_walker_new (layout, params->tables == TABLES_SLIDE),
                                  (GDestroyNotify) mr_walker_free);

  for (guint i = 0; i < params->counts->len; i++) {
    const CountsElement *counts = params->counts->pdata[i];

    if (!add_codes (walker, layout, counts, error)) {
      mr_step_blame (step, counts->node);
      return NULL;
    }
  }
  return walker;
}

/* Rules */

static char *
condition_of_value (const MrRecordParams *params, const MrLayout *layout, const MrItem *type,
                    const char *value, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrItem *field =
      params->type_field ? mr_layout_find (layout, mr_record_of (type), params->type_field, error) : NULL;
  MrDecimal number;

  if (!params->type_field)
    mr_fail (error, MR_ERROR_INVALID, "a type's value needs type-field, which says where to look for it");
  if (!field)
    return NULL;
  if (!mr_type_is_number (field->type)) {
    g_autoptr (GString) text = g_string_new (value);

    g_string_replace (text, "\\", "\\\\", 0);
    g_string_replace (text, "\"", "\\\"", 0);
    return g_strdup_printf ("%s == \"%s\"", params->type_field, g_strchomp (text->str));
  }
  if (!mr_decimal_parse (mr_text_of (value), arena, &number)) {
    mr_fail (error, MR_ERROR_INVALID, "%s is a number, and \"%s\" is none", field->name, value);
    return NULL;
  }

  MrText digits = mr_decimal_format (number, arena);
  return g_strdup_printf ("%s == %.*s%s", params->type_field, (int) digits.size, digits.data,
                          number.scale > 0 ? "" : "L");
}

typedef struct {
  const MrRecordParams *params;
  MrRules *rules;
  const MrLayout *layout;
  GPtrArray *items; /* of each element */
} Binder;

/* What all the elements for one item say together. */
typedef struct {
  guint positions; /* a bit for each */
  gboolean has_condition;
} Summary;

static Summary
summarise (const Binder *binder, const MrItem *item)
{
  Summary summary = { 0 };

  for (guint i = 0; i < binder->items->len; i++) {
    const RecordElement *element = binder->params->records->pdata[i];

    if (binder->items->pdata[i] != item)
      continue;
    summary.has_condition |= element->when || element->value;
    if (element->position != MR_UNSET && !element->when && !element->value)
      summary.positions |= 1 << element->position;
  }
  return summary;
}

/* A condition without a position of its own holds at those that other elements give the item. */
static gboolean
add_condition (const Binder *binder, const MrItem *item, const char *when, int position, GError **error)
{
  guint positions = position == MR_UNSET ? summarise (binder, item).positions : 0;

  for (int at = MR_POSITION_FIRST; at <= MR_POSITION_LAST; at++)
    if ((positions >> at & 1) && !mr_rules_add (binder->rules, item, when, at, error))
      return FALSE;
  return positions || mr_rules_add (binder->rules, item, when, position, error);
}

static gboolean
add_record (const Binder *binder, const RecordElement *element, const MrItem *item, GError **error)
{
  if (element->parent) {
    const MrItem *parent = mr_find_type (binder->layout, element->parent, error);

    if (!parent || !mr_rules_name_type (binder->rules, parent, FALSE, error)
        || !mr_rules_name_type (binder->rules, item, FALSE, error))
      return FALSE;
  }
  if (element->when && element->value)
    return mr_fail (error, MR_ERROR_INVALID, "give `when` or `value`, not both");
  if (element->when)
    return add_condition (binder, item, element->when, element->position, error);
  if (element->value) {
    g_autofree char *when = condition_of_value (binder->params, binder->layout, item, element->value, error);
    return when && add_condition (binder, item, when, element->position, error);
  }
  if (element->position == MR_UNSET ? element->parent != NULL : summarise (binder, item).has_condition)
    return TRUE;
  return mr_rules_add (binder->rules, item, NULL, element->position, error) != NULL;
}

static gboolean
add_records (MrStep *step, const Binder *binder, GError **error)
{
  const GPtrArray *elements = binder->params->records;

  for (guint i = 0; i < elements->len; i++) {
    const RecordElement *element = elements->pdata[i];

    g_ptr_array_add (binder->items, (gpointer) mr_find_type (binder->layout, element->name, error));
    if (!binder->items->pdata[i])
      return mr_step_blame (step, element->node);
  }
  for (guint i = 0; i < elements->len; i++)
    if (!add_record (binder, elements->pdata[i], binder->items->pdata[i], error))
      return mr_step_blame (step, ((const RecordElement *) elements->pdata[i])->node);
  return TRUE;
}

/* An xc2j file tells its records apart by their first bytes. */
static gboolean
add_distinguishing_rule (const Binder *binder, const MrItem *record, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) when = g_string_new (NULL);
  guint32 size = binder->layout->distinguishing_size;
  MrText code;

  if (!mr_code_page_encode (record->code_page, mr_text_of (record->distinguishing_value), arena, &code)
      || code.size > size)
    return mr_fail (error, MR_ERROR_INVALID, "%s: the code \"%s\" of %s does not fit %u bytes of %s",
                    record->where, record->distinguishing_value, record->name, size, record->code_page->name);
  for (guint32 i = 0; i < size; i++)
    g_string_append_printf (when, "%sbyteAt(%u) == %u", i ? " && " : "", mr_rules_prefix (binder->rules) + i,
                            i < code.size ? (guint8) code.data[i] : record->code_page->space);
  return mr_rules_add (binder->rules, record, when->str, MR_UNSET, error) != NULL;
}

static gboolean
add_rules (MrStep *step, const Binder *binder, GError **error)
{
  if (!add_records (step, binder, error))
    return FALSE;
  for (guint i = 0; i < binder->layout->records->len; i++) {
    const MrItem *record = binder->layout->records->pdata[i];

    if (record->distinguishing_value && !mr_rules_can_give (binder->rules, record)
        && !add_distinguishing_rule (binder, record, error))
      return FALSE;
  }
  for (guint i = 0; i < binder->params->skips->len; i++) {
    const SkipElement *skip = binder->params->skips->pdata[i];

    if (!mr_rules_add_skip (binder->rules, skip->when, error))
      return mr_step_blame (step, skip->node);
  }
  return TRUE;
}

MrRules *
mr_record_params_bind (MrStep *step, const MrRecordParams *params, const MrLayout *layout, guint32 prefix,
                       GError **error)
{
  const MrWalker *walker = bind_walker (step, params, layout, error);
  g_autoptr (GPtrArray) items = g_ptr_array_new ();

  if (!walker)
    return NULL;

  MrRules *rules = mr_step_own (step, mr_rules_new (layout, walker, prefix, mr_step_env (step)),
                                (GDestroyNotify) mr_rules_free);
  return add_rules (step, &(Binder){ params, rules, layout, items }, error) ? rules : NULL;
}

static gboolean
is_apart (const MrItem *child, const GPtrArray *apart)
{
  for (guint i = 0; apart && i < apart->len; i++)
    if (mr_is_within (apart->pdata[i], child))
      return TRUE;
  return FALSE;
}

const MrFamilies *
mr_record_params_families (MrStep *step, const MrRecordParams *params, const MrRules *rules, gboolean nest,
                           const GPtrArray *apart, GError **error)
{
  MrFamilies *families = mr_step_own (step, mr_families_new (), (GDestroyNotify) mr_families_free);
  const MrLayout *layout = mr_rules_layout (rules);

  for (guint i = 0; i < params->records->len; i++) {
    const RecordElement *element = params->records->pdata[i];
    const MrItem *child = mr_find_type (layout, element->name, NULL);

    if (element->parent
        && !mr_families_add (families, child, mr_find_type (layout, element->parent, NULL),
                             nest && !is_apart (child, apart), error)) {
      mr_step_blame (step, element->node);
      return NULL;
    }
  }
  mr_families_finish (families, rules);
  return families;
}
