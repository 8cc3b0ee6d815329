/* The `ctas` command. */
#include <ctas/error.h>

#include <stdio.h>

int main(void) {
    fputs("ctas: no command is built in\n", stderr);
    return CTAS_BAD_INPUT;
}
