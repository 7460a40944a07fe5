#include "engine/run/proposal.h"

#include "engine/data/flatten.h"
#include "engine/run/fill.h"

enum { MOST_SAMPLES = 4, LONGEST_SAMPLE = 60 };

static void
column_free (gpointer data)
{
  MrProposedColumn *column = data;

  mr_node_free (column->element);
  g_ptr_array_unref (column->samples);
  g_free (column->doubt);
  g_free (column);
}

MrProposal *
mr_proposal_new (void)
{
  MrProposal *self = g_new (MrProposal, 1);

  *self = (MrProposal){ .settings = mr_node_new ("step"),
                        .columns = g_ptr_array_new_with_free_func (column_free),
                        .values = g_ptr_array_new_with_free_func (g_free) };
  return self;
}

void
mr_proposal_free (MrProposal *self)
{
  mr_node_free (self->settings);
  g_ptr_array_unref (self->columns);
  g_ptr_array_unref (self->values);
  g_free (self->doubt);
  g_free (self);
}

static void
set_number (MrNode *element, const char *name, gint32 number)
{
  g_autofree char *text = g_strdup_printf ("%d", number);

  mr_node_set (element, name, text);
}

MrProposedColumn *
mr_proposal_add (MrProposal *self, const MrField *field)
{
  MrProposedColumn *column = g_new (MrProposedColumn, 1);
  MrNode *element = mr_node_new ("column");

  *column = (MrProposedColumn){ element, .samples = g_ptr_array_new_with_free_func (g_free) };
  mr_node_set_literal (element, "name", field->name);
  if (field->type != MR_TYPE_STRING)
    mr_node_set (element, "type", mr_type_name (field->type));
  if (field->length > 0)
    set_number (element, "length", field->length);
  if (field->scale != MR_UNSET && field->type == MR_TYPE_DECIMAL)
    set_number (element, "scale", field->scale);
  if (field->pattern)
    mr_node_set_literal (element, "pattern", field->pattern);
  if (field->required)
    mr_node_set (element, "required", "true");
  g_ptr_array_add (self->columns, column);
  return column;
}

void
mr_proposed_column_show (MrProposedColumn *column, MrText value)
{
  if (column->samples->len == MOST_SAMPLES || value.size == 0)
    return;

  g_autofree char *text = g_utf8_make_valid (value.data, (gssize) MIN (value.size, LONGEST_SAMPLE));
  if (!g_ptr_array_find_with_equal_func (column->samples, text, g_str_equal, NULL))
    g_ptr_array_add (column->samples, g_steal_pointer (&text));
}

gboolean
mr_proposal_add_schema (MrProposal *self, const MrSchema *schema, GError **error)
{
  g_autoptr (MrFlattener) flattener = mr_flattener_new (schema, error);

  for (guint i = 0; flattener && i < mr_flattener_schema (flattener)->count; i++)
    mr_proposal_add (self, mr_flattener_schema (flattener)->fields[i]);
  return flattener != NULL;
}

gboolean
mr_step_fill_for_proposal (MrStep *step, GError **error)
{
  if (!step->component || !step->input || mr_fill_awaits_contexts (step))
    return mr_fail (error, MR_ERROR_INVALID, "the step's settings are not all known yet");
  return mr_fill_without_row (step, error);
}

gboolean
mr_step_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  if (!step->component || !step->component->propose)
    return mr_fail (error, MR_ERROR_INVALID, "<%s> cannot work out its columns", step->node->name);
  return mr_step_fill_for_proposal (step, error) && step->component->propose (step, proposal, error);
}
