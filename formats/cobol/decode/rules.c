/* Collecting rules, and working out the record types from them. choose.c applies them. */
#include "engine/data/error.h"
#include "formats/cobol/decode/rules-private.h"

const char *const mr_position_names[] = { "first", "middle", "last", NULL };

static void
rule_free (gpointer data)
{
  MrRule *rule = data;

  g_clear_pointer (&rule->when, mr_when_free);
  g_free (rule);
}

static void
area_free (gpointer data)
{
  MrArea *area = data;

  for (guint i = 0; i < G_N_ELEMENTS (area->tried); i++)
    g_ptr_array_unref (area->tried[i]);
  g_ptr_array_unref (area->rules);
  mr_probes_free (area->probes);
  g_free (area);
}

static MrArea *
area_new (MrRules *rules, const MrItem *first)
{
  MrArea *area = g_new0 (MrArea, 1);

  area->first = first;
  area->number = rules->areas->len;
  area->probes = mr_probes_new (rules->layout, rules->walker, rules->prefix, rules->env);
  area->rules = g_ptr_array_new_with_free_func (rule_free);
  for (guint i = 0; i < G_N_ELEMENTS (area->tried); i++)
    area->tried[i] = g_ptr_array_new ();
  g_ptr_array_add (rules->areas, area);
  return area;
}

MrRules *
mr_rules_new (const MrLayout *layout, const MrWalker *walker, guint32 prefix, MrEnv *env)
{
  MrRules *rules = g_new (MrRules, 1);

  *rules = (MrRules){ layout,
                      walker,
                      prefix,
                      env,
                      .notes = g_new0 (MrRuleNotes, layout->n_items),
                      .areas = g_ptr_array_new_with_free_func (area_free),
                      .skip_probes = mr_probes_new (layout, walker, prefix, env),
                      .skips = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_when_free),
                      .named = g_ptr_array_new (),
                      .records = g_ptr_array_new (),
                      .types = g_ptr_array_new () };
  area_new (rules, NULL);
  return rules;
}

void
mr_rules_free (MrRules *rules)
{
  g_free (rules->notes);
  g_ptr_array_unref (rules->areas);
  g_ptr_array_unref (rules->skips);
  mr_probes_free (rules->skip_probes);
  g_ptr_array_unref (rules->named);
  g_ptr_array_unref (rules->records);
  g_ptr_array_unref (rules->types);
  g_free (rules);
}

static gboolean
is_alternative (const MrItem *item)
{
  return !item->parent || mr_area_of (item);
}

/* The nearest 01 level or branch around an item, or NULL around an 01 level. */
static const MrItem *
outer_alternative (const MrItem *item)
{
  do
    item = item->parent;
  while (item && !is_alternative (item));
  return item;
}

static MrArea *
area_around (MrRules *rules, const MrItem *alternative)
{
  const MrItem *first = mr_area_of (alternative);

  if (!mr_rules_area (rules, first))
    rules->notes[first->id].area = area_new (rules, first);
  return mr_rules_area (rules, first);
}

static gboolean
check_alternative (const MrItem *item, GError **error)
{
  return is_alternative (item)
         || mr_fail (error, MR_ERROR_INVALID, "%s (%s) is neither an 01 level nor a branch of REDEFINES",
                     item->name, item->where);
}

static const MrRule *
add_rule (MrRules *rules, const MrItem *item, MrWhen *when, MrPosition position)
{
  MrArea *area = area_around (rules, item);
  MrRule *rule = g_new (MrRule, 1);

  *rule = (MrRule){ item, when, position, rules->n_rules++, area->number };
  g_ptr_array_add (area->rules, rule);
  rules->notes[item->id].given = TRUE;
  return rule;
}

const MrRule *
mr_rules_add (MrRules *rules, const MrItem *item, const char *source, int position, GError **error)
{
  if (!check_alternative (item, error)
      || (position != MR_UNSET && !mr_rules_name_type (rules, item, FALSE, error)))
    return NULL;

  MrPosition place = position == MR_UNSET ? MR_POSITION_MIDDLE : (MrPosition) position;

  const GPtrArray *known = area_around (rules, item)->rules;
  for (guint i = 0; source && i < known->len; i++) {
    const MrRule *rule = known->pdata[i];

    if (rule->item == item && rule->position == place && rule->when
        && g_str_equal (mr_when_source (rule->when), source))
      return rule;
  }

  MrWhen *when = source ? mr_when_new (area_around (rules, item)->probes, item, source, error) : NULL;
  return when || !source ? add_rule (rules, item, when, place) : NULL;
}

