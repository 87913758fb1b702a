/*
 * A call finds its function only in the nearest module. So each declaration goes just before the
 * first function that calls it, and on that line, which keeps the line numbers of MLIR's messages.
 */
#include "src/cli/declare.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char name_chars[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.";

/* A comment, a string, a name with or without its @, or one other character. */
static size_t token_length(const char *at)
{
    size_t length = 1;

    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (*at == '"') {
        while (at[length] && at[length] != '"')
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return length + (at[length] != '\0');
    }
    return *at == '@' || strchr(name_chars, *at) ? 1 + strspn(at + 1, name_chars) : 1;
}

static bool token_is(const char *at, const char *text, size_t length)
{
    return strncmp(at, text, length) == 0 && token_length(at) == length;
}

static bool starts_function(const char *at)
{
    return token_is(at, "func.func", strlen("func.func"));
}

/* The function that first names the symbol, or NULL if none does or the program declares it. */
static const char *place_for(const char *symbol, const char *program)
{
    const size_t length = token_length(symbol);
    const char *function = NULL, *place = NULL;
    bool has_name = true;

    if (!memmem(program, strlen(program), symbol, length))
        return NULL;
    for (const char *at = program; *at; at += token_length(at)) {
        if (starts_function(at)) {
            function = at;
            has_name = false;
        } else if (token_is(at, symbol, length)) {
            if (!has_name)
                return NULL;
            place = place ? place : function;
        }
        has_name |= *at == '@';
    }
    return place;
}

static bool print_program(const char *program)
{
    size_t count = 1;

    while (rsd_declarations[count])
        count++;
    const char **const places = malloc(count * sizeof *places);
    if (!places)
        return false;
    for (size_t k = 0; k < count; k++)
        places[k] = place_for(strchr(rsd_declarations[k], '@'), program);

    for (const char *at = program; *at; at += token_length(at)) {
        for (size_t k = 0; k < count && starts_function(at); k++)
            if (places[k] == at)
                printf("%s ", rsd_declarations[k]);
        fwrite(at, 1, token_length(at), stdout);
    }
    free(places);
    return true;
}

static const char *without_byte_order_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool rsd_declare(const char *path)
{
    FILE *const file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    char *program = NULL;
    size_t capacity = 0;
    const ssize_t length = file ? getdelim(&program, &capacity, '\0', file) : -1;
    const char *fault = NULL;

    if (!file || ferror(file) || (length < 0 && !feof(file)))
        fault = strerror(errno);
    else if (length > 0 && program[length - 1] == '\0')
        fault = "it is not UTF-8 text; mlir-opt turns bytecode into text";
    else if (length > 0 && !print_program(without_byte_order_mark(program)))
        fault = strerror(ENOMEM);

    if (fault)
        fprintf(stderr, "restride: cannot read %s: %s\n", path, fault);
    if (file)
        fclose(file);
    free(program);
    return !fault;
}
