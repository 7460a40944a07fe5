#include "components/xml/proposal.h"

#include "components/nested/sample-tree.h"
#include "formats/xml/feed.h"
#include "formats/xml/parser.h"

static gboolean
read_start (const MrXmlOptions *options, const char *path, MrArena *arena, MrText *text, GError **error)
{
  MrXmlFeed *feed =
      mr_xml_feed_open (options->fence, path, options->compression, options->encoding, NULL, error);

  if (!feed)
    return FALSE;
  *text = mr_xml_feed_fill (feed, MR_SAMPLE_BYTES, MR_SAMPLE_BYTES);

  gsize lead = mr_xml_lead (*text);
  *text = mr_text_copy ((MrText){ text->data + lead, text->size - lead }, arena);
  mr_xml_feed_close (feed);
  return TRUE;
}

static gboolean
has_elements (const MrXmlTree *tree, guint32 element)
{
  for (guint32 i = element + 1; i < tree->nodes[element].end; i++)
    if (tree->nodes[i].kind == MR_XML_ELEMENT)
      return TRUE;
  return FALSE;
}

static MrSampleNode *
add_node (const MrXmlTree *tree, guint32 number, MrSampleNode *parent, MrArena *arena)
{
  const MrXmlNode *node = &tree->nodes[number];
  gboolean is_attribute = node->kind == MR_XML_ATTRIBUTE;
  const char *name = node->flags & MR_XML_PLAIN ? node->local : mr_xml_name (node, arena);
  MrSampleNode *sample =
      mr_sample_child (parent, mr_text_of (mr_arena_printf (arena, "%s%s", is_attribute ? "@" : "", name)));

  sample->repeats |= sample->count++ && sample->last_parent == node->parent;
  sample->last_parent = node->parent;
  if ((is_attribute || (node->source_end && !has_elements (tree, number))) && mr_xml_value (tree, node).size)
    mr_sample_add_value (sample, mr_xml_value (tree, node));
  return sample;
}

static void
add_nodes (const MrXmlTree *tree, MrSampleNode *root, MrArena *arena)
{
  MrSampleNode **samples = mr_arena_array (arena, MrSampleNode *, tree->count);

  samples[0] = root;
  for (guint32 i = 1; i < tree->count; i++) {
    const MrXmlNode *node = &tree->nodes[i];
    gboolean is_about_schema = node->uri && g_str_has_suffix (node->uri, "/XMLSchema-instance");

    if (node->kind == MR_XML_ELEMENT || (node->kind == MR_XML_ATTRIBUTE && !is_about_schema))
      samples[i] = add_node (tree, i, samples[node->parent], arena);
  }
}

static void
append_step (GString *path, const MrSampleNode *node, gboolean in_loop)
{
  g_string_append_printf (path, "%s%s", path->len && !g_str_has_suffix (path->str, "/") ? "/" : "",
                          node->name);
}

gboolean
mr_xml_propose (const MrXmlOptions *options, const char *loop, const MrCellSyntax *style,
                MrProposal *proposal, GError **error)
{
  static const MrPathSpelling spelling = { append_step, "/", ".", FALSE, FALSE };
  g_auto (GStrv) paths = mr_input_expand (options->file, error);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSampleNode) root = mr_sample_tree_new ();
  MrText text;

  if (!paths || !read_start (options, *paths, arena, &text, error))
    return FALSE;

  MrXmlParser *parser = mr_xml_parser_new (NULL, 0, FALSE);
  const MrXmlTree *tree = mr_xml_parse (parser, text, arena);
  /* A sample that is not the whole file breaks off anywhere. */
  gboolean is_malformed = tree->error && (text.size < MR_SAMPLE_BYTES / 2 || tree->count <= 1);

  add_nodes (tree, root, arena);

  gboolean ok = is_malformed
                    ? mr_fail (error, MR_ERROR_DATA, "%s: is not well-formed XML: %s", *paths, tree->error)
                    : mr_sample_tree_propose (root, &spelling, loop, style, proposal, error);
  mr_xml_parser_free (parser);
  return ok;
}
