/* GnuCOBOL as a second opinion. It compiles random copybooks, moves a random value into every item and prints
 * the records, which must be the bytes that the layout and the codec give.
 *
 * Left out is what GnuCOBOL 3.1 does unlike the compiler that it stands in for: SYNC in tables, P in packed
 * numbers, COMP-5 of 1 or 2 digits and, for IBM, 8-byte SYNC, hexadecimal floats and native byte order. */
#include "engine/data/convert.h"
#include "formats/cobol/layout/codec.h"
#include "tests/formats/cobol/layout/random-copybook.h"
#include "tests/formats/cobol/layout/support.h"

enum {
  RECORDS = 40,
  COMMON = RANDOM_REDEFINES | RANDOM_FILLER | RANDOM_SYNC | RANDOM_EDITED | RANDOM_SCALING | RANDOM_WIDE,
  NATIVE = COMMON | RANDOM_FLOATS | RANDOM_UNUSUAL | RANDOM_LONG_SYNC,
};

typedef struct {
  MrDialect dialect;
  const char *flags;
  int features;
} Compiler;

typedef struct {
  GRand *rand;
  MrArena *arena;
  GString *moves;
  guint8 *record;
} Filler;

/* GnuCOBOL never returns from moving zero to a binary item with P. */
static gboolean
would_hang (const MrItem *item, const MrValue *value)
{
  return item->coding == MR_CODING_BINARY && (item->scale < 0 || item->scale > (gint32) item->digits)
         && (item->type == MR_TYPE_LONG ? value->integer : value->decimal.unscaled) == 0;
}

static void
fill_value (Filler *filler, const MrItem *item, guint32 shift, const char *subscripts)
{
  MrValue value;

  do
    value = random_value (filler->rand, item, filler->arena);
  while (would_hang (item, &value));

  /* A literal has no exponent. */
  if (mr_type_storage (item->type) == MR_STORAGE_REAL)
    value.real = g_rand_int_range (filler->rand, -99999, 99999) / 8.0;

  MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, filler->arena);
  g_string_append_printf (filler->moves,
                          item->type == MR_TYPE_STRING ? "MOVE '%.*s ' TO %s" : "MOVE %.*s TO %s",
                          (int) text.size, text.data, item->name);
  g_string_append_printf (filler->moves, *subscripts ? " (%s)\n" : "%s\n", subscripts);
  g_assert_cmpstr (mr_cell_encode (item, &value, filler->record + item->offset + shift, filler->arena), ==,
                   NULL);
}

static void
fill (Filler *filler, const MrItem *item, guint32 shift, const char *subscripts)
{
  if (item->table) {
    guint32 entry = g_rand_int_range (filler->rand, 0, (gint32) item->most_entries);

    shift += entry * item->size;
    subscripts = mr_arena_printf (filler->arena, "%s %u", subscripts, entry + 1);
  }
  for (guint i = 0; i < item->children->len; i++)
    fill (filler, item->children->pdata[i], shift, subscripts);
  if (item->children->len == 0 && !item->filler)
    fill_value (filler, item, shift, subscripts);
}

static void
run (const char *command)
{
  g_autofree char *complaints = NULL;
  int status;

  g_assert_true (g_spawn_sync (NULL, (char *[]){ "/bin/sh", "-c", (char *) command, NULL }, NULL,
                               G_SPAWN_DEFAULT, NULL, NULL, NULL, &complaints, &status, NULL));
  if (status != 0)
    g_error ("%s: %s", command, complaints);
}

static GBytes *
compile_and_run (const Compiler *compiler, const char *data, const char *moves)
{
  g_autofree char *program = g_strconcat ("IDENTIFICATION DIVISION.\nPROGRAM-ID. oracle.\nDATA DIVISION.\n"
                                          "WORKING-STORAGE SECTION.\n",
                                          data, "PROCEDURE DIVISION.\n", moves, "STOP RUN.\n", NULL);
  g_autofree char *source = test_file ("oracle.cob", program), *folder = g_path_get_dirname (source);
  g_autofree char *quoted = g_shell_quote (folder), *printed = g_build_filename (folder, "printed", NULL);
  g_autofree char *command = g_strdup_printf ("cd %s && cobc -x -free -w -O0 -flarger-redefines-ok %s "
                                              "oracle.cob && timeout -s KILL 20 ./oracle >printed",
                                              quoted, compiler->flags);
  char *bytes;
  gsize size;

  run (command);
  g_assert_true (g_file_get_contents (printed, &bytes, &size, NULL));
  return g_bytes_new_take (bytes, size);
}

