// What each kernel's CTAs need of an SM. The needs of one to eight CTAs in a row are worked out at
// the launch, which keeps multiplication out of the paths that measure room.
// The arrays have no reset. An entry means something only while its kernel is live.
`include "ctas_types.svh"

module ctas_needs #(
    parameter int NumKernels = 4,
    parameter int Multiples = 8,
    localparam int KernelW = `CTAS_INDEX_BITS(NumKernels)
) (
    input logic clk_i,

    input logic        [        1:0] partitions_log2_i,
    input logic                      launch_i,
    input logic        [KernelW-1:0] launch_kernel_i,
    input ctas_shape_t               launch_shape_i,

    // In every need, partition 0 is the one that gets the first warp.
    input  logic [                  KernelW-1:0] wanted_i,
    output logic [Multiples*`CTAS_LOAD_BITS-1:0] wanted_needs_o,    // one CTA's is lowest
    output logic [                         11:0] wanted_carveout_o,

    input  logic [        KernelW-1:0] current_i,
    output logic [`CTAS_LOAD_BITS-1:0] current_need_o,
    output logic [               11:0] current_carveout_o,
    output logic [                1:0] current_advance_o,   // of an SM's `next`

    input  logic [        KernelW-1:0] retire_kernel_i,
    output logic [`CTAS_LOAD_BITS-1:0] retire_need_o
);
  `include "ctas_load.svh"

  logic [Multiples*LoadW-1:0] needs_q[NumKernels];
  logic [11:0] carveout_q[NumKernels];
  logic [1:0] advance_q[NumKernels];
  logic [1:0] launch_warps;  // mod 4

  function automatic logic [LoadW-1:0] need_of(
      input logic [7:0] ctas, input logic [1:0] partitions_log2, input logic [5:0] cta_warps,
      input logic [8:0] warp_regs, input logic [11:0] shared, input logic [4:0] barriers,
      input logic clustered);
    logic [8:0] total, rounds;
    logic [1:0] last_partition;
    logic [7:0] round_warps;
    logic [15:0] product, round_regs;
    logic [31:0] warps;
    logic [63:0] regs;
    logic extra, too_many;
    last_partition = ~(2'b11 << partitions_log2);
    total = 9'(ctas) * 9'(cta_warps);
    rounds = total >> partitions_log2;
    round_warps = 8'(rounds[6:0]);
    product = 16'(round_warps) * 16'(warp_regs);
    round_regs = 16'(product[8:0]);
    too_many = rounds[8:7] != '0 || product[15:9] != '0;
    for (int p = 0; p < 4; p++) begin
      extra = (2'(p) & last_partition) < (total[1:0] & last_partition);
      warps[p*8+:8] = extra ? round_warps + 1'b1 : round_warps;
      regs[p*16+:16] = extra ? round_regs + 16'(warp_regs) : round_regs;
    end
    need_of = load_capped(load_of(too_many ? ctas | 8'd64 : ctas, clustered ? ctas : 8'd0,
                                  ctas * 8'(barriers), 16'(ctas) * 16'(shared), warps, regs));
  endfunction

  function automatic logic [Multiples*LoadW-1:0] needs_of(input logic [1:0] partitions_log2);
    for (int n = 0; n < Multiples; n++) begin
      needs_of[n*LoadW+:LoadW] = need_of(
          8'(n + 1), partitions_log2, launch_shape_i.warps, launch_shape_i.regs,
          launch_shape_i.shared, launch_shape_i.barriers, launch_shape_i.cluster > 5'd1);
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (launch_i) begin
      needs_q[launch_kernel_i] <= needs_of(partitions_log2_i);
      carveout_q[launch_kernel_i] <= launch_shape_i.carveout;
      advance_q[launch_kernel_i] <= launch_warps == '0 ? 2'd1 : launch_warps;
    end
  end

  assign launch_warps = 2'(launch_shape_i.warps);
  assign wanted_needs_o = needs_q[wanted_i];
  assign wanted_carveout_o = carveout_q[wanted_i];
  assign current_need_o = LoadW'(needs_q[current_i]);
  assign current_carveout_o = carveout_q[current_i];
  assign current_advance_o = advance_q[current_i];
  assign retire_need_o = LoadW'(needs_q[retire_kernel_i]);
endmodule
