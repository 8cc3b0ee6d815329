// Orders the kernels by dependency, priority and age: which are urgent, and which is the head.
`include "ctas_types.svh"

module ctas_order #(
    parameter int NumKernels = 4,
    localparam int KernelW = `CTAS_INDEX_BITS(NumKernels)
) (
    input logic clk_i,
    input logic reset_i,

    input logic                  launch_i,
    input logic [   KernelW-1:0] launch_kernel_i,
    input logic [NumKernels-1:0] launch_after_i,
    input logic [           7:0] launch_priority_i,

    input  logic [NumKernels-1:0] live_i,
    input  logic [NumKernels-1:0] pending_i,
    input  logic [NumKernels-1:0] passed_i,   // left out of `urgent_o` and `head_o`
    output logic                  ready_o,    // some kernel is ready, passed or not
    output logic [NumKernels-1:0] urgent_o,
    output logic [NumKernels-1:0] head_o      // one-hot, or empty with `urgent_o`
);
  // Row k holds the kernels launched before k, and those that k named in `launch_after`. A bit
  // outlives its kernel, harmlessly, until that id is launched again and its column is cleared.
  logic [NumKernels*NumKernels-1:0] older_q;
  logic [NumKernels-1:0] after_q[NumKernels];
  logic [8*NumKernels-1:0] unused_priorities;
  logic [NumKernels-1:0] launched, waiting, has_elder;

  assign launched = launch_i ? NumKernels'(1) << launch_kernel_i : '0;

  always_ff @(posedge clk_i) begin
    if (launch_i) begin
      after_q[launch_kernel_i] <= launch_after_i;
      for (int k = 0; k < NumKernels; k++) begin
        older_q[k*NumKernels+:NumKernels] <=
            launched[k] ? live_i : older_q[k*NumKernels+:NumKernels] & ~launched;
      end
    end
  end

  for (genvar k = 0; k < NumKernels; k++) begin : g_kernel
    assign waiting[k]   = (older_q[k*NumKernels+:NumKernels] & after_q[k] & live_i) != '0;
    assign has_elder[k] = (older_q[k*NumKernels+:NumKernels] & urgent_o) != '0;
  end

  ctas_least #(.Count(NumKernels)) i_urgent (
      .clk_i, .reset_i, .write_i(launched), .key_i(launch_priority_i), .keys_o(unused_priorities),
      .set_i(pending_i & ~waiting & ~passed_i), .least_o(urgent_o));

  assign ready_o = (pending_i & ~waiting) != '0;
  assign head_o  = urgent_o & ~has_elder;
endmodule
