#include "formats/sql/script.h"

#include "engine/data/error.h"

static inline gboolean
is_word_byte (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$' || ((c & 0x80) && c != MR_SQL_HOLE);
}

/* `at` is inside. */
static MrSqlPiece
quoted (MrSqlPlace place, const char *at, char closer, gboolean backslashes)
{
  for (; *at && (*at != closer || at[1] == closer); at++)
    at += *at == closer || (backslashes && *at == '\\' && at[1]);
  return (MrSqlPiece){ place, at + (*at != '\0'), closer, backslashes };
}

static MrSqlPiece
through (MrSqlPlace place, const char *at, MrText closer)
{
  g_autofree char *wanted = g_strndup (closer.data, closer.size);
  const char *found = strstr (at, wanted);

  return (MrSqlPiece){ .place = place, .end = found ? found + closer.size : at + strlen (at) };
}

static MrSqlPiece
block_comment (const char *at, gboolean nests)
{
  for (guint depth = 1; depth && *at; at++)
    if (at[0] == '*' && at[1] == '/')
      depth--, at++;
    else if (nests && at[0] == '/' && at[1] == '*')
      depth++, at++;
  return (MrSqlPiece){ .place = MR_SQL_IN_COMMENT, .end = at };
}

/* A word, which may be the prefix of a string. */
static MrSqlPiece
word (const MrSqlDialect *dialect, const char *at)
{
  const char *end = at + 1;

  while (is_word_byte (*end) && !(*at == '$' && *end == '$'))
    end++;
  if (dialect->dollars && *at == '$' && *end == '$' && !g_ascii_isdigit (at[1]))
    return through (MR_SQL_IN_BODY, end + 1, (MrText){ at, end + 1 - at });
  if (*end != '\'' || end != at + 1)
    return (MrSqlPiece){ .place = MR_SQL_IN_CODE, .end = end };
  if (dialect->dollars && g_ascii_tolower (*at) == 'e')
    return quoted (MR_SQL_IN_STRING, end + 1, '\'', TRUE);
  if (g_ascii_tolower (*at) == 'q' && end[1]) {
    const char *pair = strchr ("([{<", end[1]);
    const char closer[] = { (char) (pair ? end[1] + (end[1] == '(' ? 1 : 2) : end[1]), '\'' };

    return through (MR_SQL_IN_BODY, end + 2, (MrText){ closer, sizeof closer });
  }
  return (MrSqlPiece){ .place = MR_SQL_IN_CODE, .end = end };
}

MrSqlPiece
mr_sql_piece (const MrSqlDialect *dialect, const char *at)
{
  gboolean is_mysql = dialect->quotes[0] == '`';

  if (*at == '\'' || (*at == '"' && is_mysql))
    return quoted (MR_SQL_IN_STRING, at + 1, *at, dialect->backslashes);
  if (*at == '"' || (*at == '`' && !dialect->dollars))
    return quoted (MR_SQL_IN_NAME, at + 1, *at, FALSE);
  if (*at == '[' && dialect->quotes[0] == '[')
    return quoted (MR_SQL_IN_NAME, at + 1, ']', FALSE);
  if ((at[0] == '-' && at[1] == '-' && (!is_mysql || (guchar) at[2] <= ' ')) || (*at == '#' && is_mysql))
    return (MrSqlPiece){ .place = MR_SQL_IN_COMMENT, .end = at + strcspn (at, "\n") };
  if (at[0] == '/' && at[1] == '*')
    return block_comment (at + 2, dialect->dollars || dialect->quotes[0] == '[');
  return is_word_byte (*at) ? word (dialect, at) : (MrSqlPiece){ .place = MR_SQL_IN_CODE, .end = at + 1 };
}

void
mr_sql_append_within (GString *sql, MrSqlPiece piece, MrText text)
{
  for (gsize i = 0; i < text.size; i++) {
    if (text.data[i] == piece.closer || (piece.backslashes && text.data[i] == '\\'))
      g_string_append_c (sql, text.data[i]);
    g_string_append_c (sql, text.data[i]);
  }
}

/* The first words of a statement in lower case, each with a space after it. A semicolon counts as one. */
static char *
opening_of (const MrSqlDialect *dialect, const char *at)
{
  enum { WORDS = 4 };
  GString *opening = g_string_new (NULL);

  for (guint words = 0; *at && words < WORDS;) {
    MrSqlPiece piece = mr_sql_piece (dialect, at);

    if (piece.place == MR_SQL_IN_CODE && (is_word_byte (*at) || *at == ';')) {
      g_string_append_c (g_string_append_len (opening, at, piece.end - at), ' ');
      words++;
    }
    at = piece.end;
  }
  return g_string_free (g_string_ascii_down (opening), FALSE);
}

static gboolean
opens_with (const char *opening, const char *const *starts)
{
  for (; *starts; starts++)
    if (g_str_has_prefix (opening, *starts))
      return TRUE;
  return FALSE;
}

#define OPENS_WITH(opening, ...) opens_with ((opening), (const char *const[]){ __VA_ARGS__, NULL })

