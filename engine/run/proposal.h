/* How a step should read its data, as far as a sample tells. A component's `propose` fills one in, and the
 * user takes what they like of it. */
#pragma once

#include "engine/run/component.h"

typedef struct {
  MrNode *element;    /* the <column> */
  GPtrArray *samples; /* a few of its values, as text */
  char *doubt;        /* what the sample leaves open, in whole sentences; or NULL */
} MrProposedColumn;

struct MrProposal {
  MrNode *settings;   /* attributes for the step itself */
  GPtrArray *columns; /* of MrProposedColumn */
  guint rows;         /* that were looked at */
  char *doubt;        /* about the whole, or NULL */
  /* NULL, or an attribute whose other values would lead to other columns; and all its values. */
  const char *choice;
  GPtrArray *values;
};

/* The most records of a sample, and about its most bytes. */
enum { MR_SAMPLE_ROWS = 1000, MR_SAMPLE_BYTES = 1 << 20 };

MrProposal *mr_proposal_new (void);
void mr_proposal_free (MrProposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrProposal, mr_proposal_free)

/* A column that declares all that the field has. */
MrProposedColumn *mr_proposal_add (MrProposal *proposal, const MrField *field);

/* Keeps the first few values that differ, cut short. */
void mr_proposed_column_show (MrProposedColumn *column, MrText value);

/* The same columns as a flat file of these rows has. */
gboolean mr_proposal_add_schema (MrProposal *proposal, const MrSchema *schema, GError **error);

/* Works out the settings of a step that the proposal relies on, as if it opened. */
gboolean mr_step_fill_for_proposal (MrStep *step, GError **error);

/* For a step of a job that has been loaded, though perhaps not without problems. */
gboolean mr_step_propose (MrStep *step, MrProposal *proposal, GError **error);
