/* The sorter and the tape, with any memory, with keys of awkward shapes, and with failing spill files. */
#include "engine/data/dice.h"
#include "engine/data/error.h"
#include "engine/io/sys.h"
#include "engine/store/keys.h"
#include "engine/store/parallel.h"
#include "engine/store/sorter.h"
#include "engine/store/tape.h"

#include <errno.h>

enum { BATCH = 300, PLENTY = 256 << 20 };

typedef enum { RANDOM, EQUAL, EMPTY, SKEWED, COMMON_START, STAIRS, HUGE_RECORDS, N_SHAPES } Shape;

/* Records whose sequence number is their index. */
typedef struct {
  MrArena *arena;
  MrRecord *records;
  guint32 count;
  MrSorter *sorter;
  GError **errors; /* of each batch */
} Input;

static MrText
make_key (Shape shape, MrDice *dice, MrArena *arena)
{
  guint64 bits = mr_dice_next (dice);
  int start = shape == COMMON_START ? 300 : shape == STAIRS ? (int) (bits % 600) : 0;

  if (shape == EMPTY)
    return mr_text_empty;
  if (shape == HUGE_RECORDS && bits % 100 == 0)
    start = 70000;
  bits = shape == EQUAL ? 0 : shape == SKEWED ? bits >> (bits % 8 ? 54 : bits / 8 % 64) : bits % 100000;
  return mr_text_of (mr_arena_printf (arena, "%*s%" G_GUINT64_FORMAT ".", start, "", bits));
}

static Input
make_input (Shape shape, guint32 count)
{
  Input input = { mr_arena_new (), .count = count };
  MrDice dice = shape;

  input.records = mr_arena_array (input.arena, MrRecord, count);
  for (guint32 i = 0; i < count; i++) {
    int width = shape == HUGE_RECORDS && i % 97 == 0 ? 90000 : i % 50 ? 0 : (int) (i / 50 % 20) + 245;
    MrText payload = i % 7 ? mr_text_of (mr_arena_printf (input.arena, "%*u", width, i)) : mr_text_empty;

    input.records[i] = (MrRecord){ make_key (shape, &dice, input.arena), i, payload };
  }
  return input;
}

/* The last batch comes first. */
static void
add_batch (gpointer data, gsize turn, guint worker)
{
  Input *input = data;
  guint32 end = input->count - (guint32) turn * BATCH, size = MIN (end, BATCH);

  mr_sorter_add (input->sorter, input->records + end - size, size, &input->errors[turn]);
}

static void
check_slice (const Input *input, MrSlice slice, const MrRecord **previous, MrArena *arena)
{
  const MrRecord *records = mr_slice_records (slice, arena);

  for (guint32 i = 0; i < slice.count; i++) {
    g_assert_cmpuint (records[i].sequence, <, input->count);

    const MrRecord *original = &input->records[records[i].sequence];
    g_assert_true (mr_text_equal (records[i].key, original->key));
    g_assert_true (mr_text_equal (records[i].payload, original->payload));
    if (*previous) {
      int order = mr_key_compare ((*previous)->key, original->key);

      g_assert_true (order < 0 || (order == 0 && *previous < original));
    }
    *previous = original;
  }
}

static gboolean
through_sorter (Input *input, MrWorkspace *workspace, GError **error)
{
  g_autoptr (MrSorter) sorter = input->sorter = mr_sorter_new (workspace, workspace->memory, error);
  g_autoptr (MrArena) arena = mr_arena_new ();
  guint32 n_batches = (input->count + BATCH - 1) / BATCH, seen = 0;
  const MrRecord *previous = NULL;
  MrSlice slice;

  input->errors = mr_arena_array0 (arena, GError *, n_batches);
  mr_parallel_for (workspace->threads, n_batches, add_batch, input);
  /* A sorter that has lost records must say so again when it is finished. */
  for (guint32 i = 0; i < n_batches; i++)
    g_clear_error (&input->errors[i]);
  if (!mr_sorter_finish (sorter, error))
    return FALSE;
  do {
    mr_arena_reset (arena);
    if (!mr_sorter_read (sorter, BATCH, arena, &slice, error))
      return FALSE;
    check_slice (input, slice, &previous, arena);
    seen += slice.count;
  } while (slice.count);
  g_assert_cmpuint (seen, ==, input->count);
  g_assert_cmpuint (mr_sorter_count (sorter), ==, input->count);
  return TRUE;
}

