/* What a job tells of its run. */
#include "lib/globals.h"
#include "lib/guest.h"
#include "lib/job-state.h"
#include "lib/results.h"

typedef struct {
  MrJob *job;
  const char *key;
  char *answer;
} Question;

static const char *
ask (MrJob *job, void (*answer) (void *question), const char *key)
{
  Question question = { job, key, NULL };

  mr_guest_call (answer, &question);

  g_autofree char *text = question.answer;
  return text ? g_string_chunk_insert_const (job->answers, text) : NULL;
}

static const MrRun *
ended_run (MrJob *job)
{
  return mr_job_phase (job) == MR_JOB_ENDED && job->run && !mr_run_problems (job->run)->len ? job->run : NULL;
}

static void
tell_global (void *data)
{
  Question *question = data;

  question->answer = mr_global_text (mr_run_env (question->job->run), question->key);
}

const char *
mr_job_global (MrJob *job, const char *key)
{
  return key && ended_run (job) ? ask (job, tell_global, key) : NULL;
}

static void
tell_globals (void *data)
{
  Question *question = data;

  question->answer = mr_globals_json (mr_run_env (question->job->run));
}

const char *
mr_job_globals (MrJob *job)
{
  return ended_run (job) ? ask (job, tell_globals, NULL) : "{}";
}

static void
tell_report (void *data)
{
  Question *question = data;
  MrJob *job = question->job;
  gboolean has_ended = mr_job_phase (job) == MR_JOB_ENDED;
  int code = mr_job_code (job);

  question->answer =
      mr_report_json (has_ended ? job->run : NULL, job->path, has_ended || code ? code : MR_STILL_RUNNING,
                      has_ended ? job->seconds : 0);
}

const char *
mr_job_report (MrJob *job)
{
  return ask (job, tell_report, NULL);
}
