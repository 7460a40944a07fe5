#include "components/json/member-params.h"

#include "formats/json/scan.h"

const MrParam mr_json_member_params[] = {
  { MR_INCLUDE (MrPartParams, node, mr_part_value_params) },
  { MR_INCLUDE (MrPartParams, node, mr_part_holder_params) },
  { .name = "json",
    MR_BOOLEAN (MrPartParams, raw),
    .fallback = "false",
    .doc = "Whether the value is JSON already, and not a string. A row in which it is not is a bad row." },
  { .name = "member",
    MR_ELEMENTS (MrPartParams, children, MrPartParams, mr_json_member_params),
    .main = TRUE,
    .doc = "Makes it an object, and is one of its keys." },
  { .name = NULL },
};

static gboolean
check_member (const MrOutline *member, const MrSchema *input, MrArena *arena, GError **error)
{
  g_autoptr (GHashTable) keys = g_hash_table_new (g_str_hash, g_str_equal);
  MrJsonScanner scanner =
      mr_json_scanner (mr_text_copy (mr_text_of (member->text ? member->text : ""), arena), arena);
  const char *problem =
      member->raw && member->text && !mr_json_skip_all (&scanner) ? mr_json_explain (&scanner) : NULL;

  if ((member->column != MR_UNSET || member->text) && (member->n_children || member->all_columns))
    problem = "it cannot have both a value and members";
  if (problem)
    return mr_fail (error, MR_ERROR_INVALID, "%s: %s", member->name, problem);
  for (guint i = 0; member->all_columns && i < input->count; i++)
    g_hash_table_add (keys, input->fields[i]->name);
  for (guint i = 0; i < member->n_children; i++) {
    if (!g_hash_table_add (keys, (char *) member->children[i].name))
      return mr_fail (error, MR_ERROR_INVALID, "an object has the key \"%s\" twice",
                      member->children[i].name);
    if (!check_member (&member->children[i], input, arena, error))
      return FALSE;
  }
  return TRUE;
}

const MrOutline *
mr_json_members_bind (MrStep *step, GPtrArray *members, GError **error)
{
  MrPartParams root = {
    .column = MR_UNSET, .repeat = MR_UNSET, .all_columns = members->len == 0, .children = members
  };
  const MrOutline *outline = mr_outline_bind (step, &root, error);

  if (!outline || members->len == 0)
    return outline;

  g_autoptr (MrArena) arena = mr_arena_new ();
  return check_member (outline, mr_step_input (step), arena, error) ? outline : NULL;
}
