// The kernel table: each grid's size and progress, from its launch to its finish.
// The arrays have no reset. An entry means something only while its kernel is live.
`include "ctas_types.svh"

module ctas_kernels #(
    parameter int NumKernels = 4,
    parameter int MostInFlight = 32,
    localparam int KernelW = `CTAS_INDEX_BITS(NumKernels)
) (
    input logic clk_i,
    input logic reset_i,

    input logic               launch_i,         // a legal one
    input logic [KernelW-1:0] launch_kernel_i,
    input logic [       31:0] launch_ctas_i,
    input logic [        4:0] launch_cluster_i,

    output logic [NumKernels-1:0] live_o,
    output logic [NumKernels-1:0] pending_o,  // live, with CTAs left to place

    input  logic [KernelW-1:0] current_i,
    input  logic               decide_i,
    output logic [       31:0] cta_o,        // the current kernel's next index
    output logic               last_o,       // that CTA ends the grid
    output logic [        4:0] cluster_o,
    output logic               in_flight_o,  // the current kernel has a CTA in flight

    input  logic               retire_i,         // a legal one
    input  logic [KernelW-1:0] retire_kernel_i,
    output logic               finish_o          // that kernel finishes in this cycle
);
  localparam int FlightW = $clog2(MostInFlight + 1);

  logic [4:0] cluster_q[NumKernels];
  logic [31:0] last_cta_q[NumKernels];
  logic [31:0] next_cta_q[NumKernels];
  logic [FlightW-1:0] in_flight_q[NumKernels];
  logic replaced;  // one kernel gains a CTA and loses one

  assign cluster_o = cluster_q[current_i];
  assign cta_o = next_cta_q[current_i];
  assign last_o = cta_o == last_cta_q[current_i];
  assign in_flight_o = in_flight_q[current_i] != '0;
  assign finish_o = retire_i && !pending_o[retire_kernel_i] &&
      in_flight_q[retire_kernel_i] == FlightW'(1);
  assign replaced = decide_i && retire_i && retire_kernel_i == current_i;

  always_ff @(posedge clk_i) begin
    if (launch_i) begin
      cluster_q[launch_kernel_i] <= launch_cluster_i;
      last_cta_q[launch_kernel_i] <= launch_ctas_i - 1'b1;
      next_cta_q[launch_kernel_i] <= '0;
      in_flight_q[launch_kernel_i] <= '0;
    end
    if (decide_i) next_cta_q[current_i] <= cta_o + 1'b1;
    if (decide_i && !replaced) in_flight_q[current_i] <= in_flight_q[current_i] + 1'b1;
    if (retire_i && !replaced) in_flight_q[retire_kernel_i] <= in_flight_q[retire_kernel_i] - 1'b1;
  end

  logic [NumKernels-1:0] launched, exhausted, finished;
  assign launched  = launch_i ? NumKernels'(1) << launch_kernel_i : '0;
  assign exhausted = decide_i && last_o ? NumKernels'(1) << current_i : '0;
  assign finished  = finish_o ? NumKernels'(1) << retire_kernel_i : '0;

  always_ff @(posedge clk_i) begin
    live_o <= reset_i ? '0 : (live_o & ~finished) | launched;
    pending_o <= reset_i ? '0 : (pending_o & ~exhausted) | launched;
  end
endmodule
