/* millrace graph */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "designer/diagram/diagram.h"
#include "engine/io/file-ops.h"

enum { SVG, MERMAID };
static const char *const formats[] = { "svg", "mermaid", NULL };

static gboolean
take_format (const char *name, const char *value, gpointer data, GError **error)
{
  return mr_choose (formats, value, data, error);
}

int
mr_command_graph (const MrArguments *arguments)
{
  static const MrSyntax syntax = { "graph JOB [--to svg|mermaid] [-o FILE]",
                                   "Draws a job's steps, links and triggers.", 1, 1 };
  g_autoptr (MrOptions) options = mr_options_new ();
  const char *file = "-";
  int format = MR_UNSET, exit_code;

  mr_options_add_choice (options,
                         (MrOption){ "to", 0, "FORMAT",
                                     "svg, the default, or mermaid, which is that of a file named *.mmd.",
                                     take_format, &format },
                         formats);
  mr_options_add (options,
                  (MrOption){ "output", 'o', "FILE", "In place of standard output.", mr_option_text, &file });

  char **operands = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  g_autoptr (GError) error = NULL;
  if (!operands)
    return exit_code;
  if (mr_path_is_same_file (operands[0], file))
    return mr_complain (MR_EXIT_USAGE, "%s: the diagram would replace the job", file);

  g_autoptr (MrNode) job = mr_job_read (operands[0], &error);
  if (job && strcmp (job->name, "job") != 0)
    mr_fail (&error, MR_ERROR_INVALID, "%s starts with <%s>, not <job>", operands[0], job->name);
  if (error)
    return mr_complain (MR_EXIT_USAGE, "%s", error->message);
  if (format == MR_UNSET)
    format = g_str_has_suffix (file, ".mmd") || g_str_has_suffix (file, ".mermaid") ? MERMAID : SVG;

  g_autoptr (MrDiagram) diagram = mr_diagram_new (g_steal_pointer (&job));
  g_autofree char *text = (format == SVG ? mr_diagram_svg : mr_diagram_mermaid) (diagram);
  if (strcmp (file, "-") == 0)
    fputs (text, stdout);
  else if (!mr_write_whole_file (file, mr_text_of (text), &error))
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);
  return MR_EXIT_DONE;
}
