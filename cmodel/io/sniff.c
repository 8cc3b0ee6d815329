#include "io/sniff.h"

#include "io/accelsim.h"
#include "io/csv.h"
#include "io/kernelslist.h"
#include "io/ncu.h"
#include "io/nsight.h"
#include "io/title.h"

#include <string.h>

bool ctas_sniff_is_json(ctas_input *input) {
    /* No line of the JSON that ctas reads starts so. */
    static const char *const SIGNS[] = {
        "\n==PROF==", "\n\"ID\",\"Process", "\nID,",           "\nProcessing [",
        "\nStart (",  "\n    Section: ",    "\n    \"GrdX\": "};
    static const char *const KEYS[] = {"\"kernels\"", "\"traceEvents\"", "\"deviceProperties\"",
                                       "\"ph\""};
    for (size_t i = 0; i < CTAS_COUNT_OF(SIGNS); i++)
        if (strstr(input->chunk, SIGNS[i])) return false;
    return ctas_input_lead(input) == ' ' || ctas_title_find_json(input, KEYS, CTAS_COUNT_OF(KEYS));
}

/* A line that shows what a file is, if no reader claims it. */
typedef struct {
    const char *start, *part;
    const char *advice;
} hint;

static const hint HINTS[] = {
    {"==ERROR==", "", "Nsight Compute failed, and exported no kernels"},
    {"==WARNING==", "No kernels", "Nsight Compute profiled no kernels"},
    {"Section:", "", "this is the text that Nsight Compute prints; run ncu with --csv"},
    {"\"Process ID\"", "Invocations",
     "this is a summary of Nsight Compute, without launches; export it without --print-summary"},
    {"Start", "GrdX",
     "this report of Nsight Systems is in columns; run nsys stats with --format csv"},
    {"Time", "Total Time",
     "this is a summary of Nsight Systems, without grids or starts; run nsys stats --report "
     "cuda_gpu_trace --format csv"},
    {"Start", "CorrID",
     "this report of Nsight Systems has no grids; run nsys stats --report cuda_gpu_trace --format "
     "csv"},
    {"API Start", "GridXYZ",
     "this report of Nsight Systems has no streams or registers; run nsys stats --report "
     "cuda_gpu_trace --format csv"},
    {"\"GrdX\":", "", "this report of Nsight Systems is JSON; run nsys stats with --format csv"},
    {"<th>GrdX", "", "this report of Nsight Systems is HTML; run nsys stats with --format csv"},
    {"SKIPPED:", "NVTX", "Nsight Systems found no NVTX ranges; ask for the plain cuda_gpu_trace"},
    {"SKIPPED:", "", "Nsight Systems found no kernels"},
    {"-gpgpu_", "", "this is a gpgpusim.config, which describes a GPU; give it to --gpu"},
    {"kernel", "start_ns", "this is a CTA table, which is a result and no workload"},
    {"{", "",
     "no workload or trace starts the file; if one starts here, take out the lines above it"},
};

static const hint *hint_in(const char *line) {
    for (const hint *it = HINTS; it < HINTS + CTAS_COUNT_OF(HINTS); it++) {
        const char *rest = ctas_text_after(line, it->start);
        if (rest && (*it->part == '\0' || ctas_text_find(rest, it->part))) return it;
    }
    return NULL;
}

static bool is_telling(const char *line) {
    return ctas_nsys_claims(line) || ctas_ncu_claims(line) || ctas_traceg_claims(line) ||
           ctas_kernelslist_claims(line) || ctas_text_after(line, "==PROF==") || hint_in(line);
}

/* Where the lines so far have left the choice. */
typedef struct {
    const hint *hint; /* the first in HINTS that any line gave */
    uint64_t line;
    bool profiled; /* so that the program's own words mean nothing */
} clues;

/* False unless the line in hand starts a format. */
static bool read_claimed(ctas_source *source, ctas_input *input, const clues *seen) {
    const char *line = input->line.text;
    if (ctas_nsys_claims(line))
        ctas_nsys_read(source, input);
    else if (ctas_ncu_claims(line))
        ctas_ncu_read_workload(source, input);
    else if (!seen->profiled && (ctas_traceg_claims(line) || ctas_kernelslist_claims(line)))
        ctas_accelsim_read(source, input);
    else
        return false;
    return true;
}

void ctas_sniff_read_text(ctas_source *source, ctas_input *input) {
    clues seen = {0};
    ctas_error cause;
    while (ctas_source_check(source, ctas_input_seek_line(input, is_telling, &cause), &cause) &&
           input->line.text) {
        if (read_claimed(source, input, &seen)) return;
        ctas_input_next_line(input, &cause); /* the one that is held */
        const hint *found = hint_in(input->line.text);
        if (found && (!seen.hint || found < seen.hint))
            seen = (clues){found, input->line.number, seen.profiled};
        seen.profiled = seen.profiled || ctas_text_after(input->line.text, "==PROF==");
    }
    ctas_source_fail(source, (ctas_place){.line = seen.line}, "%s",
                     seen.hint
                         ? seen.hint->advice
                         : "not JSON, nor any other format that ctas reads: its own workloads, "
                           "PyTorch profiler traces, CSV from Nsight Systems (cuda_gpu_trace) "
                           "or Nsight Compute, and Accel-Sim's kernelslist.g and .traceg");
}
