/* Writes the replay format. */
#include "cli/cli.h"
#include "verify/ports.h"
#include "verify/script.h"

#include <inttypes.h>
#include <string.h>

/* By name where there is one, so that the file outlives a change of addresses. */
static void write_address(uint32_t address, ctas_size size, FILE *file) {
    for (uint32_t row = 0; row < SHADOW_ROWS; row++) {
        const shadow_register reg = ctas_shadow_row(size, row);
        if (address - reg.address >= reg.count) continue;
        fprintf(file, " reg_address=%s", ctas_shadow_name(row));
        if (address != reg.address) fprintf(file, "+%" PRIu32, address - reg.address);
        return;
    }
    fprintf(file, " reg_address=0x%03" PRIx32, address);
}

static void write_per_sm(const char *name, const uint16_t *values, uint32_t count, FILE *file) {
    while (count != 0 && values[count - 1] == 0) count--;
    if (count != 0) fprintf(file, " %s", name);
    for (uint32_t sm = 0; sm < count; sm++) fprintf(file, "%c%u", sm == 0 ? '=' : ',', values[sm]);
}

static void write_inputs(const ctas_inputs *in, ctas_size size, FILE *file) {
    for (unsigned port = 0; port < VERIFY_PORTS; port++) {
        const verify_port about = verify_input_port(port);
        const uint32_t value = verify_get_input(in, port);
        if (port == VERIFY_PORT_reg_address && (in->reg_valid || value != 0))
            write_address(value, size, file);
        else if (value != 0 && about.bits == 1)
            fprintf(file, " %s", about.name);
        else if (value != 0)
            fprintf(file, port == VERIFY_PORT_launch_after ? " %s=0x%" PRIx32 : " %s=%" PRIu32,
                    about.name, value);
    }
#define WRITE_PER_SM(name, bits) write_per_sm(#name, in->name, size.sms, file);
    CTAS_SM_INPUT_PORTS(WRITE_PER_SM)
}

static bool same_step(const verify_step *a, const verify_step *b) {
    return a->sample == b->sample && memcmp(a->ports, b->ports, sizeof a->ports) == 0;
}

static void write_script(const void *what, FILE *file) {
    const verify_script *script = what;
    fprintf(file, "ctas-replay 1\nsize %s\nnoise %" PRIu32 "\ncheck %s\ndesign %s\n",
            verify_name_size(script->size).text, script->noise,
            script->checker_only ? "checker" : "lockstep", script->named ? "dut" : "rtl");
    if (script->failure[0] != '\0') fprintf(file, "failure %s\n", script->failure);
    fputs("# A cycle or a range of them, then the inputs that are not 0.\n", file);

    const verify_step *steps = script->steps.items;
    const verify_step nothing = {0};
    ctas_inputs in = {0};
    for (size_t first = 0, last = 0; first < script->steps.count; first = ++last) {
        while (last + 1 < script->steps.count && same_step(&steps[last + 1], &steps[first])) last++;
        if (same_step(&steps[first], &nothing)) continue;
        fprintf(file, "%zu", first);
        if (last != first) fprintf(file, "-%zu", last);
        verify_script_get(script, first, &in);
        write_inputs(&in, script->size, file);
        fputc('\n', file);
    }
    fprintf(file, "end %zu\n", script->steps.count);
}

ctas_status verify_script_save(const verify_script *script, const char *path, ctas_error *error) {
    return cli_save(path, write_script, script, error);
}
