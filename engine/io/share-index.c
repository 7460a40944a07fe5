#include "engine/io/share-index.h"

#include "engine/data/error.h"

#define FIRST_LINE MR_INDEX_START "1\n"

enum { WORD = sizeof (guint64), HEAD = sizeof FIRST_LINE - 1, LEAST_SIZE = HEAD + 3 * WORD };

MrShareIndex *
mr_share_index_new (guint64 n_shares, guint64 n_files)
{
  MrShareIndex index = { n_shares, n_files, g_new0 (MrIndexedFile, n_files), g_new0 (MrFrameMark, n_shares) };

  return g_memdup2 (&index, sizeof index);
}

void
mr_share_index_free (MrShareIndex *index)
{
  g_free (index->files);
  g_free (index->marks);
  g_free (index);
}

/* Copies structs that are nothing but words, to or from the order of the bytes. Gives `size`. */
static gsize
copy_words (void *to, const void *from, gsize size)
{
  for (gsize at = 0; at < size; at += WORD) {
    guint64 word;

    memcpy (&word, (const char *) from + at, WORD);
    word = GUINT64_TO_LE (word);
    memcpy ((char *) to + at, &word, WORD);
  }
  return size;
}

static guint64
word_at (const void *bytes)
{
  guint64 word;

  copy_words (&word, bytes, WORD);
  return word;
}

guint64
mr_share_index_hash (const void *data, gsize size)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];

  g_checksum_update (sum, data, (gssize) size);
  g_checksum_get_digest (sum, digest, &(gsize){ sizeof digest });
  return word_at (digest);
}

static gsize
size_for (guint64 n_shares, guint64 n_files)
{
  return LEAST_SIZE + n_files * sizeof (MrIndexedFile) + n_shares * sizeof (MrFrameMark);
}

GBytes *
mr_share_index_write (const MrShareIndex *index)
{
  gsize size = size_for (index->n_shares, index->n_files);
  char *bytes = g_malloc (size), *at = mempcpy (bytes, FIRST_LINE, HEAD);

  at += copy_words (at, &index->n_shares, WORD);
  at += copy_words (at, &index->n_files, WORD);
  at += copy_words (at, index->files, index->n_files * sizeof (MrIndexedFile));
  at += copy_words (at, index->marks, index->n_shares * sizeof (MrFrameMark));
  copy_words (at, &(guint64){ mr_share_index_hash (bytes, at - bytes) }, WORD);
  return g_bytes_new_take (bytes, size);
}

static const char *
find_flaw (const char *bytes, gsize size)
{
  if (size < HEAD || memcmp (bytes, MR_INDEX_START, strlen (MR_INDEX_START)) != 0)
    return "is not one that Millrace has made of these files";
  if (memcmp (bytes, FIRST_LINE, HEAD) != 0)
    return "is in the format of another version of Millrace";
  if (size < LEAST_SIZE || word_at (bytes + size - WORD) != mr_share_index_hash (bytes, size - WORD))
    return "is damaged";

  guint64 n_shares = word_at (bytes + HEAD), n_files = word_at (bytes + HEAD + WORD);
  return n_shares > size || n_files > size || size_for (n_shares, n_files) != size ? "is damaged" : NULL;
}

MrShareIndex *
mr_share_index_read (GBytes *bytes, GError **error)
{
  gsize size;
  const char *at = g_bytes_get_data (bytes, &size), *flaw = find_flaw (at, size);

  if (flaw) {
    mr_fail (error, MR_ERROR_INVALID, "the index %s. Make it anew", flaw);
    return NULL;
  }

  MrShareIndex *index = mr_share_index_new (word_at (at + HEAD), word_at (at + HEAD + WORD));
  at += HEAD + 2 * WORD;
  at += copy_words (index->files, at, index->n_files * sizeof (MrIndexedFile));
  copy_words (index->marks, at, index->n_shares * sizeof (MrFrameMark));
  return index;
}
