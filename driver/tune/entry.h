/* Finding a kernel in PTX. */
#ifndef CTAS_TUNE_ENTRY_H
#define CTAS_TUNE_ENTRY_H

#include "tune/launch.h"

typedef struct {
    char text[1024];
} tune_entry;

/* The linker's name of the one kernel called `kernel`, which may be such a name itself. Fails too
   if the launch's arguments do not have the number and sizes of its parameters. */
ctas_status tune_find_entry(const char *ptx, const char *kernel, const tune_launch *launch,
                            tune_entry *entry, ctas_error *error);

#endif
