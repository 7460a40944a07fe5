/* A made-up job can name any file. This keeps the fuzzer to its own, and from all programs and servers. */
#pragma once

/* From now on the process can change files only in the working folder and in `corpus`, and otherwise read
 * only the system's libraries and data. It ends if the kernel has no Landlock. */
void fuzz_fence_in (const char *corpus);
