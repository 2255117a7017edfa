#include "io/command/command.h"

bool weft__say(FILE *out, const char *format, ...) {
    char text[2 * ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const bool ends_line = format[strlen(format) - 1] == '\n';
    for (char *c = text; *c; c++)
        if (((uint8_t)*c < ' ' || *c == '\177') && (c[1] || !ends_line)) *c = '?';
    fputs(text, out);
    return true;
}
