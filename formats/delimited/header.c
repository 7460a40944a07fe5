#include "formats/delimited/header.h"

#include "engine/data/error.h"
#include "formats/delimited/names.h"
#include "formats/text/cell-reader.h"

enum {
  MOST_TITLE_LINES = 50,
  MOST_RECORD_LINES = 256, /* that are looked at for the end of one record */
  SAMPLE_LINES = 16,
  N_USUAL = 4,
};

static const MrText usual_separators[N_USUAL] = { { ",", 1 }, { ";", 1 }, { "\t", 1 }, { "|", 1 } };

typedef struct {
  MrTextSource *source;
  const MrHeaderQuery *query;
  MrArena *arena;
  MrText line_end;
  MrDialect dialects[N_USUAL]; /* those that the file may have */
  guint n_dialects;
} Search;

/* The next record, as one dialect has it. */
typedef struct {
  MrDialect dialect;
  guint64 line;
  MrText text;
  guint n_lines;
  MrSplitting split;
  const char **names;
  MrNameMatch match;
} Candidate;

static gboolean fail_at (const Search *search, guint64 line, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

static gboolean
fail_at (const Search *search, guint64 line, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  const char *reason = mr_arena_vprintf (search->arena, format, args);
  va_end (args);
  return mr_fail (error, MR_ERROR_DATA, "%s: line %" G_GUINT64_FORMAT ": %s",
                  mr_text_source_name (search->source), line, reason);
}

static gboolean
peek_line (const Search *search, MrText *line, gboolean *ended, GError **error)
{
  if (!mr_text_source_peek (search->source, 1, search->arena, line, error))
    return FALSE;
  *ended = line->size == 0;
  *line = mr_text_chomp (*line, search->line_end);
  return TRUE;
}

static gboolean
is_blank (const Search *search, MrText line)
{
  for (guint i = 0; i < search->n_dialects; i++)
    if (mr_delimited_is_blank (&search->dialects[i], line))
      return TRUE;
  return FALSE;
}

/* Excel's first line `sep=;` names the separator. A parameter that does so too has the last word. */
static gboolean
obey_sep_line (Search *search, MrText line)
{
  if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"')
    line = (MrText){ line.data + 1, 5 };
  if (line.size != 5 || g_ascii_strncasecmp (line.data, "sep=", 4) != 0 || g_ascii_isalnum (line.data[4])
      || line.data[4] == search->query->dialect.quote)
    return FALSE;
  if (search->query->dialect.separator.size == 0) {
    search->dialects[0].separator = (MrText){ line.data + 4, 1 };
    search->n_dialects = 1;
  }
  return TRUE;
}

/* Without a header, blank lines are rows for the reader to judge. */
static gboolean
drop_preamble (Search *search, gboolean *ended, GError **error)
{
  MrText line;

  if (!peek_line (search, &line, ended, error)
      || (obey_sep_line (search, line) && !mr_text_source_drop (search->source, 1, error)))
    return FALSE;
  for (MrArenaMark mark = mr_arena_mark (search->arena);; mr_arena_rewind (search->arena, mark)) {
    if (!peek_line (search, &line, ended, error))
      return FALSE;
    if (*ended || !search->query->has_header || !is_blank (search, line))
      return TRUE;
    if (!mr_text_source_drop (search->source, 1, error))
      return FALSE;
  }
}

/* As in `id, name, town`. */
static gboolean
is_spaced (MrText text, MrText separator, gsize cells, MrArena *arena)
{
  const char *spaced = mr_arena_printf (arena, "%.*s ", (int) separator.size, separator.data);

  return cells > 1 && *text.data != ' ' && mr_separator_count (text, mr_text_of (spaced)) == cells - 1
         && mr_separator_count (text, separator) == cells - 1;
}

static gboolean
read_candidate (const Search *search, const MrDialect *dialect, Candidate *candidate, GError **error)
{
  MrText text = { 0 };
  gsize size = 0;

  for (guint lines = 1; !size && lines <= MOST_RECORD_LINES; lines *= 2) {
    gsize before = text.size;

    if (!mr_text_source_peek (search->source, lines, search->arena, &text, error))
      return FALSE;
    size = text.size == before ? before : mr_delimited_measure (dialect, text, search->line_end);
  }
  text = mr_text_chomp ((MrText){ text.data, size ? size : text.size }, search->line_end);
  *candidate = (Candidate){ .dialect = *dialect,
                            .line = mr_text_source_line (search->source),
                            .text = text,
                            .n_lines = 1 + mr_separator_count (text, search->line_end),
                            .split = mr_delimited_split (dialect, text, NULL, 0, search->arena) };

  candidate->dialect.spaced = !search->query->keeps_spaces
                              && is_spaced (text, dialect->separator, candidate->split.count, search->arena);

  guint count = MIN (candidate->split.filled, MR_MOST_DELIMITED_COLUMNS);
  MrText *cells = mr_arena_array (search->arena, MrText, count);
  mr_delimited_split (dialect, text, cells, count, search->arena);
  candidate->names =
      mr_names_of_cells (cells, count, !search->query->schema || search->query->learned, search->arena);
  return TRUE;
}

/* What would make any other complaint beside the point. */
static gboolean
check_candidate (const Search *search, const Candidate *candidate, GError **error)
{
  const char *why =
      mr_text_check_utf8 (candidate->text, mr_text_source_encoding (search->source), search->arena);

  if (candidate->text.size >= 4 && memcmp (candidate->text.data, "PK\3\4", 4) == 0)
    why = "this is a ZIP archive or a workbook, not text. Unpack it, or save it as CSV";
  else if (memchr (candidate->text.data, '\0', candidate->text.size))
    why = "the header holds NUL bytes. If the file is text, set its `encoding`, such as UTF-16LE";
  else if (!why && candidate->split.flaw)
    why = mr_split_explain (&candidate->split, search->arena);
  else if (!why && candidate->split.count > MR_MOST_DELIMITED_COLUMNS)
    why = mr_arena_printf (search->arena, "has more than the limit of %d cells", MR_MOST_DELIMITED_COLUMNS);
  return !why || fail_at (search, candidate->line, error, "%s", why);
}

static void
place_in_order (MrHeader *header, guint count, MrArena *arena)
{
  header->count = header->width = header->least = count;
  header->places = mr_arena_array (arena, guint, count);
  for (guint i = 0; i < count; i++)
    header->places[i] = i;
}

/* Declared columns */

static gboolean
match_line (const Search *search, Candidate *best, GError **error)
{
  for (guint i = 0; i < search->n_dialects; i++) {
    Candidate candidate;

    if (!read_candidate (search, &search->dialects[i], &candidate, error))
      return FALSE;
    candidate.match = mr_names_match (candidate.names, search->query->schema, search->arena);
    if (i == 0 || candidate.match.found > best->match.found
        || (candidate.match.found == best->match.found && candidate.split.count > best->split.count))
      *best = candidate;
    if (!best->match.missing && best->split.count > 1)
      break;
  }
  return TRUE;
}

static gboolean
fail_missing (const Search *search, const Candidate *best, GError **error)
{
  g_autofree char *hint = mr_suggest (best->match.missing, best->names);

  return check_candidate (search, best, error)
         && fail_at (search, best->line, error, "the header has no column \"%s\".%s%s", best->match.missing,
                     hint,
                     best->match.found ? ""
                     : best->split.count == 1 && search->query->schema->count > 1
                         ? " If it has another separator, set `separator`. If the file has no header, set "
                           "header=\"false\"."
                         : " If the file has no header, set header=\"false\".");
}

/* Lines above the header that are as full as it is may be rows, which must not be lost. */
static gboolean
check_title (const Search *search, const Candidate *found, const MrText *title, guint n_title, GError **error)
{
  guint n_full = 0;

  for (guint i = 0; i < n_title; i++)
    n_full +=
        mr_delimited_split (&found->dialect, title[i], NULL, 0, search->arena).filled >= found->split.filled;
  return n_full <= (search->query->schema->count > 1 && found->split.filled <= 2 ? 2 : 0)
         || fail_at (search, found->line, error,
                     "this seems to be the header, but lines above it seem to be rows. To pass over them, "
                     "set skip=\"%" G_GUINT64_FORMAT "\"",
                     found->line - 1);
}

static gboolean
accept_header (const Search *search, const Candidate *found, MrHeader *header, GError **error)
{
  guint count = search->query->schema->count;

  if (!check_candidate (search, found, error))
    return FALSE;
  if (found->match.twice)
    return fail_at (search, found->line, error,
                    "the header has the column \"%s\" twice. To take columns by their place, set "
                    "header=\"false\" and skip=\"%" G_GUINT64_FORMAT "\"",
                    found->match.twice, found->line);
  if (search->query->learned && found->split.filled > count)
    return fail_at (search, found->line, error,
                    "the header has %zu columns, and the first file's had %u. Declare the columns to read",
                    found->split.filled, count);
  header->dialect = found->dialect;
  header->width = found->split.count;
  header->least = found->split.filled;
  header->count = count;
  header->places = found->match.places;
  return mr_text_source_drop (search->source, found->n_lines, error);
}

/* The header is the first line that has all the names. One that has most of them ends the search. */
static gboolean
find_header (const Search *search, MrHeader *header, GError **error)
{
  MrText title[MOST_TITLE_LINES];
  Candidate best = { 0 }, candidate;
  gboolean ended = FALSE;

  for (guint n = 0; n < MOST_TITLE_LINES && 2 * best.match.found <= search->query->schema->count; n++) {
    if (!peek_line (search, &title[n], &ended, error) || !match_line (search, &candidate, error))
      return FALSE;
    if (!candidate.match.missing) {
      header->title_lines = n;
      return check_title (search, &candidate, title, n, error)
             && accept_header (search, &candidate, header, error);
    }
    if (n == 0 || candidate.match.found > best.match.found)
      best = candidate;
    if (ended || !mr_text_source_drop (search->source, 1, error))
      break;
  }
  return !*error && fail_missing (search, &best, error);
}

/* What the first records tell */

typedef struct {
  MrSplitting splits[SAMPLE_LINES]; /* of those that are not blank */
  guint lines[SAMPLE_LINES];        /* the lines before each */
  guint count;
  guint agreeing; /* those that have as many cells as the first */
} Sample;

static Sample
take_sample (const Search *search, const MrDialect *dialect, MrText text)
{
  Sample sample = { 0 };

  for (guint line = 0; text.size && sample.count < SAMPLE_LINES;) {
    gsize size = mr_delimited_measure (dialect, text, search->line_end);
    MrText record = { text.data, size ? size : text.size };
    MrSplitting split =
        mr_delimited_split (dialect, mr_text_chomp (record, search->line_end), NULL, 0, search->arena);

    if (split.filled && (!split.flaw || sample.count == 0)) {
      sample.splits[sample.count] = split;
      sample.lines[sample.count++] = line;
      sample.agreeing += !split.flaw && split.count == sample.splits[0].count;
    }
    line += mr_separator_count (record, search->line_end);
    text = (MrText){ text.data + record.size, text.size - record.size };
  }
  return sample;
}

static guint
score (const Search *search, const Sample *sample)
{
  const MrSchema *schema = search->query->schema;

  if (sample->splits[0].count < 2 || sample->splits[0].flaw)
    return 0;
  return sample->agreeing + (schema && sample->splits[0].count == schema->count ? SAMPLE_LINES : 0);
}

static const char *
show_separator (const Search *search, guint i)
{
  return mr_text_show (search->dialects[i].separator, search->arena);
}

/* Under a title, the records up to the end of the sample are all wider than it. Gives the lines before them.
 */
static guint
title_lines_of (const Sample *sample, gsize first_width)
{
  guint first = sample->count;

  while (first > 1 && sample->splits[first - 1].count == sample->splits[sample->count - 1].count
         && sample->splits[first - 1].filled > first_width)
    first--;
  return first < sample->count && sample->count - first >= MIN (sample->count - 1, 2) ? sample->lines[first]
                                                                                      : 0;
}

static gboolean
check_no_title (const Search *search, const Sample *samples, guint chosen, GError **error)
{
  guint64 line = mr_text_source_line (search->source);
  const MrSplitting *first = samples[chosen].splits;
  gboolean settled = first->filled > 1 && samples[chosen].agreeing == samples[chosen].count;

  for (guint i = 0; i < search->n_dialects && !search->query->ragged; i++) {
    guint lines = title_lines_of (
        &samples[i], first->filled > 1 && first->filled + 1 == first->count ? first->count : first->filled);

    if (lines && (i == chosen || !settled))
      return fail_at (search, line, error,
                      "the lines below have more cells, between %s, than this one has names. If it is a "
                      "title, set skip=\"%" G_GUINT64_FORMAT
                      "\". If it is the header, set `separator` or declare the columns",
                      show_separator (search, i), line + lines - 1);
  }
  return TRUE;
}

/* The separator is the one that splits the most records as it splits the first. */
static gboolean
choose_dialect (const Search *search, MrHeader *header, gsize *width, GError **error)
{
  Sample samples[N_USUAL] = { 0 };
  guint chosen = 0, rival = 0;
  MrText text;

  if (!mr_text_source_peek (search->source, SAMPLE_LINES, search->arena, &text, error))
    return FALSE;
  for (guint i = 0; i < search->n_dialects; i++) {
    samples[i] = take_sample (search, &search->dialects[i], text);

    guint own = score (search, &samples[i]), best = score (search, &samples[chosen]);
    if (own > best)
      chosen = rival = i;
    else if (own && own == best)
      rival = i;
  }
  if (rival != chosen)
    return fail_at (search, mr_text_source_line (search->source), error,
                    "the separator could be %s or %s. Set `separator`", show_separator (search, chosen),
                    show_separator (search, rival));
  header->dialect = search->dialects[chosen];
  *width = samples[chosen].splits[0].count;
  return !search->query->has_header || check_no_title (search, samples, chosen, error);
}

static gboolean
learn_header (const Search *search, MrHeader *header, GError **error)
{
  Candidate found;
  gsize width;

  if (!choose_dialect (search, header, &width, error)
      || !read_candidate (search, &header->dialect, &found, error)
      || !check_candidate (search, &found, error))
    return FALSE;
  place_in_order (header, found.split.filled, search->arena);
  header->width = found.split.count;
  header->dialect = found.dialect;
  header->names = found.names;
  return mr_text_source_drop (search->source, found.n_lines, error);
}

static gboolean
do_without_header (const Search *search, MrHeader *header, GError **error)
{
  const MrSchema *schema = search->query->schema;
  gsize width = 0;

  if ((!schema || (schema->count > 1 && search->n_dialects > 1))
      && !choose_dialect (search, header, &width, error))
    return FALSE;
  if (!schema && width > MR_MOST_DELIMITED_COLUMNS)
    return fail_at (search, mr_text_source_line (search->source), error,
                    "has more than the limit of %d cells", MR_MOST_DELIMITED_COLUMNS);
  place_in_order (header, schema ? schema->count : MAX (width, 1), search->arena);
  if (schema)
    return TRUE;

  MrText *unnamed = mr_arena_array (search->arena, MrText, header->count);
  for (guint i = 0; i < header->count; i++)
    unnamed[i] = mr_text_empty;
  header->names = mr_names_of_cells (unnamed, header->count, TRUE, search->arena);
  return TRUE;
}

gboolean
mr_header_read (MrTextSource *source, const MrHeaderQuery *query, MrArena *arena, MrHeader *header,
                GError **error)
{
  Search search = {
    .source = source, .query = query, .arena = arena, .line_end = mr_text_source_line_end (source)
  };
  gboolean ended;

  if (query->dialect.separator.size)
    search.dialects[search.n_dialects++] = query->dialect;
  for (guint i = 0; i < N_USUAL && query->dialect.separator.size == 0; i++)
    if (!memchr (search.line_end.data, *usual_separators[i].data, search.line_end.size))
      search.dialects[search.n_dialects++] = (MrDialect){ .separator = usual_separators[i],
                                                          .quote = query->dialect.quote,
                                                          .escape = query->dialect.escape };
  if (search.n_dialects == 0)
    return mr_fail (error, MR_ERROR_INVALID, "with this row-separator, `separator` must be set");
  if (!drop_preamble (&search, &ended, error))
    return FALSE;
  *header = (MrHeader){ .dialect = search.dialects[0], .empty = ended && query->has_header };
  if (ended && !query->schema)
    return mr_fail (error, MR_ERROR_DATA, "%s: is empty, so it tells no columns. Declare them",
                    mr_text_source_name (source));
  if (ended || !query->has_header)
    return do_without_header (&search, header, error);
  return query->schema ? find_header (&search, header, error) : learn_header (&search, header, error);
}
