/* Counts the lines of each clip. */
#include "benchclaim.h"

static size_t lines;

static void call(const char *data, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at < size; at++) count += data[at] == '\n';
    lines = count;
}

static void dump(FILE *output) { fprintf(output, "%zu\n", lines); }

int main(void) { return benchclaim_serve(NULL, call, dump); }
