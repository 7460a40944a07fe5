/* measure REPORT COMMAND...: runs the command, and writes its seconds and peak KiB of memory to REPORT.
 * The harness cannot ask for these itself: a child's peak memory starts at that of its parent. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

int
main (int argc, char **argv)
{
  if (argc < 3) {
    fputs ("usage: measure REPORT COMMAND...\n", stderr);
    return 2;
  }

  pid_t child;
  double start = now ();
  int code = posix_spawnp (&child, argv[2], NULL, NULL, argv + 2, environ);
  if (code != 0) {
    fprintf (stderr, "%s: %s\n", argv[2], strerror (code));
    return 1;
  }

  int status;
  struct rusage usage;
  if (wait4 (child, &status, 0, &usage) < 0) {
    perror (argv[2]);
    return 1;
  }
  double seconds = now () - start;

  FILE *report = fopen (argv[1], "w");
  if (report)
    fprintf (report, "%f %ld\n", seconds, usage.ru_maxrss);
  if (!report || fclose (report) != 0) {
    perror (argv[1]);
    return 1;
  }
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}