gboolean
mr_rules_add_skip (MrRules *rules, const char *source, GError **error)
{
  MrWhen *when = mr_when_new (rules->skip_probes, NULL, source, error);

  if (when)
    g_ptr_array_add (rules->skips, when);
  return when != NULL;
}

gboolean
mr_rules_name_type (MrRules *rules, const MrItem *item, gboolean by_default, GError **error)
{
  if (!check_alternative (item, error))
    return FALSE;
  if (mr_table_of (item->parent))
    return mr_fail (error, MR_ERROR_INVALID, "%s is in the table %s, so it cannot be the type of a record",
                    item->name, mr_table_of (item->parent)->name);
  rules->notes[item->id].by_default |= by_default;
  g_ptr_array_add (rules->named, (gpointer) item);
  return TRUE;
}

const MrItem *
mr_rules_holder (const MrRules *rules, const MrItem *item)
{
  const MrItem *holder = is_alternative (item) ? item : outer_alternative (item);

  while (!mr_rules_area (rules, mr_area_of (holder)) && !rules->notes[holder->id].by_default)
    holder = outer_alternative (holder);
  return holder;
}

gboolean
mr_type_has (const MrItem *type, const MrItem *item)
{
  for (const MrItem *own = type; own; own = outer_alternative (own))
    for (const MrItem *other = item; other; other = other->parent)
      if (other != own && is_alternative (other) && mr_area_of (other) == mr_area_of (own))
        return FALSE;
  return TRUE;
}

const MrItem *
mr_rules_name_holder (MrRules *rules, const MrItem *item, GError **error)
{
  const MrItem *holder = mr_rules_holder (rules, item);

  if (mr_table_of (item)) {
    mr_fail (error, MR_ERROR_INVALID, "%s is in the table %s, so a record has no single value of it",
             item->name, mr_table_of (item)->name);
    return NULL;
  }
  return mr_rules_name_type (rules, holder, FALSE, error) ? holder : NULL;
}

/* Finishing */

/* Where only the ends have rules, or nothing has, the one branch that is left over is the middle. */
static void
imply_middle (MrRules *rules, const MrArea *area)
{
  const GPtrArray *siblings = area->first ? area->first->parent->children : rules->layout->records;
  const MrItem *left = NULL;

  for (guint i = 0; i < area->rules->len; i++)
    if (((const MrRule *) area->rules->pdata[i])->position == MR_POSITION_MIDDLE)
      return;
  for (guint i = 0; i < siblings->len; i++) {
    const MrItem *item = siblings->pdata[i];

    if (mr_area_of (item) != area->first || rules->notes[item->id].given)
      continue;
    if (left)
      return;
    left = item;
  }
  if (left)
    add_rule (rules, left, NULL, MR_POSITION_MIDDLE);
}

static void
imply_rules (MrRules *rules)
{
  for (guint i = 0; i < rules->named->len; i++) {
    const MrItem *item = rules->named->pdata[i];

    if (rules->notes[item->id].by_default && !rules->notes[item->id].given)
      add_rule (rules, item, NULL, MR_POSITION_MIDDLE);
    for (const MrItem *outer = outer_alternative (item); outer; outer = outer_alternative (outer))
      if (area_around (rules, outer)->rules->len == 0)
        add_rule (rules, outer, NULL, MR_POSITION_MIDDLE);
  }
  for (guint i = 0; i < rules->areas->len; i++)
    imply_middle (rules, rules->areas->pdata[i]);
}

static gboolean
order_rules (MrArea *area, GError **error)
{
  const MrRule *defaults[G_N_ELEMENTS (area->tried)] = { NULL };

  for (guint i = 0; i < area->rules->len; i++) {
    MrRule *rule = area->rules->pdata[i];
    MrPosition position = rule->position;

    if (rule->when)
      g_ptr_array_add (area->tried[position], rule);
    else if (!defaults[position])
      defaults[position] = rule;
    else if (defaults[position]->item != rule->item)
      return mr_fail (error, MR_ERROR_INVALID, "nothing tells %s from %s. Give one of them a condition",
                      defaults[position]->item->name, rule->item->name);
  }
  for (guint i = 0; i < G_N_ELEMENTS (defaults); i++)
    if (defaults[i])
      g_ptr_array_add (area->tried[i], (gpointer) defaults[i]);
  return TRUE;
}

