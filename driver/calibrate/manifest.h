/* A capture's manifest: whose it is, and that all of it is there. */
#ifndef CTAS_CALIBRATE_MANIFEST_H
#define CTAS_CALIBRATE_MANIFEST_H

#include <ctas/error.h>
#include <stdint.h>

typedef struct {
    char kind[16];
    char device[256];
    uint32_t arch, sms;
} manifest;

/* Fails unless every file that it lists is in the folder, whole and unchanged. */
ctas_status manifest_read(manifest *read, const char *folder, ctas_error *error);

#endif
