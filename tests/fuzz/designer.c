/* A question of the designer's page. The name of the bundle's first part says which. */
#include "designer/answers/answer.h"
#include "engine/io/input.h"
#include "formats/json/scan.h"
#include "tests/fuzz/bundle.h"
#include "tests/fuzz/target.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void
assert_is_json (int fd)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  gsize size = lseek (fd, 0, SEEK_END);
  char *text = mr_arena_alloc0 (arena, size + 1);
  MrJsonScanner scanner = mr_json_scanner ((MrText){ text, size }, arena);

  g_assert_cmpint (pread (fd, text, size, 0), ==, size);
  g_assert_true (g_utf8_validate_len (text, size, NULL));
  do
    g_assert_true (mr_json_skip_value (&scanner));
  while (mr_json_peek (&scanner) == '{');
  g_assert_true (mr_json_expect_end (&scanner));
}

static void
move_descriptor (int from, int to)
{
  g_assert_cmpint (dup2 (from, to), ==, to);
  close (from);
}

gboolean
fuzz_designer (MrText input)
{
  FuzzBundle bundle;
  const char *name = fuzz_bundle_lay_out (input, &bundle);

  /* One would run the job, and the other never ends. */
  if (!name || mr_name_equal (name, "run") || mr_name_equal (name, "watch") || strchr (name, '!'))
    return FALSE;

  int old_input = dup (STDIN_FILENO), old_output = dup (STDOUT_FILENO), answer = memfd_create ("answer", 0);
  move_descriptor (open (name, O_RDONLY), STDIN_FILENO);
  dup2 (answer, STDOUT_FILENO);

  int code = mr_answering_run (name, fuzz_deadline);
  move_descriptor (old_input, STDIN_FILENO);
  move_descriptor (old_output, STDOUT_FILENO);
  assert_is_json (answer);
  close (answer);
  return code == MR_EXIT_DONE;
}
