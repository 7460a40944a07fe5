#include "engine/run/param.h"

#include <string.h>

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
  else if (strcmp (param->name, search->name) == 0)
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
