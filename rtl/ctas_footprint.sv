// The load of one CTA whose warps are dealt to the partitions from `next_i` on.
`include "ctas_types.svh"

module ctas_footprint (
    // The carve-out is a setting of the SM, not a load on it.
    // verilator lint_off UNUSEDSIGNAL
    input  ctas_shape_t                       shape_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic        [                1:0] partitions_log2_i,
    input  logic        [                1:0] next_i,
    output logic        [`CTAS_LOAD_BITS-1:0] load_o
);
  logic [1:0] last_partition, left_over;
  logic [6:0] rounds;
  logic [8:0] round_regs;
  logic [4*7-1:0] warps;
  logic [4*9-1:0] regs;

  assign last_partition = ~(2'b11 << partitions_log2_i);
  assign rounds = 7'(shape_i.warps) >> partitions_log2_i;
  assign left_over = 2'(shape_i.warps) & last_partition;
  assign round_regs = 9'(rounds) * shape_i.regs;

  for (genvar p = 0; p < 4; p++) begin : g_partition
    logic exists, extra;
    assign exists = (2'(p) & ~last_partition) == '0;
    assign extra = ((2'(p) - next_i) & last_partition) < left_over;
    assign warps[p*7+:7] = !exists ? '0 : extra ? rounds + 1'b1 : rounds;
    assign regs[p*9+:9] = !exists ? '0 : extra ? round_regs + shape_i.regs : round_regs;
  end

  assign load_o = {regs, warps, shape_i.shared, 7'(shape_i.barriers), 6'(shape_i.cluster > 5'd1)};
endmodule
