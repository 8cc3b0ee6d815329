// Each kernel's credits. Nothing here has a reset: a launch sets up all that is later read.
//
// Narrowing needs only two bits for each SM. The counts themselves are a plain memory with one read
// and one write, in which an SM that has not yet spent stands for `launch_local`.
`include "ctas_types.svh"

module ctas_credits #(
    parameter int NumSms = 4,
    parameter int NumKernels = 4,
    localparam int SmW = `CTAS_INDEX_BITS(NumSms),
    localparam int KernelW = `CTAS_INDEX_BITS(NumKernels)
) (
    input logic clk_i,

    input logic               launch_i,
    input logic [KernelW-1:0] launch_kernel_i,
    input logic               launch_credits_i,
    input logic [       31:0] launch_local_i,
    input logic [       31:0] launch_global_i,
    input logic [       15:0] launch_reserve_i,

    input  logic [KernelW-1:0] current_i,
    output logic [ NumSms-1:0] credited_o,  // every SM, for a kernel without credits

    input logic              decide_i,
    input logic [   SmW-1:0] sm_i,
    input logic [NumSms-1:0] debited_i
);
  logic limited_q[NumKernels];
  logic has_global_q[NumKernels];  // global > 0
  logic [31:0] granted_q[NumKernels];
  logic [31:0] global_q[NumKernels];
  logic [15:0] reserve_q[NumKernels];
  logic [31:0] local_q[NumSms][NumKernels];
  logic [NumSms-1:0] spent_q[NumKernels];  // `local_q` has been written
  logic [NumSms-1:0] positive_q[NumKernels];  // local > 0
  logic [NumSms-1:0] above_q[NumKernels];  // local > reserve

  logic [NumSms-1:0] spent, positive, above;
  logic [31:0] held;  // the picked SM's local credits
  logic has_global;

  assign spent = spent_q[current_i];
  assign positive = positive_q[current_i];
  assign above = above_q[current_i];
  assign has_global = has_global_q[current_i];
  assign credited_o = !limited_q[current_i] ? {NumSms{1'b1}} : has_global ? positive : above;
  assign held = spent[sm_i] ? local_q[sm_i][current_i] : granted_q[current_i];

  always_ff @(posedge clk_i) begin
    if (launch_i) begin
      limited_q[launch_kernel_i] <= launch_credits_i;
      granted_q[launch_kernel_i] <= launch_local_i;
      global_q[launch_kernel_i] <= launch_global_i;
      has_global_q[launch_kernel_i] <= launch_global_i != '0;
      reserve_q[launch_kernel_i] <= launch_reserve_i;
      spent_q[launch_kernel_i] <= '0;
      positive_q[launch_kernel_i] <= {NumSms{launch_local_i != '0}};
      above_q[launch_kernel_i] <= {NumSms{launch_local_i > 32'(launch_reserve_i)}};
    end
    if (decide_i && limited_q[current_i]) begin
      if (!above[sm_i] && has_global) begin
        global_q[current_i] <= global_q[current_i] - 1'b1;
        has_global_q[current_i] <= global_q[current_i] != 32'd1;
      end
      if (positive[sm_i]) begin
        local_q[sm_i][current_i] <= held - 1'b1;
        spent_q[current_i] <= spent | debited_i;
        if (held == 32'd1) positive_q[current_i] <= positive & ~debited_i;
        if (held == 32'(reserve_q[current_i]) + 1'b1) above_q[current_i] <= above & ~debited_i;
      end
    end
  end
endmodule
