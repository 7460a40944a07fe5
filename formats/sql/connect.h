/* Which driver a URL is for. */
#pragma once

#include "formats/sql/driver.h"

/* Those that the path of a file follows, ending in NULL. */
extern const char *const mr_sql_file_schemes[];

/* Loads the driver, and connects to nothing. */
const MrSqlDriver *mr_sql_driver_for (const MrAddress *address, GError **error);
