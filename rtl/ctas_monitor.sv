// Counts each SM's busy and stalled cycles, and reports them as one sample as each window ends.
// A window in which nothing was counted is not reported, so an idle chip stays quiet.
module ctas_monitor #(
    parameter int NumSms = 4
) (
    input logic              clk_i,
    input logic              reset_i,
    input logic [      15:0] window_i,       // cycles; 0 acts as 1
    input logic [NumSms-1:0] busy_i,
    input logic [NumSms-1:0] memory_i,
    input logic [NumSms-1:0] interconnect_i,

    output logic                 sample_valid_o,
    output logic [NumSms*16-1:0] sample_busy_o,
    output logic [NumSms*16-1:0] sample_memory_o,
    output logic [NumSms*16-1:0] sample_interconnect_o
);
  localparam int Counters = 3 * NumSms;

  // No count can overflow: none exceeds `elapsed`, which stops at the window.
  logic [Counters*16-1:0] counts_q, counts;
  logic [Counters-1:0] inputs;
  logic [15:0] elapsed_q, elapsed;
  logic any_q, any;  // some count is not 0
  logic ends;

  assign inputs = {interconnect_i, memory_i, busy_i};
  assign elapsed = elapsed_q + 1'b1;
  assign ends = elapsed >= window_i;
  assign any = any_q || inputs != '0;

  for (genvar c = 0; c < Counters; c++) begin : g_counter
    assign counts[c*16+:16] = counts_q[c*16+:16] + 16'(inputs[c]);
  end

  always_ff @(posedge clk_i) begin
    if (reset_i || ends) begin
      for (int c = 0; c < Counters; c++) counts_q[c*16+:16] <= '0;
      elapsed_q <= '0;
      any_q <= 1'b0;
    end else begin
      counts_q <= counts;
      elapsed_q <= elapsed;
      any_q <= any;
    end
  end

  always_ff @(posedge clk_i) begin
    sample_valid_o <= !reset_i && ends && any;
    if (reset_i) begin
      sample_busy_o <= '0;
      sample_memory_o <= '0;
      sample_interconnect_o <= '0;
    end else if (ends && any) begin
      {sample_interconnect_o, sample_memory_o, sample_busy_o} <= counts;
    end
  end
endmodule
