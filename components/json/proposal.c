#include "components/json/proposal.h"

#include "components/nested/sample-tree.h"
#include "formats/json/scan.h"
#include "formats/text/decoding.h"

static gboolean
read_start (const MrJsonOptions *options, const char *path, MrArena *arena, MrText *text, GError **error)
{
  g_autoptr (MrInput) input = mr_input_open_in (options->fence, path, options->compression, NULL, error);
  MrDecoding *decoding = input ? mr_decoding_new (input, options->encoding, TRUE, error) : NULL;
  char *buffer = mr_arena_alloc (arena, MR_SAMPLE_BYTES);
  gssize more = decoding ? 1 : -1;

  *text = (MrText){ buffer, 0 };
  while (more > 0 && text->size < MR_SAMPLE_BYTES) {
    more = mr_decoding_read (decoding, buffer + text->size, MR_SAMPLE_BYTES - text->size, error);
    text->size += MAX (more, 0);
  }
  g_clear_pointer (&decoding, mr_decoding_free);
  return more >= 0;
}

/* A list counts as its entries. One within another is a value. */
static gboolean
walk (MrJsonScanner *scanner, MrSampleNode *node, gboolean in_list)
{
  int first = mr_json_peek (scanner);
  MrText value;

  if (first != '{' && (first != '[' || in_list)) {
    if (!mr_json_scan_value (scanner, &value))
      return FALSE;
    node->count++;
    if (first != 'n')
      mr_sample_add_value (node, value);
    return TRUE;
  }

  MrJsonCursor cursor = mr_json_enter (scanner);
  node->count += cursor.is_object;
  node->repeats |= !cursor.is_object;
  while (mr_json_next (scanner, &cursor))
    if (!walk (scanner, cursor.is_object ? mr_sample_child (node, cursor.key) : node, !cursor.is_object))
      return FALSE;
  return !cursor.failed;
}

static void
append_step (GString *path, const MrSampleNode *node, gboolean in_loop)
{
  mr_json_path_append_key (path, node->name);
  if (in_loop && node->repeats)
    g_string_append (path, "[*]");
}

gboolean
mr_json_propose (const MrJsonOptions *options, const char *loop, const MrCellSyntax *style,
                 MrProposal *proposal, GError **error)
{
  g_auto (GStrv) paths = mr_input_expand (options->file, error);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSampleNode) root = mr_sample_tree_new ();
  MrText text;

  if (!paths || !read_start (options, *paths, arena, &text, error))
    return FALSE;

  MrJsonScanner scanner = mr_json_scanner (text, arena);
  MrPathSpelling spelling = { append_step, mr_json_peek (&scanner) == '[' ? "$[*]" : "$", "@", TRUE, TRUE };
  gboolean is_json = TRUE;
  while (is_json && mr_json_peek (&scanner) >= 0)
    is_json = walk (&scanner, root, FALSE);
  root->repeats |= root->count > 1;

  /* A sample that is not the whole file breaks off anywhere. */
  if (!is_json && !root->children->len)
    return mr_fail (error, MR_ERROR_DATA, "%s: %s", *paths, mr_json_explain (&scanner));
  if (!mr_sample_tree_propose (root, &spelling, loop, style, proposal, error))
    return FALSE;
  if (!is_json && text.size < MR_SAMPLE_BYTES && !proposal->doubt)
    proposal->doubt = g_strdup_printf ("The rest of the file is %s", mr_json_explain (&scanner));
  return TRUE;
}
