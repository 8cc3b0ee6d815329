/* A kernel's name as tables and sentences show it. */
#ifndef CTAS_VIEW_BRIEF_H
#define CTAS_VIEW_BRIEF_H

enum {
    VIEW_BRIEF_CHARACTERS = 48, /* before the three dots of a name that was cut */
    VIEW_BRIEF_BYTES = 4 * VIEW_BRIEF_CHARACTERS + 4
};

/* Leaves out what all C++ kernels share, and the parameters. Fills `brief`, and returns it. */
const char *view_brief(const char *name, char brief[VIEW_BRIEF_BYTES]);

#endif
