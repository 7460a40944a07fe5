/* The rows that go into and through a database's component. */
#include "jobs/talend/database/database.h"

const char *
mr_talend_db_connector (const MrTalendStep *step)
{
  return mr_talend_output (step, "MAIN") ? "MAIN" : "FLOW";
}

/* One that the input lacks is null, for whatever then does not use it. */
static void
pick_own (MrTalendStep *step, MrTalendDbRows *rows)
{
  const MrTalendSchema *own = mr_talend_schema (step);
  const MrTalendRow row = { "row", &rows->schema };
  MrTalendSchema picked = { 0 };

  for (guint i = 0; i < own->count; i++) {
    const MrTalendColumn *given = mr_talend_column (row.schema, own->columns[i].name);

    mr_talend_extend (step, &picked, given ? given : &own->columns[i], NULL, NULL)->nullable |= !given;
  }
  rows->from =
      mr_talend_reshape (step, "columns", rows->from, row, &picked, mr_talend_by_name (step, row, &picked));
  rows->schema = picked;
}

MrTalendDbRows
mr_talend_db_rows (MrTalendStep *step, gboolean own)
{
  const MrTalendLink *input = mr_talend_input (step);
  MrTalendDbRows rows = { .from = input ? input->from : NULL };

  if (!input)
    return rows;
  for (guint i = 0; i < input->schema->count; i++)
    mr_talend_extend (step, &rows.schema, &input->schema->columns[i], NULL, NULL);
  if (own)
    pick_own (step, &rows);
  if (mr_talend_output (step, "REJECT")) {
    rows.line = "row_number_";
    rows.from = mr_talend_number_rows (step, rows.from, rows.line);
    mr_talend_extend (step, &rows.schema, &(MrTalendColumn){ 0 }, rows.line, "Long");
  }
  return rows;
}

void
mr_talend_route_db_rows (MrTalendStep *step, const MrTalendDbRows *rows)
{
  const char *reason = mr_talend_column (&rows->schema, "reason") ? "reject_reason" : "reason";
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE);

  mr_talend_set_tolerance (step, step->node, dies);
  mr_talend_route_by_name (step, mr_talend_db_connector (step), step->id, &rows->schema);
  mr_talend_route_rejects (
      step, mr_talend_printf (step, "%s.reject", step->id), &rows->schema,
      mr_talend_printf (step, "%s + \" - Line: \" + %s", reason, rows->line ? rows->line : "0"),
      mr_talend_printf (
          step, "%s.contains(\"(SQLSTATE \") ? %s.replaceAll(\"(?s).*SQLSTATE (.{5}).*\", \"$1\") : null",
          reason, reason));
}
