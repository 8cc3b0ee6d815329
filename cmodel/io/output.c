#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { NAME_TRIES = 100, SUFFIX_BYTES = 40, BUFFER_BYTES = 128 * 1024, PERMISSIONS = 0777 };

/* The helpers that open return a descriptor, or -1 with errno set. */

/* Standard output may be a regular file that the shell holds open, and that others write to. */
static int standard_stream_of(const struct stat *file) {
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat stream;
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino) {
            return descriptor;
        }
    }
    return -1;
}

/* Not mkstemp, whose files ignore the umask. */
static int open_temporary(ctas_output *output) {
    if (!output->target) return -1;
    const size_t size = strlen(output->target) + SUFFIX_BYTES;
    char *name = malloc(size);
    if (!name) return -1;
    for (int attempt = 0; attempt < NAME_TRIES; attempt++) {
        snprintf(name, size, "%s.%ld-%d.tmp", output->target, (long)getpid(), attempt);
        const int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            output->temporary = name;
            return descriptor;
        }
        if (errno != EEXIST) break;
    }
    free(name);
    return -1;
}

static int open_destination(ctas_output *output) {
    const char *path = output->path;
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT || path[0] == '\0') return -1;
        output->target = strdup(path);
        return open_temporary(output);
    }
    const int stream = standard_stream_of(&existing);
    if (stream >= 0) return fcntl(stream, F_DUPFD_CLOEXEC, 0);
    if (!S_ISREG(existing.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (access(path, W_OK) != 0) return -1;
    output->target = realpath(path, NULL);
    const int descriptor = open_temporary(output);
    /* A file system without permissions refuses this, and nothing is lost there. */
    if (descriptor >= 0) (void)fchmod(descriptor, existing.st_mode & PERMISSIONS);
    return descriptor;
}

static bool open_stream(ctas_output *output) {
    const char *extension = strrchr(output->path, '.');
    const bool gzipped = extension && strcmp(extension, ".gz") == 0;
    const int duplicate = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0) return false;
    /* "1" is the quickest compression and "T" is none. */
    output->file = gzdopen(duplicate, gzipped ? "wb1" : "wbT");
    if (!output->file) {
        close(duplicate);
        errno = ENOMEM;
        return false;
    }
    gzbuffer(output->file, BUFFER_BYTES);
    return true;
}

ctas_status ctas_output_open(ctas_output *output, const char *path, ctas_error *error) {
    *output = (ctas_output){.path = strdup(path), .descriptor = -1};
    if (output->path) output->descriptor = open_destination(output);
    if (output->descriptor >= 0 && open_stream(output)) return CTAS_OK;
    const int cause = errno;
    const bool bad_path = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES;
    ctas_output_discard(output);
    return ctas_fail(error, bad_path ? CTAS_BAD_INPUT : CTAS_FAILED, "%s: cannot write: %s", path,
                     strerror(cause));
}

static void note_failure(ctas_output *output, bool succeeded) {
    if (!succeeded && output->failure == 0) output->failure = errno ? errno : EIO;
}

static ctas_status status_of(const ctas_output *output, ctas_error *error) {
    if (output->failure == 0) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED, "%s: cannot write: %s", output->path,
                     strerror(output->failure));
}

ctas_status ctas_output_write(ctas_output *output, const void *bytes, size_t size,
                              ctas_error *error) {
    if (output->failure == 0) note_failure(output, gzfwrite(bytes, 1, size, output->file) == size);
    return status_of(output, error);
}

ctas_status ctas_output_commit(ctas_output *output, ctas_error *error) {
    note_failure(output, gzclose(output->file) == Z_OK);
    output->file = NULL;
    if (output->temporary && output->failure == 0) {
        /* Some file systems report a full disk only when they are made to write. */
        note_failure(output, fsync(output->descriptor) == 0 &&
                                 rename(output->temporary, output->target) == 0);
    }
    if (output->failure == 0) {
        free(output->temporary);
        output->temporary = NULL;
    }
    const ctas_status status = status_of(output, error);
    ctas_output_discard(output);
    return status;
}

void ctas_output_discard(ctas_output *output) {
    if (output->file) gzclose(output->file);
    if (output->descriptor >= 0) close(output->descriptor);
    if (output->temporary) unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    free(output->path);
    *output = (ctas_output){.descriptor = -1};
}
