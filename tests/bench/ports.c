/* Counts the RTL's cycles at its ports, on 132 SMs. usage: ports PATH/TO/libctas_rtl.so
   Prints the cycles from launch to first issue, and the CTAs issued and retired per clock. */
#include <ctas/dispatcher.h>

#include <stdio.h>

enum { SMS = 132, RESIDENT = 1000, CYCLES = 100000 };

static ctas_status measure(ctas_dispatcher *rtl, ctas_error *error) {
    ctas_inputs in = {
        .reg_valid = true, .reg_write = true, .reg_address = CTAS_REG_SM_COUNT, .reg_data = SMS};
    ctas_status status = rtl->clock(rtl, &in, error);

    in = (ctas_inputs){.launch_valid = true,
                       .launch_ctas = UINT32_MAX,
                       .launch_warps = 8,
                       .launch_regs = 16,
                       .issue_ready = true};
    unsigned latency = 0;
    for (; status == CTAS_OK && !rtl->out.issue_valid && latency < CYCLES; latency++) {
        status = rtl->clock(rtl, &in, error);
        in.launch_valid = false;
    }

    /* Once the chip is nearly full, the oldest CTA retires in every cycle. */
    uint8_t sms[RESIDENT] = {0}, slots[RESIDENT] = {0};
    unsigned issued = 0, retired = 0;
    for (unsigned cycle = 0; status == CTAS_OK && cycle < RESIDENT + CYCLES; cycle++) {
        in.retire_valid = cycle >= RESIDENT && retired < issued;
        in.retire_sm = sms[retired % RESIDENT];
        in.retire_slot = slots[retired % RESIDENT];
        retired += in.retire_valid;
        if (rtl->out.issue_valid) {
            sms[issued % RESIDENT] = rtl->out.issue_sm;
            slots[issued++ % RESIDENT] = rtl->out.issue_slot;
        }
        status = rtl->clock(rtl, &in, error);
    }
    if (status != CTAS_OK) return status;
    if (rtl->out.fault != CTAS_FAULT_NONE) return ctas_fail(error, CTAS_FAILED, "the RTL faulted");
    printf("%u %.4f %.4f\n", latency, (double)issued / (RESIDENT + CYCLES),
           (double)retired / CYCLES);
    return CTAS_OK;
}

int main(int argc, char **argv) {
    ctas_error error;
    ctas_dispatcher *rtl = NULL;
    ctas_status status = ctas_rtl_open(&rtl, argc == 2 ? argv[1] : "libctas_rtl.so", &error);
    if (status == CTAS_OK) {
        status = measure(rtl, &error);
        rtl->close(rtl);
    }
    if (status != CTAS_OK) fprintf(stderr, "%s\n", error.message);
    return (int)status;
}
