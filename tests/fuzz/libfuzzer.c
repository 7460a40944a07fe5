/* What libFuzzer calls. fuzz.py starts the program in the target's folder, with FUZZ_TARGET and FUZZ_WORDS,
 * and with a limit on processor time, at which the run ends well. */
#include "tests/fuzz/fence.h"
#include "tests/fuzz/mutate.h"

#include <signal.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);
gsize LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize most, unsigned seed);
gsize LLVMFuzzerCustomCrossOver (const guint8 *data, gsize size, const guint8 *other, gsize other_size,
                                 guint8 *out, gsize most, unsigned seed);
gsize LLVMFuzzerMutate (guint8 *data, gsize size, gsize most);
void __lsan_do_leak_check (void); /* NOLINT(bugprone-reserved-identifier) */

static const FuzzTarget *target;
static FuzzMutator mutator;
static volatile sig_atomic_t is_time;

static void
on_time (int number)
{
  is_time = TRUE;
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_autofree char *folder = g_get_current_dir ();

  mutator = (FuzzMutator){ g_rand_new_with_seed (0), g_strsplit (g_getenv ("FUZZ_WORDS"), " ", 0),
                           LLVMFuzzerMutate };
  target = fuzz_start (g_getenv ("FUZZ_TARGET"));
  signal (SIGXCPU, on_time);
  fuzz_fence_in (folder);
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  /* libFuzzer stops at this signal, but then looks for no leaks. */
  if (is_time) {
    __lsan_do_leak_check ();
    raise (SIGUSR1);
  }
  fuzz_run (target, (MrText){ (const char *) data, size });
  return 0;
}

static gsize
mutate (MrText input, const MrText *other, guint8 *out, gsize most)
{
  g_autoptr (GString) changed = fuzz_mutate (&mutator, target, input, other);
  gsize size = MIN (changed->len, most);

  memcpy (out, changed->str, size);
  return size;
}

gsize
LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize most, unsigned seed)
{
  g_rand_set_seed (mutator.random, seed);
  return mutate ((MrText){ (char *) data, size }, NULL, data, most);
}

gsize
LLVMFuzzerCustomCrossOver (const guint8 *data, gsize size, const guint8 *other, gsize other_size, guint8 *out,
                           gsize most, unsigned seed)
{
  g_rand_set_seed (mutator.random, seed);
  /* libFuzzer would make half of all changes in this way. */
  return fuzz_chance (&mutator, 80) ? 0
                                    : mutate ((MrText){ (const char *) data, size },
                                              &(MrText){ (const char *) other, other_size }, out, most);
}
