#include "formats/xml/framer.h"

#include "engine/data/error.h"
#include "engine/io/memory.h"
#include "formats/xml/parser.h"
#include "formats/xml/scan.h"

enum { DEPTHS = MR_XML_DEEPEST + 1, SIZE_WITH_DTD = 128 << 10 };

/* In place of a start tag's offset: it is in `opening`. */
#define EARLIER G_MAXUINT32

struct MrXmlFramer {
  MrXmlFeed *feed;
  const MrXmlPlan *plan;
  const MrXmlKernels *kernels;
  gboolean ignore_dtd;
  guint64 line; /* of the first byte held */
  MrXmlScan scan;
  gboolean has_subset; /* the DOCTYPE declares something */

  /* What the next chunk starts with. Each depth's tag ends at `ends`, and the DOCTYPE at the first. */
  GString *opening;
  guint n_open; /* with the document; 0 before the first chunk */
  gsize ends[DEPTHS];
  guint64 lines[DEPTHS];
  GString *doctype;
};

/* What is no element */

static const char *
after (const char *at, const char *end, const char *mark)
{
  const char *found = at < end ? memmem (at, end - at, mark, strlen (mark)) : NULL;

  return found ? found + strlen (mark) : NULL;
}

/* This and the next give where it ends, or NULL if that is not before `end`. */
static const char *
skip_doctype (const char *at, const char *end, gboolean *has_subset)
{
  gboolean in_subset = FALSE;

  while (at && at < end && (*at != '>' || in_subset)) {
    if (*at == '"' || *at == '\'') {
      at = after (at + 1, end, *at == '"' ? "\"" : "'");
    } else if (mr_looks_at (at, end, "<!--") || mr_looks_at (at, end, "<?")) {
      at = at[1] == '!' ? after (at + 4, end, "-->") : after (at + 2, end, "?>");
    } else {
      in_subset = *at == '[' || (in_subset && *at != ']');
      *has_subset |= in_subset;
      at++;
    }
  }
  return at && at < end ? at + 1 : NULL;
}

static const char *
skip_special (MrXmlFramer *self, char *at, const char *end)
{
  if (at[1] == '?')
    return after (at + 2, end, "?>");
  if (at[2] == '-' || at[2] == '[')
    return at[2] == '-' ? after (at + 4, end, "-->") : after (at + 3, end, "]]>");

  gboolean has_subset = FALSE;
  const char *stop = skip_doctype (at, end, &has_subset);
  /* Anywhere but before the root it is an error, which the parser will find. */
  if (!stop || self->scan.depth || !self->scan.deepest || !mr_looks_at (at, end, "<!DOCTYPE"))
    return stop;
  if (!self->ignore_dtd) {
    self->has_subset = has_subset;
    g_string_append_len (g_string_truncate (self->doctype, 0), at, stop - at);
  }
  for (; self->ignore_dtd && at < stop; at++)
    *at = mr_xml_is_space (*at) ? *at : ' ';
  return stop;
}

/* Finding a cut */

/* Goes as far as the last markup that starts in the text. FALSE if the document is beyond hope. */
static gboolean
scan_text (MrXmlFramer *self, MrText text, gsize size)
{
  MrXmlScan *scan = &self->scan;
  const char *last = scan->at < size ? memrchr (text.data + scan->at, '<', size - scan->at) : NULL;

  while (last && text.data + scan->at < last) {
    MrXmlScanStop stop = self->kernels->scan (scan, text.data, last - text.data);

    if (stop != MR_SCAN_SPECIAL)
      return stop == MR_SCAN_DONE;

    const char *next = skip_special (self, (char *) text.data + scan->at, text.data + text.size);
    if (!next)
      break;
    scan->at = next - text.data;
  }
  return TRUE;
}

static MrText
open_name (const MrXmlFramer *self, MrText text, guint depth)
{
  guint32 start = self->scan.starts[depth];
  const char *name = (start == EARLIER ? self->opening->str + self->ends[depth - 1] : text.data + start) + 1;

  return (MrText){ name, strcspn (name, " \t\r\n/><") };
}

/* The last place so far where a chunk may end, or 0. The scan is taken back to it. */
static guint32
find_cut (MrXmlFramer *self, MrText text)
{
  MrXmlScan *scan = &self->scan;
  MrText names[DEPTHS];

  for (guint depth = 1; depth <= scan->depth; depth++) {
    MrText name = open_name (self, text, depth);
    const char *colon = memchr (name.data, ':', name.size);

    names[depth - 1] = colon ? (MrText){ colon + 1, name.data + name.size - colon - 1 } : name;
  }

  guint whole = mr_xml_plan_whole_depth (self->plan, names, scan->depth);
  guint32 cut = whole <= 1 ? 0 : whole <= scan->depth ? scan->starts[whole] : scan->at;
  if (cut == 0 || text.data[cut] != '<')
    return 0;
  scan->depth = whole - 1;
  return cut;
}

static gsize
largest_stretch (void)
{
  return mr_memory_largest_held (MR_XML_LARGEST);
}

static void
refuse_stretch (MrXmlFramer *self)
{
  mr_xml_feed_abandon (
      self->feed,
      g_error_new (MR_ERROR, MR_ERROR_DATA,
                   "%s: line %" G_GUINT64_FORMAT
                   ": what must be held at once from here on is past the limit of %zu MiB%s. Is "
                   "an end tag missing? If not, use a loop and queries that can stream",
                   mr_input_name (mr_xml_feed_input (self->feed)), self->line, largest_stretch () >> 20,
                   largest_stretch () < MR_XML_LARGEST ? ", a quarter of the memory" : ""));
}

