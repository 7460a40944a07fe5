#include "engine/run/param.h"

#include "engine/data/error.h"

const MrParam mr_shared_schema_param = { .name = "schema",
                                         .kind = MR_PARAM_PATH,
                                         .doc = "A file of <column> elements that jobs share." };

static gboolean
visit_from (const MrParam *table, gsize base, gboolean early, MrParamVisitor visit, gpointer data)
{
  for (const MrParam *param = table; param && !mr_param_ends_table (param); param++) {
    gsize offset = base + param->offset;

    if (param->kind == MR_PARAM_INCLUDE
            ? !visit_from (param->table, offset, early || param->early, visit, data)
            : !visit (param, offset, early || param->early, data))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_params_visit (const MrParam *table, MrParamVisitor visit, gpointer data)
{
  return visit_from (table, 0, FALSE, visit, data);
}

typedef struct {
  gboolean element;
  const char *name;
  const MrParam *found;
  GPtrArray *names;
} Search;

static gboolean
search_on (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  Search *search = data;

  if ((param->kind == MR_PARAM_ELEMENTS) != search->element)
    return TRUE;
  if (search->names)
    g_ptr_array_add (search->names, (char *) param->name);
  else if (g_strcmp0 (param->name, search->name) == 0)
    search->found = param;
  return !search->found;
}

const MrParam *
mr_params_find (const MrParam *table, const char *name, gboolean element)
{
  Search search = { .element = element, .name = name };

  mr_params_visit (table, search_on, &search);
  return search.found;
}

void
mr_params_list (const MrParam *table, gboolean element, GPtrArray *names)
{
  mr_params_visit (table, search_on, &(Search){ .element = element, .names = names });
}

gboolean
mr_choose (const char *const *choices, const char *text, int *choice, GError **error)
{
  for (int i = 0; choices[i]; i++)
    if (g_ascii_strcasecmp (choices[i], text) == 0) {
      *choice = i;
      return TRUE;
    }

  g_autofree char *list = g_strjoinv (", ", (char **) choices);
  return mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not one of: %s", text, list);
}

gboolean
mr_read_limit (const char *name, const char *text, guint64 *most, double *share, GError **error)
{
  *most = G_MAXUINT64;
  *share = 1;
  if (!text || g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT64, most, NULL))
    return TRUE;

  return mr_read_share (text, share)
         || mr_fail (error, MR_ERROR_INVALID,
                     "%s: \"%s\" is neither a number of rows nor a share such as 5%%", name, text);
}

gboolean
mr_read_share (const char *text, double *share)
{
  char *end = NULL;

  *share = g_ascii_strtod (text, &end) / 100;
  return g_ascii_isdigit (*text) && strcmp (end, "%") == 0 && *share <= 1;
}

gboolean
mr_read_duration (const char *text, gint64 *millis, GError **error)
{
  static const struct {
    const char *name;
    double millis;
  } units[] = { { "ms", 1 },     { "s", 1e3 },    { "", 1e3 },     { "m", 60e3 },
                { "min", 60e3 }, { "h", 3600e3 }, { "d", 86400e3 } };
  const double longest = 36500 * 86400e3;
  const char *unit = text + strspn (text, "0123456789.");
  char *end = NULL;
  double number = g_ascii_strtod (text, &end);

  for (gsize i = 0; i < G_N_ELEMENTS (units) && end == unit && end > text; i++)
    if (strcmp (unit + strspn (unit, " "), units[i].name) == 0 && number * units[i].millis <= longest) {
      *millis = (gint64) (number * units[i].millis + 0.5);
      return TRUE;
    }
  return mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not a time such as 250ms, 60s, 5m, 2h or 7d", text);
}

gboolean
mr_read_size (const char *text, guint64 *bytes, GError **error)
{
  static const char units[] = "KMGT";
  char *end = NULL;
  double size = g_ascii_strtod (text, &end);
  const char *unit = *end ? strchr (units, g_ascii_toupper (*end)) : NULL;

  if (unit) {
    size *= (double) (G_GUINT64_CONSTANT (1) << 10 * (unit - units + 1));
    end += 1 + (end[1] == 'i');
  }
  if (!g_ascii_isdigit (*text) || size < 1 || size > (double) G_MAXINT64
      || (*end && g_ascii_strcasecmp (end, "B") != 0))
    return mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not a size such as 64M or 2G", text);
  *bytes = (guint64) size;
  return TRUE;
}