static gboolean
fail_no_rule (const MrRules *rules, GError **error)
{
  const GPtrArray *records = rules->layout->records;
  const char *first = ((const MrItem *) records->pdata[0])->name;
  g_autoptr (GString) names = g_string_new (first);

  for (guint i = 1; i < records->len; i++)
    g_string_append_printf (names, ", %s", ((const MrItem *) records->pdata[i])->name);
  return mr_fail (error, MR_ERROR_INVALID,
                  "the copybook has %u record types (%s), and no rule says which a record is. "
                  "Give --when '%s: CONDITION' for each, or --first, --middle and --last",
                  records->len, names->str, first);
}

/* Makes the area of a branch, and each around it, give types. */
static gboolean
mark_types (MrRules *rules, const MrItem *item, GError **error)
{
  for (; item; item = outer_alternative (item)) {
    const MrItem *outer = outer_alternative (item);

    if (!rules->notes[item->id].given)
      return mr_fail (error, MR_ERROR_INVALID,
                      "no rule says which records are %s. Give --when '%s: CONDITION'", item->name,
                      item->name);
    if (!outer)
      break;

    MrArea *area = area_around (rules, item), **inner = &rules->notes[outer->id].inner;
    if (*inner && *inner != area)
      return mr_fail (error, MR_ERROR_INVALID,
                      "%s and %s are different parts of one record, so they cannot both give its type",
                      (*inner)->first->name, item->name);
    *inner = area;
  }
  return TRUE;
}

static void
mark_largest_area (MrRules *rules, const MrItem *record)
{
  MrArea *largest = NULL;

  for (guint i = 1; i < rules->areas->len; i++) {
    MrArea *area = rules->areas->pdata[i];

    if (outer_alternative (area->first) == record && !mr_table_of (area->first->parent)
        && (!largest || area->first->area_size > largest->first->area_size))
      largest = area;
  }
  if (largest)
    rules->notes[record->id].inner = largest;
}

static void
list_types (MrRules *rules, const GPtrArray *siblings, const MrItem *first)
{
  for (guint i = 0; i < siblings->len; i++) {
    const MrItem *item = siblings->pdata[i];
    MrRuleNotes *notes = &rules->notes[item->id];

    if (mr_area_of (item) != first || !notes->given)
      continue;
    notes->type = rules->types->len;
    if (notes->inner)
      list_types (rules, notes->inner->first->parent->children, notes->inner->first);
    else
      g_ptr_array_add (rules->types, (gpointer) item);
    notes->n_types = rules->types->len - notes->type;
  }
}

gboolean
mr_rules_finish (MrRules *rules, GError **error)
{
  const GPtrArray *records = rules->layout->records;

  imply_rules (rules);
  if (mr_rules_area (rules, NULL)->rules->len == 0)
    return fail_no_rule (rules, error);
  for (guint i = 0; i < rules->areas->len; i++)
    if (!order_rules (rules->areas->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < rules->named->len; i++)
    if (!mark_types (rules, rules->named->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < records->len; i++)
    if (mr_rules_can_give (rules, records->pdata[i]))
      g_ptr_array_add (rules->records, records->pdata[i]);

  const MrItem *first = rules->records->pdata[0];
  if (rules->records->len == 1 && !rules->notes[first->id].inner)
    mark_largest_area (rules, first);
  list_types (rules, records, NULL);
  return TRUE;
}

const MrLayout *
mr_rules_layout (const MrRules *rules)
{
  return rules->layout;
}

guint32
mr_rules_prefix (const MrRules *rules)
{
  return rules->prefix;
}

guint
mr_rules_count (const MrRules *rules)
{
  return rules->n_rules;
}

const MrWalker *
mr_rules_walker (const MrRules *rules)
{
  return rules->walker;
}

const GPtrArray *
mr_rules_records (const MrRules *rules)
{
  return rules->records;
}

const GPtrArray *
mr_rules_types (const MrRules *rules)
{
  return rules->types;
}

gboolean
mr_rules_decide (const MrRules *rules, const MrItem *area)
{
  return mr_rules_area (rules, area) != NULL;
}

gboolean
mr_rules_can_give (const MrRules *rules, const MrItem *item)
{
  return rules->notes[item->id].given;
}

const GPtrArray *
mr_rules_at (const MrRules *rules, const MrItem *area, MrPosition position)
{
  return mr_rules_area (rules, area)->tried[position];
}