static void
compare (const GPtrArray *records, const MrText *expected, GBytes *printed, const char *data, MrArena *arena)
{
  gsize left;
  const char *at = g_bytes_get_data (printed, &left);

  for (guint i = 0; i < records->len; i++) {
    const MrItem *record = records->pdata[i];
    gsize same = 0;

    while (same < MIN (expected[i].size, left) && at[same] == expected[i].data[same])
      same++;
    if (same < expected[i].size)
      g_error ("%s differs at byte %" G_GSIZE_FORMAT ": GnuCOBOL has %s, not %s\n%s", record->name, same,
               mr_text_show_bytes ((MrText){ at + same, left - same }, 12, arena),
               mr_text_show_bytes ((MrText){ expected[i].data + same, expected[i].size - same }, 12, arena),
               strstr (data, record->name));
    at += same;
    left -= same;
  }
  g_assert_cmpuint (left, ==, 0);
}

static void
test_dialect (gconstpointer data)
{
  const Compiler *compiler = data;
  g_autofree char *cobc = g_find_program_in_path ("cobc");

  if (!cobc) {
    g_test_skip ("GnuCOBOL is not installed");
    return;
  }
  g_autoptr (GRand) rand =
      g_rand_new_with_seed (compiler->dialect + (g_test_thorough () ? g_test_rand_int () : 0));
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) copybooks = g_string_new (NULL), moves = g_string_new (NULL);
  MrLayoutOptions options = mr_layout_options_unset;
  MrText expected[RECORDS];

  for (guint i = 0; i < RECORDS; i++) {
    g_autofree char *copybook = random_copybook (rand, mr_arena_printf (arena, "R%u", i), compiler->features);
    g_string_append (copybooks, copybook);
  }
  options.encoding = "ASCII";
  options.dialect = compiler->dialect;
  if (compiler->dialect == MR_DIALECT_FUJITSU)
    options.overpunch = MR_OVERPUNCH_ASCII;

  g_autoptr (MrLayout) layout = test_layout (copybooks->str, &options, NULL);
  g_assert_cmpuint (layout->records->len, ==, RECORDS);
  for (guint i = 0; i < RECORDS; i++) {
    const MrItem *record = layout->records->pdata[i];
    Filler filler = { rand, arena, moves,
                      memset (mr_arena_alloc (arena, record->size + 1), '~', record->size) };

    g_string_append_printf (moves, "MOVE ALL '~' TO %s\n", record->name);
    fill (&filler, record, 0, "");
    g_string_append_printf (moves, "DISPLAY %s\n", record->name);
    filler.record[record->size] = '\n';
    expected[i] = (MrText){ (char *) filler.record, record->size + 1 };
  }
  g_autoptr (GBytes) printed = compile_and_run (compiler, copybooks->str, moves->str);
  compare (layout->records, expected, printed, copybooks->str, arena);
}

int
main (int argc, char **argv)
{
  static const Compiler ibm = { MR_DIALECT_IBM, "-std=ibm -fsign=EBCDIC", COMMON },
                        gnucobol = { MR_DIALECT_GNUCOBOL, "", NATIVE },
                        microfocus = { MR_DIALECT_MICROFOCUS, "-std=mf -fsynchronized-clause=ignore",
                                       NATIVE | RANDOM_ANY_SYNC },
                        fujitsu = { MR_DIALECT_FUJITSU, "-fbinary-size=2-4-8", NATIVE };

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/gnucobol/ibm", &ibm, test_dialect);
  g_test_add_data_func ("/gnucobol/gnucobol", &gnucobol, test_dialect);
  g_test_add_data_func ("/gnucobol/microfocus", &microfocus, test_dialect);
  g_test_add_data_func ("/gnucobol/fujitsu", &fujitsu, test_dialect);
  return g_test_run ();
}
