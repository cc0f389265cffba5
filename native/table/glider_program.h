// Compiled ahead of every whole program. Its output is a pipe, which C would hold back in large blocks and
// lose in a crash. This makes it behave as on a terminal: a line at a time, and a prompt before a read.
#pragma once

#include <stdio.h>

static const struct GliderTerminalStreams {
  GliderTerminalStreams() {
#ifdef __GLIBC__
    // glibc flushes line-buffered output before it reads line-buffered input.
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    setvbuf(stdin, NULL, _IOLBF, BUFSIZ);
#else
    setvbuf(stdout, NULL, _IONBF, 0);
#endif
  }
} glider_terminal_streams;
