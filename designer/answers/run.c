/* Runs the job. Lines with `console` have what it prints, and those with `steps` its counts so far. The last
 * one has `exitCode` and `rejects` too. */
#include "designer/answers/answer.h"
#include "designer/answers/console.h"
#include "designer/answers/rejects.h"
#include "lib/results.h"

#include <uv.h>

enum { INTERVAL = G_USEC_PER_SEC / 10 };

typedef struct {
  MrAnswer *answer;
  uv_mutex_t lock; /* of the answer */
  const MrRun *run;
  const MrRejectSample *rejects;
  gint64 started, due;
} Running;

static void
say_console (const char *text, guint64 skipped, gpointer data)
{
  Running *self = data;

  uv_mutex_lock (&self->lock);
  mr_say_text (self->answer, "console", text);
  mr_say_number (self->answer, "skipped", (gint64) skipped);
  mr_say_line (self->answer);
  uv_mutex_unlock (&self->lock);
}

static void
say_steps (const Running *self)
{
  g_autoptr (GString) json = g_string_new (NULL);

  mr_say_number (self->answer, "milliseconds",
                 (g_get_monotonic_time () - self->started) / G_TIME_SPAN_MILLISECOND);
  mr_say_list (self->answer, "steps");
  for (guint i = 0; i < mr_run_n_steps (self->run); i++) {
    mr_step_result_append_json (g_string_truncate (json, 0), mr_run_step (self->run, i));
    mr_say_json (self->answer, NULL, (MrText){ json->str, json->len });
  }
  mr_say_end (self->answer);
}

/* `progress` may be NULL. */
static void
say_progress (const MrProgress *progress, gpointer data)
{
  Running *self = data;

  if (!self->run || g_get_monotonic_time () < self->due)
    return;
  uv_mutex_lock (&self->lock);
  say_steps (self);
  if (progress && progress->bytes_total) {
    mr_say_text (self->answer, "reading", progress->step);
    mr_say_number (self->answer, "percent",
                   (gint64) MIN (100 * progress->bytes_done / progress->bytes_total, 100));
  }
  mr_say_line (self->answer);
  uv_mutex_unlock (&self->lock);
  self->due = g_get_monotonic_time () + INTERVAL;
}

static void
say_pulse (const MrRun *run, gpointer data)
{
  say_progress (NULL, data);
}

static void
say_end (const Running *self, int exit_code)
{
  const GPtrArray *notes = mr_run_notes (self->run);

  say_steps (self);
  mr_say_number (self->answer, "exitCode", exit_code);
  mr_say_flag (self->answer, "stopped", mr_run_end (self->run) == MR_END_STOPPED);
  mr_say_rejects (self->answer, "rejects", self->rejects, self->run);
  mr_say_list (self->answer, "notes");
  for (guint i = 0; i < notes->len; i++) {
    g_autofree char *note = mr_remark_text (notes->pdata[i]);

    mr_say_text (self->answer, NULL, note);
  }
  mr_say_end (self->answer);
}

static gboolean
adopt (Running *self, MrRun *run, GError **error)
{
  if (mr_run_problems (run)->len) {
    g_autofree char *problem = mr_remark_text (mr_run_problems (run)->pdata[0]);

    return mr_fail (error, MR_ERROR_INVALID, "%s", problem);
  }
  self->run = run;
  self->due = self->started + INTERVAL;
  return TRUE;
}

MR_ANSWER (run)
{
  MrNode *job = mr_question_job (question, error);
  MrRunOptions options = mr_question_options (question);
  g_autoptr (MrRejectSample) rejects = mr_reject_sample_new (&options);
  Running self = { answer, .rejects = rejects, .started = g_get_monotonic_time () };

  if (!job)
    return FALSE;
  options.log_level = MR_LOG_INFO;
  options.cancel = mr_answer_cancel (answer);
  options.progress = say_progress;
  options.pulse = say_pulse;
  options.progress_data = options.pulse_data = &self;
  uv_mutex_init (&self.lock);

  /* A run finds out where its streams lead when it is bound. */
  MrConsole *console = mr_console_capture (say_console, &self, error);
  g_autoptr (MrRun) run = mr_job_bind (job, &options);
  int exit_code = console && adopt (&self, run, error) ? mr_run_execute (run) : 0;

  g_clear_pointer (&console, mr_console_release);
  uv_mutex_destroy (&self.lock);
  if (self.run)
    say_end (&self, exit_code);
  return self.run != NULL;
}
