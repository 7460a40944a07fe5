#include "designer/answers/question.h"

#include "engine/io/fence.h"
#include "formats/json/scan.h"

struct MrQuestion {
  MrArena *arena;
  GHashTable *members;
};

static gboolean
read_members (MrQuestion *self, MrJsonScanner *scanner)
{
  scanner->expected = "an object";
  if (mr_json_peek (scanner) != '{')
    return FALSE;

  MrJsonCursor cursor = mr_json_enter (scanner);
  while (mr_json_next (scanner, &cursor)) {
    gboolean is_null = mr_json_peek (scanner) == 'n';
    MrText value;

    if (!mr_json_scan_value (scanner, &value))
      return FALSE;
    scanner->expected = "text without a NUL";
    if (memchr (value.data, 0, value.size))
      return FALSE;
    if (!is_null)
      g_hash_table_insert (self->members, mr_text_to_string (cursor.key, self->arena),
                           mr_text_to_string (value, self->arena));
  }
  return !cursor.failed && mr_json_expect_end (scanner);
}

MrQuestion *
mr_question_parse (MrText json, GError **error)
{
  g_autoptr (MrQuestion) self = g_new (MrQuestion, 1);

  *self = (MrQuestion){ mr_arena_new (), g_hash_table_new (g_str_hash, g_str_equal) };

  MrJsonScanner scanner =
      mr_json_scanner ((MrText){ mr_text_to_string (json, self->arena), json.size }, self->arena);
  if (!g_utf8_validate_len (json.data, json.size, NULL))
    mr_fail (error, MR_ERROR_INVALID, "the request is not UTF-8");
  else if (!read_members (self, &scanner))
    mr_fail (error, MR_ERROR_INVALID, "the request is %s", mr_json_explain (&scanner));
  else
    return g_steal_pointer (&self);
  return NULL;
}

void
mr_question_free (MrQuestion *self)
{
  g_hash_table_unref (self->members);
  mr_arena_free (self->arena);
  g_free (self);
}

const char *
mr_question_text (const MrQuestion *self, const char *name, const char *fallback)
{
  const char *text = g_hash_table_lookup (self->members, name);

  return text ? text : fallback;
}

gint64
mr_question_number (const MrQuestion *self, const char *name, gint64 fallback)
{
  gint64 number;

  return g_ascii_string_to_signed (mr_question_text (self, name, ""), 10, G_MININT64, G_MAXINT64, &number,
                                   NULL)
             ? number
             : fallback;
}

gboolean
mr_question_flag (const MrQuestion *self, const char *name)
{
  return strcmp (mr_question_text (self, name, ""), "true") == 0;
}

const char *
mr_question_need (const MrQuestion *self, const char *name, GError **error)
{
  const char *text = mr_question_text (self, name, NULL);

  if (!text)
    mr_fail (error, MR_ERROR_INVALID, "the request has no \"%s\"", name);
  return text;
}

const char *const *
mr_question_list (const MrQuestion *self, const char *name)
{
  MrJsonScanner scanner = mr_json_scanner (
      mr_text_copy (mr_text_of (mr_question_text (self, name, "")), self->arena), self->arena);
  const char **list = NULL;
  gsize count = 0;
  MrText value;

  if (mr_json_opens (mr_json_peek (&scanner)))
    for (MrJsonCursor cursor = mr_json_enter (&scanner);
         mr_json_next (&scanner, &cursor) && mr_json_scan_value (&scanner, &value);)
      mr_arena_append (self->arena, list, count,
                       cursor.is_object ? mr_arena_printf (self->arena, "%.*s=%.*s", (int) cursor.key.size,
                                                           cursor.key.data, (int) value.size, value.data)
                                        : mr_text_to_string (value, self->arena));
  mr_arena_append (self->arena, list, count, NULL);
  return list;
}

gboolean
mr_path_is_served (const char *path, GError **error)
{
  if (*path && strcmp (path, "-") != 0 && !strstr (path, "://")
      && mr_fence_check (&(MrFence){ .folder = "." }, path, TRUE, NULL))
    return TRUE;
  g_set_error (error, MR_REFUSAL, MR_REFUSAL_OUTSIDE,
               "\"%s\" is not in the folder that the designer was started in", path);
  return FALSE;
}

const char *
mr_question_path (const MrQuestion *self, const char *name, GError **error)
{
  const char *path = mr_question_need (self, name, error);

  return path && mr_path_is_served (path, error) ? path : NULL;
}

MrNode *
mr_question_job (const MrQuestion *self, GError **error)
{
  const char *path = mr_question_path (self, "path", error), *text = mr_question_text (self, "text", NULL);

  return !path ? NULL : text ? mr_job_parse (path, text, error) : mr_job_read (path, error);
}

MrRunOptions
mr_question_options (const MrQuestion *self)
{
  return (MrRunOptions){ .context_set = mr_question_text (self, "contextSet", NULL),
                         .contexts = mr_question_list (self, "contexts"),
                         .log_level = MR_LOG_ERROR };
}

MrNode *
mr_question_element (const MrQuestion *self, const char *name, MrNode *root, GError **error)
{
  MrNode *node = mr_question_need (self, name, error) ? root : NULL;

  for (const char *const *step = mr_question_list (self, name); node && *step; step++) {
    guint64 number;

    if (!g_ascii_string_to_unsigned (*step, 10, 0, G_MAXUINT, &number, NULL) || number >= node->children->len)
      return mr_fail (error, MR_ERROR_INVALID, "the job has no such element"), NULL;
    node = node->children->pdata[number];
  }
  return node;
}
