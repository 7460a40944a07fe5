#include "formats/json/writer.h"

#include "engine/expr/utf16.h"
#include "formats/json/scan.h"
#include "formats/nested/weaver.h"

/* What is known of the members of an object so far. */
typedef enum { NO_MEMBER, ONLY_VARIANTS, SOME_MEMBER } Members;

typedef struct {
  const MrJsonStyle *style;
  const MrSchema *schema;
  const MrOutline *inner; /* the next level */
} Planner;

/* Values */

static gboolean
is_risky (gunichar c)
{
  return c == '/' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2000 && c <= 0x20FF);
}

/* The bytes at the start of a chunk that surely need no escape. */
static inline gsize
measure_plain (const char *at, gboolean slashes)
{
  const MrChunk chunk = mr_chunk_load (at);
  /* The last ones start a surrogate, and the characters that are risky. */
  MrChunk special = (MrChunk) ((chunk < ' ') | (chunk == '"') | (chunk == '\\') | (chunk == 0xED));

  if (slashes)
    special |= (MrChunk) ((chunk == '/') | (chunk == 0x7F) | (chunk == 0xC2) | (chunk == 0xE2));
  return mr_chunk_first (special);
}

MrText
mr_json_escape (MrText text, gboolean slashes, MrArena *arena)
{
  static const char named[] = "\"\\/\b\f\n\r\t", names[] = "\"\\/bfnrt";
  const char *digits = slashes ? "0123456789ABCDEF" : "0123456789abcdef";
  char *start = mr_arena_reserve (arena, text.size * strlen ("\\u0000") + 1), *out = start;

  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const gsize plain = end - at >= (gssize) sizeof (MrChunk) ? measure_plain (at, slashes) : 0;

    if (plain) {
      memcpy (out, at, sizeof (MrChunk));
      out += plain;
      at += plain;
      continue;
    }

    const char *from = at;
    const gunichar c = mr_utf8_next (&at, end);
    /* A chunk may end inside a character. */
    if ((*from & 0xC0) == 0x80
        || (c >= ' ' && c != '"' && c != '\\' && (c & 0xFFFFF800) != 0xD800 && !(slashes && is_risky (c)))) {
      while (from < at)
        *out++ = *from++;
      continue;
    }

    const char *name = c < 0x80 ? memchr (named, (int) c, strlen (named)) : NULL;
    *out++ = '\\';
    *out++ = (char) (name ? names[name - named] : 'u');
    for (int shift = 12; !name && shift >= 0; shift -= 4)
      *out++ = digits[c >> shift & 15];
  }
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

static MrText
escape (MrText text, gconstpointer unused, MrArena *arena)
{
  return mr_json_escape (text, FALSE, arena);
}

static MrText
escape_warily (MrText text, gconstpointer unused, MrArena *arena)
{
  return mr_json_escape (text, TRUE, arena);
}

static MrText
quote_word (MrText text, gconstpointer unused, MrArena *arena)
{
  return mr_text_of (mr_arena_printf (arena, "\"%.*s\"", (int) text.size, text.data));
}

static const MrEscaping strings = { { .first = '"', .second = '\\', .last_control = 0x1F }, escape, NULL };
static const MrEscaping wary_strings = { { .first = '/',
                                           .first_bits = '/' ^ '"',
                                           .second = 0x7F,
                                           .second_bits = 0x7F ^ '\\',
                                           .last_control = 0x1F,
                                           .beyond_ascii = TRUE },
                                         escape_warily,
                                         NULL };
static const MrEscaping nan_and_infinity = { { .first = 'N', .second = 'I' }, quote_word, NULL };

void
mr_json_append_string (GString *json, const char *string)
{
  if (!string) {
    g_string_append (json, "null");
    return;
  }

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree char *valid = g_utf8_make_valid (string, -1);
  MrText escaped = escape (mr_text_of (valid), NULL, arena);
  g_string_append_printf (json, "\"%.*s\"", (int) escaped.size, escaped.data);
}

/* For a column that holds JSON. A line end in it can only be white space, and would break JSON Lines. */
static MrText
embed (MrText text, gconstpointer column, MrArena *arena)
{
  MrJsonScanner scanner = mr_json_scanner (text, arena);

  if (!mr_json_skip_all (&scanner))
    return mr_tree_refuse (column, mr_json_explain (&scanner), arena);

  char *copy = mr_arena_bytes (arena, text.size);
  for (gsize i = 0; i < text.size; i++)
    copy[i] = (char) (text.data[i] == '\n' || text.data[i] == '\r' ? ' ' : text.data[i]);
  return (MrText){ copy, text.size };
}

/* Columns */

static void plan_members (const Planner *planner, MrTreeWriter *writer, const MrSchema *schema,
                          Members *so_far);

static void
plan_object (const Planner *planner, MrTreeWriter *writer, const MrSchema *schema)
{
  mr_tree_writer_add_text (writer, "{");
  plan_members (planner, writer, schema, &(Members){ NO_MEMBER });
  mr_tree_writer_add_text (writer, "}");
}

