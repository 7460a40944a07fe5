/* What the Python package cannot do safely through ctypes, since it happens where no Python code may run: in
 * a capsule's destructor, in a signal handler, and inside a consumer of Arrow streams that is written in C.
 *
 * mr_python_wrap() puts a job's stream in a capsule. That stream lets go of the GIL while it waits for the
 * engine, and cancels the job on Ctrl-C. */
#include "lib/millrace.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define CAPSULE_NAME "arrow_array_stream"

/* These are alike in every CPython 3, so one build serves all, and needs none of their headers. */
typedef struct PyObject PyObject;
PyObject *PyCapsule_New (void *pointer, const char *name, void (*destructor) (PyObject *));
void *PyCapsule_GetPointer (PyObject *capsule, const char *name);
int Py_IsInitialized (void);
int PyGILState_Check (void);
int PyGILState_Ensure (void);
void PyGILState_Release (int state);
void *PyEval_SaveThread (void);
void PyEval_RestoreThread (void *thread);
int PyOS_InterruptOccurred (void);
void PyErr_SetInterrupt (void);

/* Each is called with the GIL, and gives a capsule. A __del__ would not do for an owner: a KeyboardInterrupt
 * that is raised in one is lost. */
PyObject *mr_python_own_job (MrJob *job);
PyObject *mr_python_own_descriptor (int descriptor);
/* Takes over `rows` and `descriptor`. */
PyObject *mr_python_wrap (MrJob *job, struct ArrowArrayStream *rows, int is_heeded, int descriptor);

typedef struct {
  struct ArrowArrayStream rows;
  MrJob *job;         /* kept alive by `rows` */
  gboolean is_heeded; /* whether Ctrl-C raises KeyboardInterrupt on `maker` */
  pthread_t maker;
  int descriptor; /* of a file that the job needs for as long as the stream lasts; or -1 */
  gboolean is_under_way;
} Wrapper;

/* Only Python's main thread heeds Ctrl-C, and only it may set Python's handlers. */
static MrJob *awaited;
static struct sigaction pythons_action;

/* A consumer may hold the GIL, which a stream that feeds the job would wait for in vain. */
static void *
leave_python (void)
{
  return Py_IsInitialized () && PyGILState_Check () ? PyEval_SaveThread () : NULL;
}

static void
return_to_python (void *thread)
{
  if (thread)
    PyEval_RestoreThread (thread);
}

static void
on_interrupt (int number, siginfo_t *info, void *context)
{
  MrJob *job = g_atomic_pointer_get (&awaited);

  if (pythons_action.sa_flags & SA_SIGINFO)
    pythons_action.sa_sigaction (number, info, context);
  else if (pythons_action.sa_handler != SIG_DFL && pythons_action.sa_handler != SIG_IGN)
    pythons_action.sa_handler (number);
  if (job)
    mr_job_cancel (job);
}

/* Whether Ctrl-C came since Python last ran. Asking clears it, so it is put back. */
static gboolean
is_interrupt_pending (void)
{
  int state = PyGILState_Ensure ();
  gboolean is_pending = PyOS_InterruptOccurred ();

  if (is_pending)
    PyErr_SetInterrupt ();
  PyGILState_Release (state);
  return is_pending;
}

/* Gives what end_wait() needs. */
static void *
begin_wait (const Wrapper *self)
{
  const struct sigaction action = { .sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO | SA_ONSTACK };

  if (self->is_heeded && pthread_equal (self->maker, pthread_self ()) && Py_IsInitialized ()) {
    sigaction (SIGINT, NULL, &pythons_action);
    g_atomic_pointer_set (&awaited, self->job);
    sigaction (SIGINT, &action, NULL);
    if (is_interrupt_pending ())
      mr_job_cancel (self->job);
  }
  return leave_python ();
}

static void
end_wait (const Wrapper *self, void *thread)
{
  if (pthread_equal (self->maker, pthread_self ()) && g_atomic_pointer_get (&awaited) == self->job) {
    sigaction (SIGINT, &pythons_action, NULL);
    g_atomic_pointer_set (&awaited, NULL);
  }
  return_to_python (thread);
}

static int
get_schema (struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
  Wrapper *self = stream->private_data;
  void *thread = begin_wait (self);
  int status = self->rows.get_schema (&self->rows, schema);

  end_wait (self, thread);
  return status;
}

static int
get_next (struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
  Wrapper *self = stream->private_data;
  void *thread = begin_wait (self);
  int status = self->rows.get_next (&self->rows, batch);

  end_wait (self, thread);
  self->is_under_way = status == 0 && batch->release;
  return status;
}

static const char *
get_last_error (struct ArrowArrayStream *stream)
{
  Wrapper *self = stream->private_data;

  return self->rows.get_last_error (&self->rows);
}

static void
release (struct ArrowArrayStream *stream)
{
  g_autofree Wrapper *self = stream->private_data;
  void *thread = leave_python ();

  /* A reader that stops early, as for a LIMIT, is not to wait for the job's other outputs. */
  if (self->is_under_way)
    mr_job_cancel (self->job);
  self->rows.release (&self->rows);
  if (self->descriptor >= 0)
    close (self->descriptor);
  return_to_python (thread);
  stream->release = NULL;
}

static void
destroy_stream (PyObject *capsule)
{
  g_autofree struct ArrowArrayStream *stream = PyCapsule_GetPointer (capsule, CAPSULE_NAME);

  if (stream->release)
    stream->release (stream);
}

PyObject *
mr_python_wrap (MrJob *job, struct ArrowArrayStream *rows, int is_heeded, int descriptor)
{
  struct ArrowArrayStream *stream = g_new (struct ArrowArrayStream, 1);
  Wrapper *self = g_new (Wrapper, 1);

  *self = (Wrapper){ *rows, job, is_heeded, pthread_self (), descriptor, FALSE };
  *stream = (struct ArrowArrayStream){ get_schema, get_next, get_last_error, release, self };
  rows->release = NULL;
  return PyCapsule_New (stream, CAPSULE_NAME, destroy_stream);
}

static void
destroy_job (PyObject *capsule)
{
  MrJob *job = PyCapsule_GetPointer (capsule, NULL);
  void *thread = leave_python ();

  mr_job_free (job);
  return_to_python (thread);
}

PyObject *
mr_python_own_job (MrJob *job)
{
  return PyCapsule_New (job, NULL, destroy_job);
}

static void
destroy_descriptor (PyObject *capsule)
{
  g_autofree int *descriptor = PyCapsule_GetPointer (capsule, NULL);

  close (*descriptor);
}

PyObject *
mr_python_own_descriptor (int descriptor)
{
  return PyCapsule_New (g_memdup2 (&descriptor, sizeof descriptor), NULL, destroy_descriptor);
}
