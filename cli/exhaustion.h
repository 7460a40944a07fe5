/* GLib and GMP abort when there is no more memory. This makes an error and an exit code of that. */
#pragma once

void mr_exhaustion_catch (void);
