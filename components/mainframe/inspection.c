#include "components/mainframe/inspection.h"

#include "components/mainframe/file-input-ebcdic.h"

enum { MOST_TYPES_TRIED = 64 };

typedef struct {
  MrComponent component; /* the reader, with one of the bind functions below */
  const MrComponent *components[2];
  MrRunOptions options;
  MrRun *run;
  const MrLayout *layout;
  MrStep *step;
} Binding;

struct MrInspection {
  MrNode *job;
  const MrRunOptions *options;
  Binding *of_layout, *of_reader;
  MrRecordSource source;
  MrPatient patient;
};

/* Binding */

/* A bind function is given nothing of its caller's. */
static Binding *under_way;

static gboolean
bind_layout (MrStep *step, GError **error)
{
  under_way->step = step;
  under_way->layout = mr_layout_params_bind (step, mr_file_input_ebcdic_layout (step), NULL, NULL, error);
  return under_way->layout != NULL;
}

static gboolean
bind_reader (MrStep *step, GError **error)
{
  under_way->step = step;
  return mr_file_input_ebcdic.bind (step, error);
}

static void
binding_free (Binding *binding)
{
  mr_run_free (binding->run);
  g_free (binding);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Binding, binding_free)

static MrNode *
step_of (const MrNode *job)
{
  return job->children->pdata[job->children->len - 1];
}

/* Takes over the job. */
static Binding *
binding_new (const MrInspection *self, MrNode *job, gboolean (*bind) (MrStep *, GError **))
{
  Binding *binding = under_way = g_new0 (Binding, 1);

  binding->component = mr_file_input_ebcdic;
  binding->component.bind = bind;
  binding->component.need = NULL;
  binding->components[0] = &binding->component;
  binding->options = *self->options;
  binding->options.components = binding->components;
  binding->run = mr_run_new (job, &binding->options);
  under_way = NULL;
  return binding;
}

static gboolean
is_bound (const Binding *binding)
{
  return binding->step && mr_run_problems (binding->run)->len == 0;
}

static MrFileSurvey *
survey_job (const MrInspection *self, MrNode *job, MrFileSurveyPlan plan)
{
  g_autoptr (Binding) binding = binding_new (self, job, bind_reader);

  if (!is_bound (binding))
    return NULL;

  MrRecordSource source = mr_file_input_ebcdic_source (binding->step, self->source.path);
  return mr_file_survey_new (&source, plan);
}

static MrFileSurvey *
retry (const char *const *changes, MrFileSurveyPlan plan, gpointer data)
{
  const MrInspection *self = data;
  MrNode *job = mr_node_copy (self->job), *step = step_of (job);

  for (; *changes; changes += 2) {
    MrAttribute *attribute = mr_node_set (step, changes[0], changes[1]);

    if (!*changes[1])
      g_ptr_array_remove (step->attributes, attribute);
  }
  return survey_job (self, job, plan);
}

/* Several 01 levels without a rule */

static MrNode *
with_only (MrNode *job, const MrItem *record)
{
  mr_node_set_literal (mr_node_add (step_of (job), "record"), "name", record->name);
  return job;
}

/* NULL if rules are not what lacks. */
static const MrItem *
likeliest_record (const MrInspection *self, guint64 wanted)
{
  const GPtrArray *records = self->of_layout->layout->records;
  const MrItem *best = NULL;
  guint64 best_score = 0;

  for (guint i = 0; records->len > 1 && i < MIN (records->len, MOST_TYPES_TRIED); i++) {
    const MrItem *record = records->pdata[i];
    g_autoptr (MrFileSurvey) survey = survey_job (self, with_only (mr_node_copy (self->job), record),
                                                  (MrFileSurveyPlan){ .wanted = wanted });
    guint64 score = !survey ? 0 : 1 + survey->fitting + (wanted && survey->listed_fits ? G_MAXUINT32 : 0);

    if (score > best_score) {
      best = record;
      best_score = score;
    }
  }
  return best;
}

/* Inspections */

MrInspection *
mr_inspection_new (const MrNode *job, const MrRunOptions *options)
{
  MrInspection *self = g_new (MrInspection, 1);

  *self = (MrInspection){ .job = mr_node_copy (job), .options = options };
  self->of_layout = binding_new (self, mr_node_copy (job), bind_layout);
  return self;
}

void
mr_inspection_free (MrInspection *self)
{
  g_clear_pointer (&self->of_reader, binding_free);
  binding_free (self->of_layout);
  mr_node_free (self->job);
  g_free (self);
}

const MrRun *
mr_inspection_run (const MrInspection *self)
{
  return (self->of_reader ? self->of_reader : self->of_layout)->run;
}

const MrLayout *
mr_inspection_layout (const MrInspection *self)
{
  return is_bound (self->of_layout) ? self->of_layout->layout : NULL;
}

const char *
mr_inspection_file (const MrInspection *self, MrCompression *compression)
{
  return self->of_layout->step ? mr_file_input_ebcdic_file (self->of_layout->step, compression) : NULL;
}

const MrPatient *
mr_inspection_open (MrInspection *self, const char *path, guint64 wanted)
{
  self->source.path = path;
  self->of_reader = binding_new (self, mr_node_copy (self->job), bind_reader);

  const MrItem *stand_in = is_bound (self->of_reader) ? NULL : likeliest_record (self, wanted);
  if (stand_in) {
    binding_free (self->of_reader);
    self->of_reader = binding_new (self, mr_node_copy (with_only (self->job, stand_in)), bind_reader);
  }
  if (!is_bound (self->of_reader))
    return NULL;
  self->source = mr_file_input_ebcdic_source (self->of_reader->step, path);
  self->patient = (MrPatient){ &self->source, stand_in, retry, self };
  return &self->patient;
}
