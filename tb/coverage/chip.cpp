// Runs tb/icarus/ctas_chip_tb.sv, and writes its coverage to the file that is named.
#include "Vtop.h"

#include <verilated_cov.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    VerilatedContext context;
    context.randSeed(1);
    Vtop bench{&context};
    for (bench.eval(); !context.gotFinish() && bench.eventsPending(); bench.eval())
        context.time(bench.nextTimeSlot());
    context.coveragep()->write(argv[1]);
    return context.gotFinish() ? 0 : 1;
}
