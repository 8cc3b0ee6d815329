/* What can be said of a CTA table: whether it obeys the rules, and how near two tables are. */
#ifndef CTAS_RECORDING_H
#define CTAS_RECORDING_H

#include <ctas/table.h>
#include <ctas/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The rows of one run of a workload, from a GPU or from the model. */
typedef struct ctas_recording ctas_recording;

/* An empty recording, or NULL without memory. It borrows both arguments. */
ctas_recording *ctas_recording_new(const ctas_workload *workload, const ctas_gpu *gpu);
void ctas_recording_free(ctas_recording *recording); /* NULL is safe */

/* A ctas_row_fn whose `user` is a ctas_recording. A row that cannot belong to the workload or the
   GPU is bad input. */
ctas_status ctas_recording_add(void *recording, const ctas_row *row, ctas_error *error);

/* CTAS_FAILED, naming the first offence, unless every CTA ran exactly once, no SM ever held more
   than it can, and streams and `after` were kept in order. */
ctas_status ctas_recording_check(ctas_recording *recording, ctas_error *error);

/* When the kernel's last CTA ended, counted from the start of the recording's first CTA. 0 if it
   has no rows of that kernel. */
double ctas_recording_end_us(const ctas_recording *recording, size_t kernel);

typedef struct {
    double finish_error; /* mean over kernels of |model - recorded| / recorded end time */
    double placement;    /* sum over (kernel, SM) of the smaller CTA count, over all CTAs */
} ctas_agreement;

/* Both must be complete recordings of one workload. */
ctas_agreement ctas_recording_compare(const ctas_recording *model, const ctas_recording *recorded);

#ifdef __cplusplus
}
#endif
#endif
