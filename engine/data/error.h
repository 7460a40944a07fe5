/* The error domain. A GError means that the work cannot go on; a bad row is data, and is never one. */
#pragma once

#include <glib.h>

#define MR_ERROR (mr_error_quark ())
GQuark mr_error_quark (void);

typedef enum {
  MR_ERROR_INVALID, /* a job, parameter, expression or copybook that cannot be used */
  MR_ERROR_DATA,    /* input that does not fit its description */
  MR_ERROR_IO,      /* the system refused or failed */
  MR_ERROR_CLOSED,  /* the reader of a pipe has gone */
  MR_ERROR_STOPPED, /* the run was cancelled */
} MrErrorCode;

/* Sets `error` and gives FALSE, for `return mr_fail (...)`. A macro, so that analysers see the FALSE. */
#define mr_fail(error, code, ...) (g_set_error ((error), MR_ERROR, (code), __VA_ARGS__), mr_false ())

static inline gboolean
mr_false (void)
{
  return FALSE;
}

/* The end of a message about the unknown name `word`: ` Did you mean "x"?` with the nearest of the
 * NULL-terminated `known`, else ` Known: a, b, c.` (cut short if long), or "" if there are none. */
char *mr_suggest (const char *word, const char *const *known);

/* A word for a command that a message suggests, quoted only if a shell needs that. */
char *mr_shell_word (const char *word);
