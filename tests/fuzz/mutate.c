#include "tests/fuzz/mutate.h"

#include "jobs/talend/talend.h"
#include "jobs/xml/xml.h"
#include "tests/fuzz/bundle.h"

enum { MOST_GROWTH = 256, WINDOW = 8, LONGEST_REPEATED = 24, MOST_REPEATS = 300 };

const char *const fuzz_numbers[] = {
  "0",
  "1",
  "2",
  "3",
  "7",
  "9",
  "10",
  "18",
  "19",
  "31",
  "38",
  "39",
  "64",
  "255",
  "256",
  "1000",
  "32767",
  "65536",
  "-1",
  "2147483647",
  "-2147483648",
  "4294967295",
  "4294967296",
  "9223372036854775807",
  "-9223372036854775808",
  "99999999999999999999",
  "1e308",
  "1e-400",
  "1e2147483647",
  "0.5",
  NULL,
};

static void
splice (GString *text, gsize start, gsize end, const char *other, gssize size)
{
  g_string_insert_len (g_string_erase (text, (gssize) start, (gssize) (end - start)), (gssize) start, other,
                       size);
}

/* Puts `other` in the place of a run of those characters. */
static void
replace_run (const FuzzMutator *self, GString *text, const char *characters, const char *other)
{
  gsize start = fuzz_below (self, text->len);

  start += strcspn (text->str + start, characters);
  while (start && text->str[start - 1] && strchr (characters, text->str[start - 1]))
    start--;
  splice (text, start, start + strspn (text->str + start, characters), other, -1);
}

/* Some text that ends at a mark, as a line, an entry or an element does. */
static MrText
pick_passage (const FuzzMutator *self, MrText text)
{
  char mark = "\n\n.>,;"[fuzz_below (self, 6)];
  gsize start = fuzz_below (self, text.size), end = start;

  while (start && text.data[start - 1] != mark)
    start--;
  for (guint marks = 1 + fuzz_below (self, 2); end < text.size && marks; end++)
    marks -= text.data[end] == mark;
  return (MrText){ text.data + start, end - start };
}

static void
insert_passage (const FuzzMutator *self, GString *text, MrText from)
{
  MrText passage = pick_passage (self, from);

  g_string_insert_len (text, pick_passage (self, (MrText){ text->str, text->len }).data - text->str,
                       passage.data, (gssize) passage.size);
}

/* This is how nesting gets deep, and a name long. */
static void
repeat (const FuzzMutator *self, GString *text)
{
  gsize start = fuzz_below (self, text->len),
        size = 1 + fuzz_below (self, 1 + fuzz_below (self, LONGEST_REPEATED));

  size = MIN (size, text->len - start);
  for (guint count = fuzz_below (self, MOST_REPEATS); count; count--)
    g_string_insert_len (text, (gssize) start, text->str + start, (gssize) size);
}

static void
mutate_freely (const FuzzMutator *self, GString *text)
{
  gsize size = text->len;

  g_string_set_size (text, size + MOST_GROWTH);
  g_string_truncate (text, self->mutate_bytes ((guint8 *) text->str, size, text->len));
}

/* What follows keeps its place, as records and sectors need. */
static void
mutate_in_place (const FuzzMutator *self, GString *text)
{
  gsize start = fuzz_below (self, text->len);

  /* Most of a compound file is padding. */
  for (guint tries = 0; tries < WINDOW && (guint8) (text->str[start] + 1) <= 1; tries++)
    start = fuzz_below (self, text->len);

  gsize size = MIN (WINDOW, text->len - start);
  if (size)
    self->mutate_bytes ((guint8 *) text->str + start, size, size);
}

void
fuzz_mutate_text (const FuzzMutator *self, GString *text)
{
  guint dice = fuzz_below (self, 100);

  if (fuzz_chance (self, g_utf8_validate_len (text->str, text->len, NULL) ? 15 : 70))
    mutate_in_place (self, text);
  else if (dice < 15)
    replace_run (self, text, G_CSET_DIGITS, fuzz_pick (self, fuzz_numbers));
  else if (dice < 30)
    replace_run (self, text, G_CSET_A_2_Z G_CSET_a_2_z, fuzz_pick (self, (const char *const *) self->words));
  else if (dice < 42)
    insert_passage (self, text, (MrText){ text->str, text->len });
  else if (dice < 50) {
    MrText passage = pick_passage (self, (MrText){ text->str, text->len });

    g_string_erase (text, passage.data - text->str, (gssize) passage.size);
  } else if (dice < 52)
    repeat (self, text);
  else
    mutate_freely (self, text);
}

static MrNode *
read_job (const FuzzPart *part)
{
  if (!part || strchr (part->name, '!')
      || !(g_str_has_suffix (part->name, ".xml") || g_str_has_suffix (part->name, ".item")))
    return NULL;

  g_autofree char *text = g_strndup (part->bytes.data, part->bytes.size);
  g_autoptr (MrNode) root = mr_xml_read_text (part->name, text, NULL);
  return root && (g_str_equal (root->name, "job") || mr_talend_is_job (root)) ? g_steal_pointer (&root)
                                                                              : NULL;
}

static GString *
mutate_part (const FuzzMutator *self, const FuzzPart *part, const FuzzPart *other)
{
  g_autoptr (MrNode) job = fuzz_chance (self, 95) ? read_job (part) : NULL;
  g_autoptr (MrNode) other_job = job ? read_job (other) : NULL;
  GString *text = g_string_new_len (part->bytes.data, (gssize) part->bytes.size);

  if (job) {
    fuzz_mutate_job (self, job, other_job);

    g_autofree char *xml = mr_xml_write (job);
    g_string_assign (text, xml);
  } else if (other)
    insert_passage (self, text, other->bytes);
  else
    fuzz_mutate_text (self, text);
  return text;
}

GString *
fuzz_mutate (const FuzzMutator *self, const FuzzTarget *target, MrText input, const MrText *other)
{
  FuzzBundle bundle, others;

  if (target->shape != FUZZ_BUNDLE || !fuzz_bundle_read (input, &bundle)) {
    GString *text = g_string_new_len (input.data, (gssize) input.size);

    if (other)
      insert_passage (self, text, *other);
    else if (target->shape == FUZZ_CODE && fuzz_chance (self, 55))
      fuzz_mutate_code (self, text);
    else
      fuzz_mutate_text (self, text);
    return text;
  }

  guint place = bundle.count == 1 || fuzz_chance (self, target->first_part_share)
                    ? 0
                    : 1 + fuzz_below (self, bundle.count - 1);
  gboolean crosses = other && fuzz_bundle_read (*other, &others) && place < others.count;
  g_autoptr (GString) text = mutate_part (self, &bundle.parts[place], crosses ? &others.parts[place] : NULL);
  bundle.parts[place].bytes = (MrText){ text->str, text->len };
  return fuzz_bundle_write (&bundle);
}
