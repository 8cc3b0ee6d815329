#define _DEFAULT_SOURCE /* NOLINT: for MAP_ANONYMOUS and wait4 */
#include "verify/regression.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* In memory that the run's process shares with this one. */
typedef struct {
    pid_t pid; /* 0 while it is free */
    size_t index;
    bool ended; /* of its own accord */
    ctas_status status;
    ctas_error error;
    verify_outcome outcome;
    verify_coverage coverage;
} worker;

static ctas_status start(worker *w, const verify_regression *regression, size_t index,
                         ctas_error *error) {
    memset(w, 0, sizeof *w);
    w->index = index;
    fflush(NULL);
    const pid_t pid = fork();
    if (pid < 0) return ctas_fail(error, CTAS_FAILED, "cannot start a run: %s", strerror(errno));
    if (pid == 0) {
        w->status =
            verify_random_run(&regression->results[index].run, &w->outcome,
                              regression->coverage != NULL ? &w->coverage : NULL, &w->error);
        w->ended = true;
        fflush(NULL);
        _exit(0);
    }
    w->pid = pid;
    return CTAS_OK;
}

static verify_verdict crash_verdict(const worker *w, int how) {
    verify_verdict verdict = {.failed = true, .cycle = w->outcome.cycles};
    if (WIFSIGNALED(how))
        snprintf(verdict.message, sizeof verdict.message, "crash: %s", strsignal(WTERMSIG(how)));
    else
        snprintf(verdict.message, sizeof verdict.message, "crash: the design exited with status %d",
                 WEXITSTATUS(how));
    return verdict;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static ctas_status book(verify_result *result, const worker *w, int how, const struct rusage *usage,
                        ctas_error *error) {
    if (w->status != CTAS_OK) return ctas_fail(error, w->status, "%s", w->error.message);
    result->cycles = w->outcome.cycles;
    result->ctas = w->outcome.ctas;
    result->kernels = w->outcome.kernels;
    result->seconds = seconds_of(usage->ru_utime) + seconds_of(usage->ru_stime);
    result->crashed = !w->ended;
    if (w->ended && !w->outcome.verdict.failed) return CTAS_OK;
    result->failure = malloc(sizeof *result->failure);
    if (result->failure == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    *result->failure = w->ended ? w->outcome.verdict : crash_verdict(w, how);
    return CTAS_OK;
}

static void add_coverage(verify_coverage *sum, const verify_coverage *more) {
    for (unsigned point = 0; point < COVER_POINTS; point++)
        for (unsigned bin = 0; bin < COVER_MOST_BINS; bin++)
            sum->hits[point][bin] += more->hits[point][bin];
}

/* Waits for any worker, and frees it. */
static ctas_status collect(verify_regression *regression, worker *workers, ctas_error *error) {
    for (;;) {
        int how = 0;
        struct rusage usage;
        const pid_t pid = wait4(-1, &how, 0, &usage);
        if (pid < 0 && errno != EINTR)
            return ctas_fail(error, CTAS_FAILED, "cannot wait for a run: %s", strerror(errno));
        for (worker *w = workers; w < workers + regression->jobs; w++) {
            if (w->pid != pid) continue;
            w->pid = 0;
            if (w->index >= regression->count) return CTAS_OK; /* after a failure that ended it */
            if (regression->coverage != NULL) add_coverage(regression->coverage, &w->coverage);
            const ctas_status status = book(&regression->results[w->index], w, how, &usage, error);
            if (regression->fail_fast && regression->results[w->index].failure != NULL) {
                for (size_t i = w->index + 1; i < regression->count; i++)
                    free(regression->results[i].failure);
                regression->count = w->index + 1;
            }
            return status;
        }
    }
}

ctas_status verify_regression_run(verify_regression *regression, ctas_error *error) {
    const size_t bytes = regression->jobs * sizeof(worker);
    worker *workers = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (workers == MAP_FAILED) return ctas_fail(error, CTAS_FAILED, "out of memory");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be nothing to wait for */
    ctas_status status = CTAS_OK;
    for (size_t started = 0, ended = 0;;) {
        if (status == CTAS_OK && started < regression->count &&
            started - ended < regression->jobs) {
            worker *free_worker = workers;
            while (free_worker->pid != 0) free_worker++;
            status = start(free_worker, regression, started, error);
            started += status == CTAS_OK;
            continue;
        }
        if (ended++ == started) break;
        ctas_error later;
        const ctas_status collected =
            collect(regression, workers, status == CTAS_OK ? error : &later);
        if (status == CTAS_OK) status = collected;
        if (regression->progress != NULL)
            fprintf(regression->progress, "%zu of %zu runs\r", ended, regression->count);
    }
    if (regression->progress != NULL) fputs("\033[K", regression->progress);
    munmap(workers, bytes);
    return status;
}

void verify_regression_free(verify_regression *regression) {
    for (size_t i = 0; i < regression->count; i++) {
        free(regression->results[i].failure);
        free(regression->results[i].replay);
    }
    free(regression->results);
}

verify_totals verify_regression_sum(const verify_regression *regression,
                                    const verify_design *design) {
    verify_totals totals = {0};
    for (size_t i = 0; i < regression->count; i++) {
        const verify_result *result = &regression->results[i];
        if (design != NULL && result->run.design != design) continue;
        totals.runs++;
        totals.failures += result->failure != NULL;
        totals.mismatches += result->failure != NULL && result->failure->mismatch;
        totals.cycles += result->cycles;
        totals.ctas += result->ctas;
        totals.kernels += result->kernels;
        totals.seconds += result->seconds;
    }
    return totals;
}
