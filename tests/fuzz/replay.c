/* replay TARGET [--cut BYTES] FILE...
 *
 * Runs a target on each file, and prints how many were good inputs. With --cut, each input or part of one
 * that is no longer than that is also cut short at every byte. */
#include "tests/fuzz/bundle.h"
#include "tests/fuzz/target.h"

#include <stdio.h>

/* In a block of its own size, for a sanitizer's sake. */
static gboolean
run_copy (const FuzzTarget *target, const char *data, gsize size)
{
  g_autofree char *copy = memcpy (g_malloc (MAX (size, 1)), data, size);

  return fuzz_run (target, (MrText){ copy, size });
}

/* Many samples share a file. */
static gboolean
is_new (MrText bytes)
{
  static GHashTable *seen;

  if (!seen)
    seen = g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  return g_hash_table_add (seen, g_bytes_new (bytes.data, bytes.size));
}

static void
cut_parts (const FuzzTarget *target, FuzzBundle *bundle, gsize most)
{
  for (FuzzPart *part = bundle->parts; part < bundle->parts + bundle->count; part++) {
    gsize size = part->bytes.size;

    /* A job that is cut short gets no further than libxml2, whatever the target. */
    if (size > most || !is_new (part->bytes)
        || (g_str_has_prefix (part->bytes.data, "<job") && !g_str_equal (target->name, "job")))
      continue;
    for (part->bytes.size = 0; part->bytes.size < size; part->bytes.size++) {
      g_autoptr (GString) input = fuzz_bundle_write (bundle);

      run_copy (target, input->str, input->len);
    }
    part->bytes.size = size;
  }
}

static void
cut (const FuzzTarget *target, MrText input, gsize most)
{
  FuzzBundle bundle;

  if (target->shape == FUZZ_BUNDLE && fuzz_bundle_read (input, &bundle))
    cut_parts (target, &bundle, most);
  else
    for (gsize size = 0; input.size <= most && size < input.size; size++)
      run_copy (target, input.data, size);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_get_current_dir ();
  const FuzzTarget *target = fuzz_start (argv[1]);
  gsize most = 0;
  guint good = 0;

  for (int i = 2; i < argc; i++) {
    if (g_str_equal (argv[i], "--cut") && i + 1 < argc) {
      most = g_ascii_strtoull (argv[++i], NULL, 10);
      continue;
    }

    g_autofree char *path = g_canonicalize_filename (argv[i], folder), *data = NULL;
    gsize size;
    fprintf (stderr, "%s\n", path);
    g_assert_true (g_file_get_contents (path, &data, &size, NULL));
    good += run_copy (target, data, size);
    cut (target, (MrText){ data, size }, most);
  }
  printf ("%u\n", good);
  return 0;
}
