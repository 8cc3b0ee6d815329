/* A closed network of queues, in its steady state (docs/contention.md).

   A customer is a class of CTAs. One round of it takes `time`: a fixed part, plus a wait at each
   queue. A queue that is busy for the part U of the time has the length U / (1 - U), and a
   customer waits there for its own `wait` times that length. */
#ifndef CTAS_SIM_QUEUES_H
#define CTAS_SIM_QUEUES_H

#include <math.h>
#include <stdbool.h>

enum {
    /* One of each in every SM. */
    CTAS_QUEUE_ISSUE,
    CTAS_QUEUE_L1,
    CTAS_QUEUE_FILL, /* misses on their way */
    CTAS_SM_QUEUES,
    CTAS_QUEUE_LINK = CTAS_SM_QUEUES, /* one in every GPC */
    CTAS_QUEUE_L2,
    CTAS_QUEUE_DRAM,
    CTAS_QUEUE_BANKS, /* never fills, but slows DRAM well before that does */
    CTAS_QUEUES
};

/* All in cycles, for one round. `wait` is positive wherever `use` is. */
typedef struct {
    double use[CTAS_QUEUES];
    double wait[CTAS_QUEUES];
    double fixed;
    double time;
    double rate; /* 1 / time */
} ctas_customer;

/* How busy a queue is, and how fast that falls as it grows longer. */
typedef struct {
    double busy, slope;
} ctas_queue_load;

static inline void ctas_queue_add(ctas_queue_load *load, const ctas_customer *customer, int queue,
                                  double count) {
    const double busy = count * customer->use[queue] * customer->rate;
    load->busy += busy;
    load->slope += busy * customer->wait[queue] * customer->rate;
}

/* Whether the load is within `accuracy` of the one that this length stands for. */
static inline bool ctas_queue_settled(ctas_queue_load load, double length, double accuracy) {
    return fabs(load.busy * (1 + length) - length) < accuracy * (1 + length);
}

/* The length that agrees with the load, if no other queue moves. 1 / U is nearly a straight line in
   the length (exactly, for one customer), which makes 1 / U = 1 + 1 / length a quadratic. */
static inline double ctas_queue_length(ctas_queue_load load, double length) {
    if (load.busy < 1e-12) return 0;
    const double inverse = 1 / load.busy;
    const double b = load.slope * inverse * inverse;
    const double a = inverse - b * length - 1;
    const double root = sqrt(a * a + 4 * b);
    return a > 0 ? 2 / (a + root) : (root - a) / (2 * b);
}

/* Returns the part by which the customer's time has changed. */
static inline double ctas_queue_grown(ctas_customer *customer, int queue, double by) {
    const double change = customer->wait[queue] * by;
    customer->time += change;
    customer->rate = 1 / customer->time;
    return fabs(change) * customer->rate;
}

#endif
