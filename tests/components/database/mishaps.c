/* Preloaded into the program, to bring about what no input can. MISHAP says which. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int
is_wanted (const char *mishap)
{
  const char *wanted = getenv ("MISHAP");

  return wanted && strcmp (wanted, mishap) == 0;
}

int
rename (const char *from, const char *to)
{
  if (is_wanted ("kill at rename"))
    raise (SIGKILL);
  return renameat (AT_FDCWD, from, AT_FDCWD, to);
}

static int
sync_file (int fd)
{
  char link[64], path[4096] = "";

  snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
  if (is_wanted ("journal cannot be synced") && readlink (link, path, sizeof path - 1) > 0
      && strstr (path, ".db-journal")) {
    errno = EIO;
    return -1;
  }
  return (int) syscall (SYS_fsync, fd);
}

int
fsync (int fd)
{
  return sync_file (fd);
}

int
fdatasync (int fd)
{
  return sync_file (fd);
}
