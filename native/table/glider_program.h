// Compiled ahead of every whole program. Its output is a pipe, which C would hold back in large blocks and
// lose in a crash. This makes it behave as on a terminal: a line at a time, and a prompt before a read.
#pragma once

#include <stdio.h>

static int glider_terminal_streams(void) {
#ifdef __GLIBC__
  // glibc flushes line-buffered output before it reads line-buffered input.
  return setvbuf(stdout, NULL, _IOLBF, BUFSIZ) | setvbuf(stdin, NULL, _IOLBF, BUFSIZ);
#else
  return setvbuf(stdout, NULL, _IONBF, 0);
#endif
}

#ifdef __cplusplus
static const int glider_streams_set = glider_terminal_streams();
#elif defined(__GNUC__)
__attribute__((constructor)) static void glider_set_streams(void) { glider_terminal_streams(); }
#endif
