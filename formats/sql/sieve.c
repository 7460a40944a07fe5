#include "formats/sql/sieve.h"

enum { LONGEST_STRIDE = 1 << 20 };

typedef struct {
  const MrSqlSieve *sieve;
  void *data;
  const guint32 *rows;
  guint32 count;
} Run;

static gboolean
write_run (void *data, GError **error)
{
  const Run *run = data;

  return run->sieve->write (run->data, run->rows, run->count, error);
}

static gboolean
is_refusal (const MrSqlSieve *sieve, const MrSqlSession *session, const GError *error)
{
  return !mr_sql_session_has_failed (session)
         && (sieve->any_error_refuses || g_error_matches (error, MR_SQL_ERROR, MR_SQL_REFUSED));
}

/* The rows of a refused run up to and with the one that the driver suspects; or 0. */
static guint32
rows_to_suspect (const MrSqlSession *session, const Run *run)
{
  const MrSqlDriver *driver = mr_sql_session_driver (session);
  guint32 suspect = driver->suspect ? driver->suspect (mr_sql_session_connection (session)) : G_MAXUINT32;

  for (guint32 i = 0; i < run->count; i++)
    if (run->rows[i] == suspect)
      return i + 1;
  return 0;
}

gboolean
mr_sql_sieve (MrSqlSieve *sieve, MrSqlSession *session, void *data, MrRows rows, MrArena *arena,
              MrFaults *faults, GError **error)
{
  const guint32 *index = mr_rows_index (rows, arena);
  gboolean cannot_undo = sieve->cannot_undo || !mr_sql_session_dialect (session)->savepoint;
  guint32 suspects = 0;     /* the rows from `at` on among which one was refused */
  gboolean is_last = FALSE; /* it seems to be the last of them */

  for (guint32 at = 0; at < rows.count;) {
    guint32 stride = cannot_undo && sieve->goes_on ? 1
                     : suspects                    ? MAX (is_last ? suspects - 1 : suspects / 2, 1)
                     : sieve->stride               ? sieve->stride
                                                   : LONGEST_STRIDE;
    Run run = { sieve, data, index + at, MIN (stride, rows.count - at) };
    g_autoptr (GError) problem = NULL;

    if (mr_sql_session_attempt (session, run.count > 1 ? sieve->work & ~MR_SQL_ATOMIC : sieve->work,
                                write_run, &run, &problem)) {
      if (sieve->written)
        sieve->written (data);
      if (!suspects && run.count == sieve->stride)
        sieve->stride = MIN (2 * sieve->stride, LONGEST_STRIDE);
      suspects -= MIN (suspects, run.count);
      sieve->accepted += run.count;
      at += run.count;
    } else if (!is_refusal (sieve, session, problem) || (cannot_undo && run.count > 1)) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    } else if (run.count > 1) {
      guint32 named = rows_to_suspect (session, &run);

      is_last = named > 0;
      suspects = is_last ? named : run.count;
    } else {
      mr_faults_add (
          faults, arena,
          (MrFault){ .row = index[at++], .reason = mr_arena_printf (arena, "%s", problem->message) });
      if (!sieve->goes_on)
        break;
      sieve->stride = CLAMP (sieve->accepted / 2, 1, LONGEST_STRIDE);
      sieve->accepted = suspects = 0;
    }
  }
  return TRUE;
}
