#include <ctas/error.h>

#include <stdarg.h>
#include <stdio.h>

ctas_status ctas_fail(ctas_error *error, ctas_status status, const char *format, ...) {
    /* Formatted aside, so that an argument may be the message that is being replaced. */
    ctas_error formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
    return status;
}
