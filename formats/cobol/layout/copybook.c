/* A copybook does not say where its margins are. So each file is parsed under the readings that its lines
 * leave open, and where more than one makes sense, what stands in the margins decides. */
#include "formats/cobol/layout/copybook.h"

#include "engine/data/error.h"
#include "engine/io/input.h"

#include <glib/gstdio.h>

typedef struct {
  MrDraft *draft;
  const MrCopybook *copybook;
  gsize first_entry; /* in the draft */
  gsize bytes;
  guint copies;
} Reader;

/* A file that is being read, and the chain of those that copy it. */
typedef struct Source Source;
struct Source {
  const char *path;
  MrText text;
  GStatBuf identity;
  const MrEntry *copy; /* the statement that asks for it, or NULL */
  const Source *outer;
  guint depth;
};

typedef struct {
  gboolean parsed;
  gboolean ambiguous; /* it failed because two readings parse */
  MrTokens tokens;
  MrEntries entries;
  guint line; /* of the failure */
  const char *why;
} Attempt;

/* Margins */

static gboolean
replace (const Source *source, MrArena *arena, MrTokens *tokens, GError **error)
{
  for (; source->copy; source = source->outer)
    if (!mr_replacing_apply (source->copy->replacements, source->copy->n_replacements, MR_LARGEST_COPYBOOK,
                             arena, tokens))
      return mr_fail (error, MR_ERROR_INVALID, "REPLACING makes this file larger than %d bytes",
                      MR_LARGEST_COPYBOOK);
  return TRUE;
}

static Attempt
attempt (const Reader *reader, const Source *source, gboolean free, MrRightMargin right)
{
  MrArena *arena = reader->draft->arena;
  g_autoptr (GError) error = NULL;
  Attempt result = { .line = 1 };

  result.parsed = mr_tokens_read (source->text, (MrMarginReading){ free, right }, arena, &result.tokens,
                                  &result.line, &error)
                  && replace (source, arena, &result.tokens, &error)
                  && mr_entries_parse (&result.tokens, arena, &result.entries, &result.line, &error);
  if (error)
    result.why = mr_arena_printf (arena, "%s", error->message);
  return result;
}

/* Of two failures, the one that came later is more likely the true fault. */
static Attempt
better (Attempt first, Attempt second)
{
  return first.parsed || (!second.parsed && first.line >= second.line) ? first : second;
}

static gboolean
same_tokens (const MrTokens *a, const MrTokens *b)
{
  for (gsize i = 0; i < a->count; i++)
    if (!mr_token_equal (&a->tokens[i], &b->tokens[i]))
      return FALSE;
  return TRUE;
}

/* The last entry may lack its period, but not because the margin cut it off. */
static Attempt
attempt_cut (const Reader *reader, const Source *source, gboolean free, const Attempt *uncut)
{
  Attempt cut = attempt (reader, source, free, MR_RIGHT_CUT);
  const MrTokens *tokens = &cut.tokens;

  if (cut.parsed && tokens->count > 1 && tokens->tokens[tokens->count - 2].kind != MR_TOKEN_PERIOD
      && uncut->tokens.count > 1 && uncut->tokens.tokens[uncut->tokens.count - 2].kind == MR_TOKEN_PERIOD)
    return *uncut;
  return cut;
}

static Attempt
read_free (const Reader *reader, const Source *source, const MrMarginUse *use)
{
  Attempt best = attempt (reader, source, TRUE, MR_RIGHT_OPEN);

  if (!best.parsed && use->text_at_right)
    best = better (best, attempt (reader, source, TRUE, MR_RIGHT_NUMBERED));
  if (!best.parsed && use->text_at_right)
    best = better (best, attempt_cut (reader, source, TRUE, &best));
  return best;
}

static Attempt
read_fixed (const Reader *reader, const Source *source, const MrMarginUse *use)
{
  Attempt numbered = attempt (reader, source, FALSE, MR_RIGHT_NUMBERED);

  if (!use->text_at_right)
    return numbered;

  Attempt cut = attempt_cut (reader, source, FALSE, &numbered);
  if (!cut.parsed || !numbered.parsed) {
    Attempt best = better (cut, numbered);
    return best.parsed ? best : better (best, attempt (reader, source, FALSE, MR_RIGHT_OPEN));
  }
  if (use->code_at_right || same_tokens (&cut.tokens, &numbered.tokens))
    return numbered;
  return (Attempt){ .ambiguous = TRUE,
                    .line = use->text_at_right,
                    .why = "the copybook makes sense both with and without what stands after column 72. Set "
                           "`margins` to fixed to ignore that, or to long to read it" };
}

