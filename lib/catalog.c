#include "lib/catalog.h"

#include "jobs/talend/talend.h"
#include "jobs/xml/xml.h"

const MrComponent *
mr_component_find (const char *name)
{
  const MrComponent *const *component = mr_components;

  while (*component && strcmp ((*component)->name, name) != 0)
    component++;
  return *component;
}

/* Takes over the tree, which may be NULL. */
static MrNode *
job_of (MrNode *tree)
{
  g_autoptr (MrNode) root = tree;

  return root && mr_talend_is_job (root) ? mr_talend_import (root) : g_steal_pointer (&root);
}

MrNode *
mr_job_read (const char *path, GError **error)
{
  return job_of (mr_xml_read (path, error));
}

MrNode *
mr_job_parse (const char *path, const char *text, GError **error)
{
  return job_of (mr_xml_read_text (path, text, error));
}

char *
mr_job_write (const MrNode *job)
{
  return mr_xml_write (job);
}

MrRunOptions
mr_catalog_options (const MrRunOptions *options)
{
  MrRunOptions complete = *options;

  complete.components = options->components ? options->components : mr_components;
  complete.buffer = mr_component_find ("unite");
  complete.read_file = mr_xml_read;
  complete.read_job = mr_job_read;
  return complete;
}

MrRun *
mr_job_bind (MrNode *job, const MrRunOptions *options)
{
  const MrRunOptions complete = mr_catalog_options (options);

  return mr_run_new (job, &complete);
}
