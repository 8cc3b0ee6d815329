/* How the GPU driver tells its caller where a real run departs from what was asked. */
#ifndef CTAS_GPU_NOTES_H
#define CTAS_GPU_NOTES_H

typedef struct {
    void (*take)(void *user, const char *sentence);
    void *user;
} gpu_notes;

void gpu_note(const gpu_notes *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