static Attempt
read_entries (const Reader *reader, const Source *source)
{
  int margins = reader->copybook->margins;

  if (margins != MR_UNSET)
    return attempt (reader, source, margins == MR_MARGINS_FREE,
                    margins == MR_MARGINS_FIXED ? MR_RIGHT_CUT : MR_RIGHT_OPEN);

  /* What is in the sequence area is most unlikely to parse as COBOL by chance. */
  MrMarginUse use = mr_tokens_survey (source->text);
  Attempt free = use.words_at_left ? read_free (reader, source, &use) : (Attempt){ 0 };
  if (free.parsed)
    return free;

  Attempt fixed = read_fixed (reader, source, &use);
  if (fixed.parsed && use.star_at_left && !use.words_at_left)
    mr_draft_note (
        reader->draft,
        "%s:%u: this line is read as code, since its * is not in column 7. If it is a comment, set "
        "`margins` to free",
        source->path, use.star_at_left);
  if (fixed.parsed || fixed.ambiguous)
    return fixed;
  return use.words_at_left ? better (free, fixed) : better (fixed, read_free (reader, source, &use));
}

static const char *
encoding_hint (MrText text)
{
  gsize zeros = 0, ebcdic_spaces = 0;

  for (gsize i = 0; i < text.size; i++) {
    zeros += text.data[i] == 0;
    ebcdic_spaces += text.data[i] == 0x40;
  }
  if (ebcdic_spaces > text.size / 8)
    return ". This file seems to be in EBCDIC: if it is the copybook, convert it with `iconv -f IBM037 | "
           "fold "
           "-w 80`";
  return zeros > text.size / 4 ? ". This file seems to be in UTF-16: save it as UTF-8" : "";
}

/* COPY */

/* The file in `folder` that has this name in any case, with one of the usual extensions or none. */
static char *
find_in_folder (const char *folder, const char *name)
{
  static const char *const extensions[] = { "", ".cpy", ".cbl", ".cob", ".copy", ".cpb", ".inc", ".txt" };
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  gsize length = strlen (name), best_rank = G_MAXSIZE;
  char *best = NULL;

  for (const char *file; listing && (file = g_dir_read_name (listing));) {
    for (gsize i = 0; i < G_N_ELEMENTS (extensions) && g_ascii_strncasecmp (file, name, length) == 0; i++) {
      gsize rank = i + (strncmp (file, name, length) == 0 ? 0 : G_N_ELEMENTS (extensions));
      g_autofree char *path = g_build_filename (folder, file, NULL);

      if (g_ascii_strcasecmp (file + length, extensions[i]) == 0 && g_file_test (path, G_FILE_TEST_IS_REGULAR)
          && (rank < best_rank || (rank == best_rank && g_strcmp0 (path, best) < 0))) {
        g_free (best);
        best = g_steal_pointer (&path);
        best_rank = rank;
      }
    }
  }
  return best;
}

static char *
find_beside (const char *path, const char *library, const char *name)
{
  g_autofree char *home = g_path_get_dirname (path);
  g_autofree char *wanted =
      g_path_is_absolute (name) ? g_strdup (name) : g_build_filename (home, library, name, NULL);
  g_autofree char *folder = g_path_get_dirname (wanted), *file = g_path_get_basename (wanted);

  return find_in_folder (folder, file);
}

static gboolean read_source (Reader *reader, Source *source, GError **error);

static gboolean
read_copy (Reader *reader, const Source *outer, const MrEntry *copy, GError **error)
{
  g_autofree char *path = copy->library ? find_beside (outer->path, copy->library, copy->name) : NULL;

  if (!path)
    path = find_beside (outer->path, "", copy->name);
  if (!path)
    return mr_fail (error, MR_ERROR_INVALID, "%s: COPY %s: there is no such file. Put %s.cpy beside this one",
                    copy->where, copy->name, copy->name);
  if (outer->depth == MR_DEEPEST_COPY || ++reader->copies > MR_MOST_COPIES)
    return mr_fail (error, MR_ERROR_INVALID, "%s: COPY may be nested %d deep and used %d times at most",
                    copy->where, MR_DEEPEST_COPY, MR_MOST_COPIES);
  return read_source (reader, &(Source){ path, .copy = copy, .outer = outer, .depth = outer->depth + 1 },
                      error);
}

