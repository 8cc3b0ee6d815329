#include "runtime/audit.h"

#include "runtime/referee.h"

#include <ctas/throttle.h>

#include <stdlib.h>

static ctas_status offence(const audited *kernel, const ctas_block_record *record, const char *rule,
                           ctas_error *error) {
    return ctas_fail(error, CTAS_FAILED, "%s, block %td on SM %u: %s", kernel->name,
                     record - kernel->records, record->sm, rule);
}

/* Gives the set of limits that the verdicts named, as bits. */
static ctas_status audit_verdicts(const audited *kernel, uint64_t *limits, ctas_error *error) {
    const uint32_t full = kernel->how.limit;
    *limits = 1ULL << ctas_throttle_following(0, full);
    if (kernel->log->verdict_count > CTAS_LOG_MOST_VERDICTS)
        return ctas_fail(error, CTAS_FAILED, "%s: the throttle made %u verdicts, and never settled",
                         kernel->name, kernel->log->verdict_count);
    for (uint32_t i = 0; i < kernel->log->verdict_count; i++) {
        const ctas_verdict_record *made = &kernel->log->verdicts[i];
        const uint32_t due = ctas_throttle_verdict(made->arms, full);
        if (made->verdict != due)
            return ctas_fail(error, CTAS_FAILED,
                             "%s: the throttle's verdict %u is %#x, but its samples give %#x",
                             kernel->name, i, made->verdict, due);
        *limits |= 1ULL << ctas_throttle_following(due, full);
    }
    return CTAS_OK;
}

static ctas_status audit_records(const audited *kernel, uint32_t sms, ctas_error *error) {
    const ctas_launch *how = &kernel->how;
    uint64_t limits =
        1ULL << how->limit | (kernel->raised_limit != 0 ? 1ULL << kernel->raised_limit : 0);
    if (how->throttles != 0 && audit_verdicts(kernel, &limits, error) != CTAS_OK)
        return CTAS_FAILED;
    const ctas_block_record *const end = kernel->records + kernel->blocks;
    uint64_t ruled_until_ns = 0;
    for (const ctas_block_record *it = kernel->records; it < end; it++) {
        if (it->runs != 1)
            return offence(kernel, it, it->runs == 0 ? "it never ran" : "it ran more than once",
                           error);
        if (it->sm >= sms) return offence(kernel, it, "there is no such SM", error);
        if (it->overdraft) continue;
        const bool scouted = how->throttles != 0 && it->limit != 0 &&
                             it->limit == ctas_throttle_scouting(0, how->limit, it->sm);
        if (!scouted && (it->limit > 32 || (limits >> it->limit & 1) == 0))
            return offence(kernel, it, "nothing gave it the limit that it ran under", error);
        if (it->end_ns > ruled_until_ns) ruled_until_ns = it->end_ns;
    }
    for (const ctas_block_record *it = kernel->records; it < end && kernel->raised_limit == 0; it++)
        if (it->overdraft && it->start_ns < ruled_until_ns)
            return offence(kernel, it, "it overdrew while another block was in flight", error);
    return CTAS_OK;
}

static int by_sm_and_start(const void *left, const void *right) {
    const ctas_block_record *a = *(const ctas_block_record *const *)left;
    const ctas_block_record *b = *(const ctas_block_record *const *)right;
    if (a->sm != b->sm) return a->sm < b->sm ? -1 : 1;
    return (a->start_clock > b->start_clock) - (a->start_clock < b->start_clock);
}

/* The blocks that the kernel's first launch took by the rules, or all but overdrafts. */
typedef struct {
    const ctas_block_record **items;
    size_t count;
} lineup;

static lineup line_up(const audited *kernel, bool with_helpers) {
    lineup line = {(const ctas_block_record **)calloc(kernel->blocks, sizeof(void *)), 0};
    if (line.items == NULL) return line;
    for (const ctas_block_record *it = kernel->records; it < kernel->records + kernel->blocks; it++)
        if (!it->overdraft && (with_helpers || it->limit == kernel->how.limit))
            line.items[line.count++] = it;
    qsort((void *)line.items, line.count, sizeof(void *), by_sm_and_start);
    return line;
}

/* SM after SM, which is as good as the true order: whether the global credits suffice depends only
   on how many blocks each SM took. */
static ctas_status audit_issues(const audited *kernel, const lineup *line, ctas_error *error) {
    referee judge;
    ctas_status status = referee_open(&judge, &kernel->how, kernel->blocks, error);
    if (status != CTAS_OK) return status;
    for (size_t i = 0; i < line->count && status == CTAS_OK; i++) {
        const char *objection = referee_hear(&judge, line->items[i]);
        if (objection != NULL) status = offence(kernel, line->items[i], objection, error);
    }
    referee_close(&judge);
    return status;
}

/* While the partner is on the SM, a kernel is at most a round ahead of the partner's claims, of
   which up to a seatful have not started. A seatful of its own may have passed before that. */
static ctas_status audit_mix(const audited *kernel, const lineup *own, const lineup *other,
                             ctas_error *error) {
    const ctas_launch *how = &kernel->how;
    size_t next = 0;
    uint64_t started = 0, since_partner = 0, partner_started = 0;
    for (size_t i = 0; i < own->count; i++, started++) {
        const ctas_block_record *it = own->items[i];
        if (i > 0 && own->items[i - 1]->sm != it->sm) started = since_partner = partner_started = 0;
        for (; next < other->count &&
               by_sm_and_start((const void *)&other->items[next], (const void *)&it) < 0;
             next++)
            partner_started += other->items[next]->sm == it->sm;
        const bool stays = next < other->count && other->items[next]->sm == it->sm;
        if (partner_started == 0 || !stays || ++since_partner <= how->limit) continue;
        if (started / how->turn * how->partner_turn > partner_started + kernel->partner->how.limit)
            return offence(kernel, it, "it ran ahead of its turn in the mix", error);
    }
    return CTAS_OK;
}

static ctas_status audit_order(const audited *kernel, bool mix, ctas_error *error) {
    const lineup own = line_up(kernel, !mix);
    const lineup other = mix ? line_up(kernel->partner, false) : own;
    const ctas_status status = own.items == NULL || other.items == NULL
                                   ? ctas_fail(error, CTAS_FAILED, "out of memory for the log")
                               : mix ? audit_mix(kernel, &own, &other, error)
                                     : audit_issues(kernel, &own, error);
    if (mix) free((void *)other.items);
    free((void *)own.items);
    return status;
}

ctas_status audit_kernel(const audited *kernel, uint32_t sms, ctas_error *error) {
    ctas_status status = audit_records(kernel, sms, error);
    if (status == CTAS_OK && kernel->how.limit != 0) status = audit_order(kernel, false, error);
    if (status == CTAS_OK && kernel->how.turn != 0) status = audit_order(kernel, true, error);
    return status;
}
