/* millrace design */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "designer/answers/answer.h"
#include "designer/server/server.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
  guint64 port;
  gboolean no_browser;
  const char *page, *answer;
} Design;

static gboolean
take_port (const char *name, const char *value, gpointer data, GError **error)
{
  return g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT16, data, NULL)
         || mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not a port from 0 to 65535", value);
}

/* The browser is given a file that only the user can read, so that the token shows in no process list. Gives
 * that file. */
static char *
open_browser (const char *url)
{
  g_autofree char *html =
      g_markup_printf_escaped ("<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">"
                               "<a href=\"%s\">Millrace</a>\n",
                               url, url);
  char *path = NULL;
  int fd = g_file_open_tmp ("millrace-XXXXXX.html", &path, NULL);
  const char *chosen = g_getenv ("BROWSER");
  const char *command[] = { chosen && *chosen ? chosen : "xdg-open", path, NULL };

  if (fd < 0)
    return NULL;
  if (write (fd, html, strlen (html)) > 0)
    g_spawn_async (NULL, (char **) command, NULL,
                   G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                   NULL, NULL);
  close (fd);
  return path;
}

static int
serve (const Design *design, const char *folder, const char *job)
{
  const MrCancel *cancel = mr_signals_catch ();
  g_autoptr (GError) error = NULL;
  MrDesigner *designer = mr_designer_start (folder, design->port, design->page, &error);

  if (!designer)
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);

  g_autofree char *url = mr_designer_url (designer, job);
  g_autofree char *redirect = design->no_browser ? NULL : open_browser (url);
  fprintf (stderr, "millrace: the designer is at this address until you press Ctrl+C:\n");
  puts (url);
  fflush (stdout);
  while (mr_cancel_sleep (cancel, G_MAXINT32, NULL))
    continue;
  if (redirect)
    g_unlink (redirect);
  mr_designer_stop (designer);
  return MR_EXIT_DONE;
}

/* A job under the working folder is served with all of that, where its data and child jobs may be. */
static int
serve_job (const Design *design, const char *path)
{
  g_autofree char *home = g_get_current_dir (), *whole = g_canonicalize_filename (path, NULL);
  gboolean is_below =
      g_str_has_prefix (whole, home) && whole[strlen (home)] == '/' && mr_path_is_served (path, NULL);
  g_autofree char *folder = is_below ? g_strdup (home) : g_path_get_dirname (whole);

  return serve (design, folder, is_below ? whole + strlen (home) + 1 : strrchr (whole, '/') + 1);
}

int
mr_command_design (const MrArguments *arguments)
{
  static const MrSyntax syntax = { "design [FOLDER|JOB] [OPTION]...",
                                   "Opens a folder of jobs in the browser, by default the working folder.", 0,
                                   1 };
  g_autoptr (MrOptions) options = mr_options_new ();
  Design design = { 0 };
  int exit_code;

  mr_options_add (options, (MrOption){ "port", 0, "N", "The port on 127.0.0.1; by default any that is free.",
                                       take_port, &design.port });
  mr_options_add (options, (MrOption){ "no-browser", 0, NULL, "Only prints the address.", mr_option_flag,
                                       &design.no_browser });
  mr_options_add (options, (MrOption){ "page", 0, "FOLDER", NULL, mr_option_text, &design.page });
  mr_options_add (options, (MrOption){ "answer", 0, "NAME", NULL, mr_option_text, &design.answer });

  char **operands = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  if (!operands)
    return exit_code;

  const char *place = *operands ? *operands : ".";
  if (access (place, R_OK) != 0 || (design.answer && chdir (place) != 0))
    return mr_complain (MR_EXIT_USAGE, "%s: %s", place, g_strerror (errno));
  if (design.answer)
    return mr_answering_run (design.answer, mr_signals_catch);
  return g_file_test (place, G_FILE_TEST_IS_DIR) ? serve (&design, place, NULL) : serve_job (&design, place);
}