/* Gives the size of the next stretch, and says whether it is the last. */
static gsize
find_stretch (MrXmlFramer *self, gsize size, MrText *text, gboolean *last)
{
  for (gsize seen = 0;;) {
    /* Growing by a share keeps it linear, although what is unfinished is looked at again. */
    gsize least = MIN (seen + seen / 4 + 1, largest_stretch () + 1);
    /* How far entities may expand goes by the chunk, so nothing but the file may decide where those end. */
    gsize most = MAX (least, self->has_subset ? MAX (SIZE_WITH_DTD, self->opening->len) : size);
    gboolean had_subset = self->has_subset;

    *text = mr_xml_feed_fill (self->feed, had_subset ? most : least, most);
    seen = MIN (text->size, most);
    if (seen > largest_stretch ()) {
      refuse_stretch (self);
      *last = TRUE;
      return 0;
    }
    if (!scan_text (self, *text, seen) || (mr_xml_feed_ended (self->feed) && seen == text->size)) {
      *last = TRUE;
      return text->size;
    }

    guint32 cut = had_subset == self->has_subset ? find_cut (self, *text) : 0;
    if (cut)
      return cut;
  }
}

/* Chunks */

/* Remembers the elements that are open at the cut. */
static void
move_on (MrXmlFramer *self, MrText stretch)
{
  MrXmlScan *scan = &self->scan;
  guint depth = 1;
  guint32 counted = 0;

  if (self->n_open == 0)
    self->ends[0] = g_string_append_len (self->opening, self->doctype->str, (gssize) self->doctype->len)->len;
  while (depth <= scan->depth && scan->starts[depth] == EARLIER)
    depth++;
  g_string_truncate (self->opening, self->ends[depth - 1]);
  for (; depth <= scan->depth; depth++) {
    guint32 start = scan->starts[depth],
            end = self->kernels->find_tag_end (stretch.data, start, stretch.size);

    self->line += self->kernels->count_line_ends ((MrText){ stretch.data + counted, start - counted });
    counted = start;
    self->lines[depth] = self->line;
    self->ends[depth] = g_string_append_len (self->opening, stretch.data + start, end + 1 - start)->len;
    scan->starts[depth] = EARLIER;
  }
  self->line += self->kernels->count_line_ends ((MrText){ stretch.data + counted, stretch.size - counted });
  self->n_open = scan->depth + 1;
  scan->at = 0;
}

static gsize
put_end_tags (const MrXmlFramer *self, MrText text, char *out)
{
  gsize size = 0;

  for (guint depth = self->scan.depth; depth > 0; depth--) {
    MrText name = open_name (self, text, depth);

    if (out)
      *(char *) mempcpy (mempcpy (out + size, "</", 2), name.data, name.size) = '>';
    size += name.size + strlen ("</>");
  }
  return size;
}

MrXmlChunk
mr_xml_framer_next (MrXmlFramer *self, gsize size, MrArena *arena)
{
  gboolean last = FALSE;
  MrText stretch;

  stretch.size = find_stretch (self, MAX (size, self->opening->len), &stretch, &last);

  gsize start = self->opening->len, end = start + stretch.size;
  gsize total = end + (last ? 0 : put_end_tags (self, stretch, NULL));
  char *text = mr_arena_alloc (arena, total);
  MrXmlChunk chunk = { .text = { text, total },
                       .start = start,
                       .end = end,
                       .offset = mr_xml_feed_offset (self->feed),
                       .line = self->line,
                       .cuts = { .continued = self->n_open, .unfinished = last ? 0 : self->scan.depth + 1 },
                       .lines = memcpy (mr_arena_array (arena, guint64, self->n_open), self->lines,
                                        self->n_open * sizeof *self->lines) };

  *(char *) mempcpy (mempcpy (text, self->opening->str, start), stretch.data, stretch.size) = '\0';
  if (!last) {
    put_end_tags (self, stretch, text + end);
    move_on (self, stretch);
  }
  mr_xml_feed_drop (self->feed, stretch.size);
  return chunk;
}

guint64
mr_xml_chunk_line (const MrXmlChunk *chunk, guint32 place)
{
  MrText before = { chunk->text.data + chunk->start, CLAMP (place, chunk->start, chunk->end) - chunk->start };

  return chunk->line + MR_KERNELS (mr_xml_kernels)->count_line_ends (before);
}

static void
skip_lead (MrXmlFramer *self)
{
  for (MrText lead = { .size = 1 }; lead.size;) {
    lead = mr_xml_feed_fill (self->feed, 4, 0);

    /* The last byte held may be half of CR LF. */
    gsize most = lead.size - !mr_xml_feed_ended (self->feed);
    lead.size = mr_xml_lead ((MrText){ lead.data, most });
    self->line += self->kernels->count_line_ends (lead);
    mr_xml_feed_drop (self->feed, lead.size);
  }
}

MrXmlFramer *
mr_xml_framer_new (MrXmlFeed *feed, const MrXmlPlan *plan, gboolean ignore_dtd)
{
  MrXmlFramer *self = g_new (MrXmlFramer, 1);

  *self = (MrXmlFramer){ .feed = feed,
                         .plan = plan,
                         .kernels = MR_KERNELS (mr_xml_kernels),
                         .ignore_dtd = ignore_dtd,
                         .line = 1,
                         .scan.deepest = MR_XML_DEEPEST,
                         .opening = g_string_new (NULL),
                         .doctype = g_string_new (NULL) };
  skip_lead (self);
  return self;
}

void
mr_xml_framer_free (MrXmlFramer *self)
{
  g_string_free (self->opening, TRUE);
  g_string_free (self->doctype, TRUE);
  g_free (self);
}
