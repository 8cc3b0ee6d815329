// For an adapter whose design has no `quiet`: high once nothing has happened for `Cycles` cycles.
// The checker then demands all that is owed, so this is also the bound on the design's latency.
module ctas_quiet #(
    parameter int Cycles = 32
) (
    input  logic clk,
    input  logic reset,
    input  logic active,  // an input arrives, a CTA is taken, or work moves inside the adapter
    output logic quiet
);
  int left;

  assign quiet = left == 0;

  always_ff @(posedge clk) begin
    if (reset) left <= 0;
    else if (active) left <= Cycles;
    else if (!quiet) left <= left - 1;
  end
endmodule
