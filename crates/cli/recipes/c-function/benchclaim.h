/* Lets bench time a C or C++ function. Return benchclaim_serve(load, call, dump) from main, and give the
 * program as a tool's function_command. Standard output carries the replies, so print to standard error. */
#ifndef BENCHCLAIM_H
#define BENCHCLAIM_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* This gets the bytes of a clip, which a zero byte follows. */
typedef void (*benchclaim_step)(const char *data, size_t size);

/* Reads from file up to the byte `end`, or to the file's own end, into memory that the caller frees. */
static char *benchclaim_read(FILE *file, int end, size_t *size) {
    size_t room = 256;
    char *data = (char *)malloc(room);
    int byte;
    for (*size = 0; data && (byte = getc(file)) != EOF && byte != end;) {
        data[(*size)++] = (char)byte;
        if (*size == room) data = (char *)realloc(data, room *= 2);
    }
    if (!data) abort();
    data[*size] = 0;
    return data;
}

/* The value of a request's member, as it is spelt. `key` has its quotes and its colon. A request is a flat
 * object with no white space, and a quote within a string follows a backslash. */
static const char *benchclaim_member(const char *request, const char *key, int *length) {
    const char *at = request, *end;
    while ((at = strstr(at + 1, key)) && at[-1] != '{' && at[-1] != ',') {}
    if (!at) return *length = 0, "";
    at += strlen(key);
    if (*at != '"') return *length = (int)strcspn(at, ",}"), at;
    for (end = at + 1; *end && *end != '"'; end++) end += *end == '\\' && end[1];
    return *length = (int)(end - at) + 1, at;
}

/* Opens the file that a request's member names. A path has no escape but for quotes and backslashes. */
static FILE *benchclaim_open(const char *request, const char *key, const char *mode) {
    int length, from, to = 0;
    const char *spelt = benchclaim_member(request, key, &length);
    char *path = (char *)calloc((size_t)length + 1, 1);
    FILE *file;
    if (!path) abort();
    for (from = 1; from < length - 1; from++) path[to++] = spelt[from += spelt[from] == '\\'];
    file = fopen(path, mode);
    free(path);
    return file;
}

/* Answers bench until it has no more requests.
 *
 * For each clip, `load` may prepare what the calls need, untimed; it may be NULL. `call` is then timed many
 * times over, and keeps its result where `dump` finds it. `dump` writes that, untimed.
 *
 * `call` is reached through a volatile pointer, so the optimiser can neither leave calls out nor move their
 * work out of the loop. That adds a nanosecond or two to each. */
static int benchclaim_serve(benchclaim_step load, benchclaim_step call, void (*dump)(FILE *output)) {
    benchclaim_step volatile hidden = call;
    char *request, *data = NULL;
    size_t size = 0, line;
    puts("{\"ready\":true}");
    while (fflush(stdout), request = benchclaim_read(stdin, '\n', &line), line > 0) {
        int length;
        const char *step = benchclaim_member(request, "\"step\":", &length), *id, *error = NULL;
        unsigned long long calls = 0, made;
        FILE *file;
        if (!strncmp(step, "\"call\"", 6) && data) {
            calls = strtoull(benchclaim_member(request, "\"calls\":", &length), NULL, 10);
            for (made = 0; made < calls; made++) hidden(data, size);
        } else if (!strncmp(step, "\"load\"", 6) && (file = benchclaim_open(request, "\"input\":", "rb"))) {
            free(data);
            data = benchclaim_read(file, EOF, &size);
            if (ferror(file)) error = "the input is no file that can be read";
            else if (load) load(data, size);
            fclose(file);
        } else if (!strncmp(step, "\"result\"", 8) && (file = benchclaim_open(request, "\"output\":", "wb"))) {
            dump(file);
            if (fclose(file)) error = "the output could not be written";
        } else {
            error = "this adapter is for a function_command, and needs its files";
        }
        id = benchclaim_member(request, "\"id\":", &length);
        if (error) printf("{\"id\":%.*s,\"error\":\"%s\"}\n", length, id, error);
        else printf("{\"id\":%.*s,\"calls\":%llu}\n", length, id, calls);
        free(request);
    }
    free(request);
    free(data);
    return 0;
}

#endif