static void
plan_value (const Planner *planner, MrTreeWriter *writer, guint member, const MrField *field)
{
  MrCellStyle style = { .null_text = "null" };

  if (field->type == MR_TYPE_STRUCT) {
    mr_tree_writer_enter (writer, member);
    plan_object (planner, writer, field->members);
    mr_tree_writer_leave (writer);
  } else if (field->type == MR_TYPE_LIST) {
    MrTreeWriter *entries = mr_tree_writer_new (planner->style->zone);

    plan_value (planner, entries, 0, field->members->fields[0]);
    mr_tree_writer_add_list (writer, member, entries, ",", (MrCellStyle){ NULL, "[", "]", "null" });
  } else {
    if (mr_type_storage (field->type) == MR_STORAGE_REAL)
      style.escaping = &nan_and_infinity;
    else if (!mr_type_is_number (field->type) && field->type != MR_TYPE_BOOLEAN)
      style = (MrCellStyle){ planner->style->escape_slashes ? &wary_strings : &strings, "\"", "\"", "null" };
    mr_tree_writer_add_value (writer, member, field, style, FALSE);
  }
}

static void
plan_string (MrTreeWriter *writer, const char *text)
{
  g_autoptr (GString) json = g_string_new (NULL);

  mr_json_append_string (json, text);
  mr_tree_writer_add_text (writer, json->str);
}

static void
plan_key (MrTreeWriter *writer, const char *name, Members *so_far)
{
  if (*so_far == ONLY_VARIANTS)
    mr_tree_writer_add_comma (writer);
  mr_tree_writer_add_text (writer, *so_far == SOME_MEMBER ? "," : "");
  plan_string (writer, name);
  mr_tree_writer_add_text (writer, ":");
  *so_far = SOME_MEMBER;
}

/* A variant is written with a comma before it, which is dropped in the rows where it comes first. */
static void
plan_variant (const Planner *planner, MrTreeWriter *writer, guint member, const MrField *field,
              Members *so_far)
{
  static const MrVariantPlace places[] = {
    [NO_MEMBER] = MR_VARIANT_LEADS, [ONLY_VARIANTS] = MR_VARIANT_MAY_LEAD, [SOME_MEMBER] = MR_VARIANT_FOLLOWS
  };
  MrTreeWriter *inner = mr_tree_writer_new (planner->style->zone);
  Members inside = SOME_MEMBER;

  if (!field->spliced)
    plan_key (inner, field->name, &inside);
  if (field->spliced)
    plan_members (planner, inner, field->members, &inside);
  else if (field->type == MR_TYPE_STRUCT)
    plan_object (planner, inner, field->members);
  else
    plan_value (planner, inner, 0, field);
  mr_tree_writer_add_variant (writer, member, inner, places[*so_far]);
  *so_far = MAX (*so_far, ONLY_VARIANTS);
}

static void
plan_members (const Planner *planner, MrTreeWriter *writer, const MrSchema *schema, Members *so_far)
{
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];

    if (field->variant) {
      plan_variant (planner, writer, i, field, so_far);
    } else if (field->spliced) {
      mr_tree_writer_enter (writer, i);
      plan_members (planner, writer, field->members, so_far);
      mr_tree_writer_leave (writer);
    } else {
      plan_key (writer, field->name, so_far);
      plan_value (planner, writer, i, field);
    }
  }
}

/* Outlines */

static void
plan_embedded (MrTreeWriter *writer, guint column, const MrField *field)
{
  MrEscaping escaping = { mr_all_bytes, embed, field->name };
  MrCellStyle style = { .escaping = mr_tree_writer_keep_escaping (writer, &escaping, sizeof escaping),
                        .null_text = "null" };

  mr_tree_writer_add_value (writer, column, field, style, TRUE);
}

static void
plan_part (Planner *planner, MrTreeWriter *writer, const MrOutline *part)
{
  Members so_far = NO_MEMBER;

  if (part->text && part->raw) {
    mr_tree_writer_add_text (writer, part->text);
  } else if (part->text) {
    plan_string (writer, part->text);
  } else if (part->raw) {
    plan_embedded (writer, part->column, planner->schema->fields[part->column]);
  } else if (part->column != MR_UNSET) {
    plan_value (planner, writer, part->column, planner->schema->fields[part->column]);
  } else {
    mr_tree_writer_add_text (writer, "{");
    if (part->all_columns)
      plan_members (planner, writer, planner->schema, &so_far);
    for (const MrOutline *child = part->children; child < part->children + part->n_children; child++) {
      plan_key (writer, child->name, &so_far);
      if (child->repeats) {
        mr_tree_writer_add_text (writer, "[" MR_LEVEL_HOLE "]");
        planner->inner = child;
      } else {
        plan_part (planner, writer, child);
      }
    }
    mr_tree_writer_add_text (writer, "}");
  }
}

MrTreeWriter *
mr_json_writer_new (const MrOutline *outline, const MrSchema *schema, const MrJsonStyle *style)
{
  MrTreeWriter *writer = mr_tree_writer_new (style->zone);
  Planner planner = { style, schema, NULL };

  mr_tree_writer_add_text (writer, style->before ? style->before : "");
  plan_part (&planner, writer, outline);
  mr_tree_writer_add_text (writer, style->after ? style->after : "");
  while (planner.inner) {
    mr_tree_writer_add_text (writer, MR_LEVEL_END);
    plan_part (&planner, writer, g_steal_pointer (&planner.inner));
  }
  mr_tree_writer_seal (writer);
  return writer;
}
