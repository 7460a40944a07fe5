/* The designer's server. It listens on the loopback address alone, and answers only a page that it has served
 * itself and that has the token of this launch. Whoever has that can run jobs, and so do all that the user
 * can. */
#pragma once

#include <glib.h>

typedef struct MrDesigner MrDesigner;

/* A `port` of 0 is any that is free. `page_folder` is NULL, or as for mr_page_file(). */
MrDesigner *mr_designer_start (const char *folder, guint16 port, const char *page_folder, GError **error);

/* Ends what is running. */
void mr_designer_stop (MrDesigner *designer);

/* With the token, and the path of a job to open unless that is NULL. */
char *mr_designer_url (const MrDesigner *designer, const char *job);