static gboolean
copies_itself (Source *source)
{
  if (g_stat (source->path, &source->identity) != 0)
    return FALSE;
  for (const Source *outer = source->outer; outer; outer = outer->outer)
    if (outer->identity.st_dev == source->identity.st_dev
        && outer->identity.st_ino == source->identity.st_ino)
      return TRUE;
  return FALSE;
}

/* Entries */

static const char *
name_of_file (const char *path, MrArena *arena)
{
  g_autofree char *name = g_filename_display_basename (path);
  const char *extension = strrchr (name, '.');

  return mr_arena_printf (arena, "%.*s", (int) (extension && extension > name ? extension - name : G_MAXINT),
                          name);
}

static gboolean
has_item (const Reader *reader)
{
  const MrEntries *all = &reader->draft->entries;

  for (gsize i = all->count; i > reader->first_entry; i--)
    if (all->entries[i - 1].level < MR_LEVEL_CONSTANT)
      return TRUE;
  return FALSE;
}

/* Items that come before any 01 level get one. */
static gboolean
add_entry (Reader *reader, const MrEntry *entry, GError **error)
{
  MrDraft *draft = reader->draft;

  if (entry->level > MR_LEVEL_RECORD && entry->level <= MR_LEVEL_DEEPEST && !has_item (reader)) {
    MrEntry record = { .level = MR_LEVEL_RECORD,
                       .name = name_of_file (reader->copybook->path, draft->arena),
                       .where = entry->where };

    if (!mr_draft_add (draft, &record, error))
      return FALSE;
  }
  return mr_draft_add (draft, entry, error);
}

static gboolean
read_source (Reader *reader, Source *source, GError **error)
{
  if (copies_itself (source))
    return mr_fail (error, MR_ERROR_INVALID, "%s: COPY %s leads back to a file that is being copied already",
                    source->copy->where, source->copy->name);

  g_autoptr (GString) text = mr_input_slurp (source->path, MR_LARGEST_COPYBOOK, error);
  if (!text)
    return FALSE;
  if ((reader->bytes += text->len) > MR_LARGEST_COPYBOOK)
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s: a copybook may have %d bytes at most, with all that it copies", source->path,
                    MR_LARGEST_COPYBOOK);
  source->text = (MrText){ text->str, text->len };

  Attempt read = read_entries (reader, source);
  if (!read.parsed)
    return mr_fail (error, MR_ERROR_INVALID, "%s:%u: %s%s", source->path, read.line, read.why,
                    encoding_hint (source->text));
  for (gsize i = 0; i < read.entries.count; i++) {
    MrEntry *entry = &read.entries.entries[i];

    entry->where = mr_arena_printf (reader->draft->arena, "%s:%u", source->path, entry->line);
    if (entry->level == MR_LEVEL_COPY ? !read_copy (reader, source, entry, error)
                                      : !add_entry (reader, entry, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
rename_record (const Reader *reader, GError **error)
{
  const MrEntries *all = &reader->draft->entries;
  const MrCopybook *copybook = reader->copybook;
  guint records = 0;

  for (gsize i = reader->first_entry; i < all->count; i++)
    if (all->entries[i].level == MR_LEVEL_RECORD && records++ == 0)
      all->entries[i].name = mr_arena_printf (reader->draft->arena, "%s", copybook->name);
  return records == 1
         || mr_fail (error, MR_ERROR_INVALID, "%s has %u records, so it cannot take the one name %s",
                     copybook->path, records, copybook->name);
}

gboolean
mr_copybook_read (MrDraft *draft, const MrCopybook *copybook, GError **error)
{
  Reader reader = { draft, copybook, .first_entry = draft->entries.count };

  if (!read_source (&reader, &(Source){ .path = copybook->path }, error))
    return FALSE;
  if (!has_item (&reader))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s describes no data. A copybook has lines such as `05 NAME PIC X(20).`",
                    copybook->path);
  return !copybook->name || rename_record (&reader, error);
}