static gboolean
through_tape (Input *input, MrWorkspace *workspace, GError **error)
{
  g_autoptr (MrTape) tape = mr_tape_new (workspace, workspace->memory, error);
  g_autoptr (MrArena) arena = mr_arena_new ();
  guint32 seen = 0, count;

  for (guint32 i = 0; i < input->count; i++)
    if (!mr_tape_append (tape, &input->records[i].payload, 1, error))
      return FALSE;
  if (!mr_tape_finish (tape, error))
    return FALSE;
  do {
    const MrText *strings = mr_tape_read (tape, BATCH, arena, &count, error);

    if (!strings)
      return FALSE;
    g_assert_cmpuint (seen + count, <=, input->count);
    for (guint32 i = 0; i < count; i++)
      g_assert_true (mr_text_equal (strings[i], input->records[seen++].payload));
  } while (count);
  g_assert_cmpuint (seen, ==, input->count);
  return TRUE;
}

static gboolean (*const holders[]) (Input *, MrWorkspace *, GError **) = { through_sorter, through_tape };

static void
check (Shape shape, guint32 count, gsize memory, guint threads)
{
  Input input = make_input (shape, count);

  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++) {
    MrWorkspace workspace = { memory, threads, g_get_tmp_dir (), NULL, 0 };

    g_assert_true (holders[i](&input, &workspace, NULL));
    g_assert_cmpint (workspace.spilled > 0, ==, memory < PLENTY);
  }
  mr_arena_free (input.arena);
}

static void
test_shapes (void)
{
  for (Shape shape = 0; shape < N_SHAPES; shape++) {
    for (guint32 count = 0; count < 100; count = count * 3 + 1)
      check (shape, count, PLENTY, 2);
    check (shape, 4000, PLENTY, 1);
    check (shape, 4000, 1, 64);
    check (shape, 10000, 100 << 10, 3);
  }
}

static void
test_threads_share_a_sort (void)
{
  check (SKEWED, 140000, PLENTY, 3);
  check (EQUAL, 70000, PLENTY, 2);
}

static guint calls_left;
static gboolean persistent;

/* Every transfer is also cut short. */
static int
fail_in_turn (MrSysCall call, gsize *size)
{
  *size = MIN (*size, 5000);
  if (call == MR_SYS_CLOSE || (calls_left == 0 && !persistent))
    return 0;
  return calls_left == 0 || --calls_left == 0 ? ENOSPC : 0;
}

static void
test_each_call_fails_in_turn (void)
{
  Input input = make_input (RANDOM, 2000);

  mr_sys_set_hook (fail_in_turn);
  for (guint round = 0; round < 2 * G_N_ELEMENTS (holders); round++) {
    g_autoptr (GError) error = NULL;
    guint number = 0;

    persistent = round % 2;
    for (;; g_clear_error (&error)) {
      MrWorkspace workspace = { 16 << 10, 1, g_get_tmp_dir (), NULL, 0 };

      calls_left = ++number;
      if (holders[round / 2](&input, &workspace, &error))
        break;
      g_assert_error (error, MR_ERROR, MR_ERROR_IO);
      g_assert_true (g_str_has_prefix (error->message, workspace.folder));
      g_assert_nonnull (strstr (error->message, g_strerror (ENOSPC)));
    }
    g_assert_cmpuint (calls_left, >, 0);
    g_assert_cmpuint (number, >, 5);
  }
  mr_sys_set_hook (NULL);
  mr_arena_free (input.arena);
}

static void
test_a_cancel_stops_spilling (void)
{
  g_autoptr (MrCancel) cancel = mr_cancel_new (NULL);
  MrWorkspace workspace = { 1, 1, g_get_tmp_dir (), cancel, 0 };
  Input input = make_input (RANDOM, 2000);

  mr_cancel_set (cancel);
  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_false (holders[i](&input, &workspace, &error));
    g_assert_error (error, MR_ERROR, MR_ERROR_STOPPED);
  }
  mr_arena_free (input.arena);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/store/shapes", test_shapes);
  g_test_add_func ("/store/threads-share-a-sort", test_threads_share_a_sort);
  g_test_add_func ("/store/each-call-fails-in-turn", test_each_call_fails_in_turn);
  g_test_add_func ("/store/cancel", test_a_cancel_stops_spilling);
  return g_test_run ();
}