static MrSqlNature
nature_of (const char *opening)
{
  if (OPENS_WITH (opening, "vacuum ", "pragma ", "attach ", "detach ", "create database ", "drop database ",
                  "create tablespace ", "drop tablespace ", "alter system ", "begin ; ", "begin transaction ",
                  "begin immediate ", "start transaction ", "reindex ", "create index concurrently ",
                  "create unique index concurrently ", "drop index concurrently "))
    return MR_SQL_ALONE;
  if (OPENS_WITH (opening, "create temporary ", "drop temporary "))
    return MR_SQL_ANYTHING;
  if (OPENS_WITH (opening, "create ", "drop ", "alter ", "truncate ", "rename ", "grant ", "revoke "))
    return MR_SQL_DEFINES;
  if (OPENS_WITH (opening, "insert ", "update ", "delete ", "merge ", "replace ", "with "))
    return MR_SQL_CHANGES_ROWS;
  return OPENS_WITH (opening, "set ", "use ", "show ") ? MR_SQL_SETS : MR_SQL_ANYTHING;
}

/* Its semicolons may be its own. */
static gboolean
has_body (const char *opening)
{
  const char *made = opening
                     + (OPENS_WITH (opening, "create or replace ") ? strlen ("create or replace ")
                        : OPENS_WITH (opening, "create ")          ? strlen ("create ")
                                                                   : strlen (opening));

  return OPENS_WITH (made, "procedure ", "function ", "trigger ", "package ", "type ", "editionable ")
         || (OPENS_WITH (opening, "begin ", "declare ") && nature_of (opening) != MR_SQL_ALONE);
}

typedef struct {
  const MrSqlSession *session;
  const MrSqlDialect *dialect;
  GArray *commands;
  guint next_hole, next_question;
  gboolean has_questions;
} Splitter;

/* Up to a semicolon if it `splits`, without that or what is blank at its end. Gives where it ended. */
static const char *
add_command (Splitter *self, const char *at, gboolean splits)
{
  g_autofree char *opening = opening_of (self->dialect, at);
  gboolean is_block = has_body (opening);
  GString *sql = g_string_new (NULL);
  GArray *parameters = g_array_new (FALSE, FALSE, sizeof (guint));
  gsize size = 0, first_end = G_MAXSIZE;

  for (MrSqlPiece piece; *at && (*at != ';' || !splits || is_block); at = piece.end) {
    piece = mr_sql_piece (self->dialect, at);
    if (*at == MR_SQL_HOLE || (*at == '?' && self->has_questions)) {
      guint value = *at == '?' ? self->next_question++ : self->next_hole++;

      mr_sql_session_mark (self->session, sql, parameters->len);
      g_array_append_val (parameters, value);
    } else {
      g_string_append_len (sql, at, piece.end - at);
    }
    if (*at == ';')
      first_end = MIN (first_end, sql->len);
    else if (!g_ascii_isspace (*at) && (piece.place != MR_SQL_IN_COMMENT || g_str_has_prefix (at, "/*!")))
      size = sql->len;
  }

  gboolean is_one = size < first_end;
  MrSqlCommand command = { g_string_free (is_one ? g_string_truncate (sql, size) : sql, FALSE), parameters,
                           nature_of (opening), is_one };
  g_array_append_val (self->commands, command);
  g_array_set_size (self->commands, self->commands->len - (size == 0));
  return at + (*at != '\0');
}

static void
command_clear (gpointer data)
{
  MrSqlCommand *command = data;

  g_free (command->sql);
  g_array_unref (command->parameters);
}

static guint
count_in_code (const MrSqlDialect *dialect, const char *at, char mark)
{
  guint count = 0;

  for (at = strchr (at, mark) ? at : ""; *at; at = mr_sql_piece (dialect, at).end)
    count += *at == mark;
  return count;
}

GArray *
mr_sql_commands (const MrSqlSession *session, const char *script, guint n_questions, GError **error)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (session);
  guint n_holes = count_in_code (dialect, script, MR_SQL_HOLE);
  guint n_marks = n_questions ? count_in_code (dialect, script, '?') : 0;

  if (n_marks != n_questions) {
    mr_fail (error, MR_ERROR_INVALID, "the SQL has %u of ? and the step has %u of <parameter>", n_marks,
             n_questions);
    return NULL;
  }

  Splitter self = { session, dialect, g_array_new (FALSE, FALSE, sizeof (MrSqlCommand)),
                    0,       n_holes, n_marks > 0 };
  g_array_set_clear_func (self.commands, command_clear);
  while (*script)
    script = add_command (&self, script, n_holes + n_marks > 0 || dialect->no_scripts);
  return self.commands;
}

gboolean
mr_sql_is_query (const MrSqlDialect *dialect, const MrSqlCommand *command)
{
  static const char *const stores[] = { "into", "commit", "exec", "execute", NULL };
  g_autofree char *opening = opening_of (dialect, command->sql);
  MrSqlPiece piece;

  for (const char *at = command->sql; *at; at = piece.end) {
    piece = mr_sql_piece (dialect, at);

    g_autofree char *word = g_ascii_strdown (at, piece.end - at);
    /* MariaDB and MySQL run what such a comment holds. */
    if (g_strv_contains (stores, word) || g_str_has_prefix (word, "/*!") || g_str_has_prefix (word, "/*m!"))
      return FALSE;
  }
  return command->is_one && OPENS_WITH (opening, "select ", "with ", "values ", "table ", "show ");
}
