// A plain SystemVerilog testbench: the random stimulus drives whichever `ctas_adapter` is compiled
// with it, under the checker. At the end, every kernel must drain.
//
//   +seed=N +cycles=N
//   +lockstep   also compare every output with the C model, in every cycle
//   +plant=N    to see the bench fail: from cycle N on, every CTA is said to be in slot 0
module ctas_dpi_tb;
  import ctas_dpi_pkg::*;

  localparam int MostDrainCycles = 200_000;

  logic clk = 1'b0;
  inputs_t in = 0;
  outputs_t driven, out;
  spec_t spec;
  int errors;

  chandle kit;
  longint unsigned seed = 1;
  int cycles = 20_000, cycle = 0, ctas = 0, kernels = 0, plant = -1;
  bit lockstep;

  ctas_adapter i_adapter (.clk, .in, .out(driven), .spec);
  ctas_checker i_checker (.clk, .spec, .in, .out, .errors);

  always_comb begin
    out = driven;
    if (plant >= 0 && cycle >= plant) out.issue_slot = '0;
  end

  task automatic clock();
    outputs_t expected;
    if (out.issue_valid && in.issue_ready && !in.reset) ctas++;
    #1 clk = 1'b1;
    #1 clk = 1'b0;
    if (errors != 0) $fatal(1, "seed %0d, cycle %0d: the checker objects", seed, cycle);
    if (out.finish_valid) kernels++;
    if (lockstep) begin
      ctas_dpi_model(kit, in, expected);
      if (out !== expected)
        $fatal(1, "seed %0d, cycle %0d: outputs: model %h, rtl %h", seed, cycle, expected, out);
    end
  endtask

  initial begin
    inputs_t next;
    bit drained;
    void'($value$plusargs("seed=%d", seed));
    void'($value$plusargs("cycles=%d", cycles));
    void'($value$plusargs("plant=%d", plant));
    lockstep = $test$plusargs("lockstep") != 0;
    #1 kit = ctas_dpi_open(spec, seed);
    if (ctas_dpi_error(kit) != "") $fatal(1, "%s", ctas_dpi_error(kit));

    in.reset = 1'b1;
    clock();
    while (cycle < cycles || !drained) begin
      drained = ctas_dpi_stimulus(kit, out, cycle >= cycles, next);
      in = next;
      clock();
      cycle++;
      if (cycle > cycles + MostDrainCycles) $fatal(1, "seed %0d: the kernels do not drain", seed);
    end
    in = 0;
    clock();  // the checker is one edge behind

    $display("passed: %0d CTAs of %0d kernels in %0d cycles", ctas, kernels, cycle);
    ctas_dpi_close(kit);
    $finish;
  end
endmodule
