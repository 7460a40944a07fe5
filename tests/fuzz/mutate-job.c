#include "lib/catalog.h"
#include "tests/fuzz/mutate.h"

/* Values that mean something to some parameter, as a job or Talend would spell them. */
static const char *const odd_values[] = {
  "",
  " ",
  "true",
  "false",
  "null",
  "\"\"",
  "\"",
  "\\",
  "\\t",
  "\\n",
  "\r\n",
  ",",
  ";",
  "||",
  "'",
  "é",
  "*",
  ".",
  "${",
  "${x}",
  "${null}",
  "context.x",
  "50%",
  "1K",
  "1ms",
  "UTF-8",
  "UTF-16",
  "ISO-8859-15",
  "IBM037",
  "IBM930",
  "Shift_JIS",
  "ASCII",
  "Europe/Paris",
  "yyyyMMdd",
  "dd/MM/yy HH:mm:ss.SSS z",
  "#,##0.00",
  "S9(5)V99 COMP-3",
  "A1",
  "$..*",
  "$.a[?(@.b > 1)][-1:]",
  "//*",
  "../@*",
  "*[last()]/text()",
  "id_Date",
  "id_BigDecimal",
  "id_Object",
  NULL,
};

typedef struct {
  MrNode *node, *parent;
  const MrParam *table; /* or NULL */
} Place;

static void
list_places (Place place, GArray *places)
{
  g_array_append_val (places, place);
  for (guint i = 0; i < place.node->children->len; i++) {
    MrNode *child = place.node->children->pdata[i];
    const MrComponent *component = place.parent ? NULL : mr_component_find (child->name);
    const MrParam *element = place.table ? mr_params_find (place.table, child->name, TRUE) : NULL;

    for (const MrComponent *other = mr_other_elements; !place.parent && other->name; other++)
      component = g_str_equal (other->name, child->name) ? other : component;
    list_places ((Place){ child, place.node,
                          component ? component->params
                          : element ? element->table
                                    : NULL },
                 places);
  }
}

static Place
pick_place (const FuzzMutator *self, MrNode *job)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));

  list_places ((Place){ job, NULL, g_str_equal (job->name, "job") ? mr_job_params : NULL }, places);
  return g_array_index (places, Place, fuzz_below (self, places->len));
}

/* Talend's settings have theirs in `value`. */
static MrAttribute *
pick_attribute (const FuzzMutator *self, const MrNode *node)
{
  const MrAttribute *value = fuzz_chance (self, 60) ? mr_node_attribute (node, "value") : NULL;

  return value                   ? (MrAttribute *) value
         : node->attributes->len ? node->attributes->pdata[fuzz_below (self, node->attributes->len)]
                                 : NULL;
}

static char *
make_value (const FuzzMutator *self, MrNode *job, const MrParam *param, const char *old)
{
  const MrAttribute *borrowed = pick_attribute (self, pick_place (self, job).node);
  guint dice = fuzz_below (self, 100);

  if (param && fuzz_chance (self, 90)) {
    if (param->choices)
      return g_strdup (fuzz_pick (self, param->choices));
    if (param->kind == MR_PARAM_BOOLEAN)
      return g_strdup (dice < 50 ? "true" : "false");
    if (param->kind == MR_PARAM_INTEGER && dice < 20)
      return g_strdup_printf ("%" G_GINT64_FORMAT, dice < 10 ? param->least : param->most);
    if (param->kind == MR_PARAM_INTEGER || param->kind == MR_PARAM_SIZE || param->kind == MR_PARAM_DURATION)
      return g_strdup (fuzz_pick (self, fuzz_numbers));
  }
  if (dice < 20 && borrowed)
    return g_strdup (borrowed->value);
  if (dice < 40 || !old)
    return g_strdup (fuzz_pick (self, odd_values));
  if (dice < 50)
    return g_strdup (fuzz_pick (self, dice < 43 ? fuzz_numbers : (const char *const *) self->words));

  g_autoptr (GString) text = g_string_new (old);
  fuzz_mutate_text (self, text);
  return g_utf8_make_valid (text->str, -1);
}

static void
set_value (const FuzzMutator *self, MrNode *job, Place place, const char *name)
{
  const MrParam *param = place.table ? mr_params_find (place.table, name, FALSE) : NULL;
  g_autofree char *value = make_value (self, job, param, mr_node_get (place.node, name));

  mr_node_set (place.node, name, value);
}

static void
add_from_table (const FuzzMutator *self, MrNode *job, Place place)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  gboolean is_element = fuzz_chance (self, 12);

  mr_params_list (place.table, is_element, names);
  if (!names->len)
    return;

  const char *name = names->pdata[fuzz_below (self, names->len)];
  if (!is_element) {
    set_value (self, job, place, name);
    return;
  }

  Place child = { mr_node_add (place.node, name), place.node,
                  mr_params_find (place.table, name, TRUE)->table };
  for (const MrParam *param = child.table; !mr_param_ends_table (param); param++)
    if (param->name && param->kind != MR_PARAM_ELEMENTS && (param->required || fuzz_chance (self, 15)))
      set_value (self, job, child, param->name);
}

static void
add_setting (const FuzzMutator *self, MrNode *job, MrNode *parent)
{
  MrNode *setting = mr_node_add (parent, "elementParameter");

  mr_node_set (setting, "name", fuzz_pick (self, (const char *const *) self->words));
  mr_node_set (setting, "value", "true");
  if (fuzz_chance (self, 50))
    set_value (self, job, (Place){ setting, parent, NULL }, "value");
}

/* Under an element like the one that it was under. */
static void
graft (const FuzzMutator *self, MrNode *job, Place from)
{
  for (guint tries = 0; from.parent && tries < 20; tries++) {
    MrNode *parent = pick_place (self, job).node;

    if (g_str_equal (parent->name, from.parent->name)) {
      g_ptr_array_insert (parent->children, (int) fuzz_below (self, parent->children->len + 1),
                          mr_node_copy (from.node));
      return;
    }
  }
}

void
fuzz_mutate_job (const FuzzMutator *self, MrNode *job, MrNode *other)
{
  Place place = pick_place (self, job);
  MrAttribute *attribute = pick_attribute (self, place.node);
  guint dice = fuzz_below (self, 100);

  if (other || dice < 6)
    graft (self, job, other ? pick_place (self, other) : place);
  else if (dice < 14 && place.parent)
    g_ptr_array_remove (place.parent->children, place.node);
  else if (dice < 24 && attribute)
    g_ptr_array_remove (place.node->attributes, attribute);
  else if (dice < 50 && place.node->text) {
    g_autofree char *old = place.node->text;

    place.node->text = make_value (self, job, NULL, old);
  } else if (dice < 65 && place.table)
    add_from_table (self, job, place);
  else if (dice < 40 && g_str_equal (place.node->name, "elementParameter"))
    add_setting (self, job, place.parent);
  else if (attribute) {
    g_autofree char *name = g_strdup (attribute->name);

    set_value (self, job, place, name);
  }
}
