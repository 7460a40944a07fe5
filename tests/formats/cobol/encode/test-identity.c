/* Encoding and then decoding is the identity, over random copybooks, dialects, code pages and framings.
 *
 * The values come from records that are put together here, one cell at a time by codec.h. Where a copybook
 * leaves no byte open, the encoder must also give those very records. */
#include "formats/cobol/layout/codec.h"
#include "tests/formats/cobol/layout/random-copybook.h"
#include "tests/formats/cobol/layout/support.h"

enum { N_CASES = 120 };

#define PICK(rand, choices) ((choices)[g_rand_int_range ((rand), 0, G_N_ELEMENTS (choices))])

typedef struct {
  GRand *rand;
  MrArena *arena;
  gboolean slides;
  guint8 *bytes;
  gint64 shift; /* from an item's written offset to its true one */
} Maker;

static void make_item (Maker *maker, const MrItem *item);

static void
put (Maker *maker, const MrItem *item, MrValue value)
{
  g_assert_cmpstr (mr_cell_encode (item, &value, maker->bytes + maker->shift + item->offset, maker->arena),
                   ==, NULL);
}

/* Each area gets the values of one of its branches. */
static void
make_entry (Maker *maker, const MrItem *item)
{
  const GPtrArray *children = item->children;

  if (children->len == 0) {
    MrValue value = random_value (maker->rand, item, maker->arena);

    value.null = (item->coding == MR_CODING_ZONED || item->coding == MR_CODING_PACKED)
                 && g_rand_int_range (maker->rand, 0, 20) == 0;
    put (maker, item, value);
  }
  for (guint i = 0, end; i < children->len; i = end) {
    for (end = i + 1; end < children->len && ((const MrItem *) children->pdata[end])->redefines;)
      end++;
    make_item (maker, children->pdata[g_rand_int_range (maker->rand, (gint32) i, (gint32) end)]);
  }
}

static void
make_item (Maker *maker, const MrItem *item)
{
  guint32 entries =
      g_rand_int_range (maker->rand, (gint32) item->least_entries, (gint32) item->most_entries + 1);

  if (item->depending_on)
    put (maker, item->depending_on, (MrValue){ .type = MR_TYPE_LONG, .integer = entries });
  for (guint32 i = 0; i < entries; i++) {
    make_entry (maker, item);
    maker->shift += item->size;
  }
  maker->shift -= (gint64) item->size * (maker->slides ? item->most_entries : entries);
}

/* Records with the length word BBBB, which counts the data alone. */
static GString *
make_file (GRand *rand, const MrItem *record, gboolean slides)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  GString *file = g_string_new (NULL);

  for (gint32 left = g_rand_int_range (rand, 0, 8) ? g_rand_int_range (rand, 1, 20) : 300; left > 0; left--) {
    Maker maker = { rand, arena, slides,
                    memset (mr_arena_alloc (arena, record->size), record->code_page->space, record->size),
                    0 };

    make_entry (&maker, record);

    guint32 size = record->size + maker.shift, word = GUINT32_TO_BE (size);
    g_string_append_len (file, (const char *) &word, sizeof word);
    g_string_append_len (file, (const char *) maker.bytes, size);
    mr_arena_reset (arena);
  }
  return file;
}

/* Runs `millrace COMMAND` on the bytes, and gives what it writes. */
static GString *
convert (const char *command, const GString *input, const char *options, const char *framing)
{
  g_autofree char *in = test_file ("in", ""), *out = test_file ("out", ""),
                  *program = g_test_build_filename (G_TEST_BUILT, "millrace", NULL);
  g_autofree char *line =
      g_strdup_printf ("'%s' %s '%s' -o '%s' %s %s", program, command, in, out, options, framing);
  g_autofree char *messages = NULL, *bytes = NULL;
  gsize size;
  int status;

  g_assert_true (
      g_file_set_contents_full (in, input->str, (gssize) input->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_assert_true (g_spawn_command_line_sync (line, NULL, &messages, &status, NULL));
  if (status != 0)
    g_error ("%s\n%s", line, messages);
  g_assert_true (g_file_get_contents (out, &bytes, &size, NULL));
  return g_string_new_len (bytes, (gssize) size);
}

static void
test_case (gconstpointer number)
{
  static const char *const dialects[] = { "ibm", "gnucobol", "microfocus", "fujitsu" };
  static const char *const encodings[] = { "IBM037", "IBM500",     "IBM1047", "IBM1141",
                                           "IBM939", "ISO-8859-1", "UTF-8" };
  static const char *const framings[] = {
    "--record-format fixed",
    "--record-format fixed --line-end crlf --record-prefix 3 --record-suffix 2",
    "--record-format rdw --length-word gnucobol",
    "--record-format rdw --length-word microfocus",
    "--record-format rdw --length-word fujitsu",
    "--record-format rdw",
    "--record-format blocked",
    "--record-format spanned",
    "--record-format content",
  };
  static const char *const trims[] = { "both", "left", "none" };
  static const char own_framing[] = "--record-format rdw --length-word BBBB --length-counts data";
  static const RandomFeatures open_bytes = RANDOM_REDEFINES | RANDOM_FILLER | RANDOM_SYNC | RANDOM_ANY_SYNC;

  g_autoptr (GRand) rand = g_rand_new_with_seed (GPOINTER_TO_UINT (number));
  gboolean exact = g_rand_int_range (rand, 0, 3) == 0, slides = g_rand_int_range (rand, 0, 4) > 0;
  MrLayoutOptions settings = mr_layout_options_unset;
  settings.dialect = g_rand_int_range (rand, 0, G_N_ELEMENTS (dialects));
  settings.encoding = PICK (rand, encodings);

  /* Shift bytes that mean nothing are lost, unless trimming on the right takes them for padding. */
  const char *trim = exact || g_rand_boolean (rand) || g_str_equal (settings.encoding, "IBM939")
                         ? "right"
                         : PICK (rand, trims);
  const char *framing = PICK (rand, framings), *names = g_rand_boolean (rand) ? "cobol" : "snake";
  g_autofree char *copybook = random_copybook (rand, "R", exact ? RANDOM_ALL & ~open_bytes : RANDOM_ALL);
  g_autofree char *path = test_file ("random.cpy", copybook);
  g_autofree char *options =
      g_strdup_printf ("--copybook '%s' --dialect %s --encoding %s --tables %s --names %s --trim %s", path,
                       dialects[settings.dialect], settings.encoding, slides ? "slide" : "full", names, trim);
  g_autoptr (MrLayout) layout = test_layout (copybook, &settings, NULL);

  g_autoptr (GString) original = make_file (rand, layout->records->pdata[0], slides);
  g_autoptr (GString) values = convert ("decode", original, options, own_framing);
  g_autoptr (GString) encoded = convert ("encode", values, options, framing);
  g_autoptr (GString) values_again = convert ("decode", encoded, options, framing);
  g_assert_cmpuint (values->len, >, 0);
  g_assert_cmpstr (values_again->str, ==, values->str);
  if (exact) {
    g_autoptr (GString) again = convert ("encode", values, options, own_framing);
    g_assert_cmpmem (again->str, again->len, original->str, original->len);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint seed = 1; seed <= (g_test_thorough () ? 30 * N_CASES : N_CASES); seed++) {
    g_autofree char *name = g_strdup_printf ("/identity/seed-%u", seed);
    g_test_add_data_func (name, GUINT_TO_POINTER (seed), test_case);
  }
  return g_test_run ();
}
