/* Messages say where they belong in one way throughout: `[NAME: ]ATTRIBUTE: [line 2, ][column 7: ]...`. */
#include "engine/run/finding.h"

static gboolean
has_attribute (const MrNode *element, const MrParam *table, const char *name)
{
  return mr_node_get (element, name) || mr_params_find (table, name, FALSE)
         || mr_params_find (mr_step_params_table, name, FALSE);
}

static char *
find_attribute (const char *message, const MrNode *element, const MrParam *table)
{
  /* The element's own name comes first, and may be that of an attribute too. */
  static const char *const patterns[] = {
    "^[^:]+: ([a-z0-9-]+): ",
    "^([a-z0-9-]+): ",
    "^<[\\w-]+> (?:needs|has no attribute|has no) \"([^\"]+)\"",
    "^<[\\w-]+> needs rows: add (from)",
    "^(?:the|a column's) (id|name) ",
    "^two columns are (name)d ",
    "^column .* has a (scale|pattern),",
  };
  const char *name = mr_node_get (element, "name");

  for (gsize i = name && g_str_has_prefix (message, name) ? 0 : 1; i < G_N_ELEMENTS (patterns); i++) {
    g_autoptr (GRegex) regex = g_regex_new (patterns[i], G_REGEX_RAW, 0, NULL);
    g_autoptr (GMatchInfo) match = NULL;
    g_autofree char *word = g_regex_match (regex, message, 0, &match) ? g_match_info_fetch (match, 1) : NULL;

    if (word && has_attribute (element, table, word))
      return g_steal_pointer (&word);
  }
  return NULL;
}

static gboolean
find_content (const MrParam *param, gsize offset, gboolean early, gpointer name)
{
  if (mr_param_is_content (param))
    *(char **) name = g_strdup (param->name);
  return !mr_param_is_content (param);
}

/* Code that was written in parts has the part's name before the position. */
static void
enter_part (MrFinding *self, const MrParam *table, const char *part)
{
  const MrParam *param = mr_params_find (table, part, TRUE);
  const GPtrArray *children = self->element->children;

  for (guint i = 0; param && i < children->len; i++)
    if (strcmp (((const MrNode *) children->pdata[i])->name, part) == 0) {
      self->element = children->pdata[i];
      g_clear_pointer (&self->attribute, g_free);
      mr_params_visit (param->table, find_content, &self->attribute);
      return;
    }
}

static void
take_position (MrFinding *self, const MrParam *table)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("(?<=^|: )(?:([a-z]+), )?(?:line (\\d+), )?column (\\d+): ", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end;

  if (!g_regex_match (regex, self->message, 0, &match))
    return;

  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  enter_part (self, table, parts[1]);
  if (!self->attribute && self->element->text)
    mr_params_visit (table, find_content, &self->attribute);
  if (!self->attribute)
    return;
  self->code_line = MAX ((guint) g_ascii_strtoull (parts[2], NULL, 10), 1);
  self->column = (guint) g_ascii_strtoull (parts[3], NULL, 10);
  g_match_info_fetch_pos (match, 0, &start, &end);
  memmove (self->message + start, self->message + end, strlen (self->message + end) + 1);
}

MrFinding *
mr_finding_new (const MrRemark *remark, const MrNode *element, const MrParam *table)
{
  MrFinding *self = g_new (MrFinding, 1);
  gboolean is_elsewhere = remark->where && element->file && !g_str_has_prefix (remark->where, element->file);

  *self = (MrFinding){ .step = g_strdup (remark->step), .element = element };
  self->message = mr_remark_text (
      &(MrRemark){ .where = is_elsewhere ? remark->where : NULL, .message = remark->message });
  if (!is_elsewhere) {
    self->attribute = find_attribute (self->message, element, table);
    take_position (self, table);
  }

  const MrAttribute *attribute = self->attribute ? mr_node_attribute (self->element, self->attribute) : NULL;
  self->line = attribute                             ? attribute->line
               : self->column && self->element->text ? self->element->text_line + self->code_line - 1
                                                     : self->element->line;
  return self;
}

void
mr_finding_free (MrFinding *self)
{
  g_free (self->step);
  g_free (self->attribute);
  g_free (self->message);
  g_free (self);
}
