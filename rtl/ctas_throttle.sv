// The limit on each SM's CTAs: none, static, or searched for from stall samples.
// A sample takes effect one cycle later.
`include "ctas_types.svh"

module ctas_throttle #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic restart_i,  // reset included

    input logic         [              1:0] mode_i,
    input logic         [       CountW-1:0] static_limit_i,
    input ctas_tuning_t                     tuning_i,
    input logic         [       NumSms-1:0] present_i,
    input logic         [CountW*NumSms-1:0] resident_i,
    input logic                             ready_i,         // some kernel is ready

    input logic                 sample_valid_i,
    input logic [NumSms*16-1:0] sample_busy_i,
    input logic [NumSms*16-1:0] sample_memory_i,
    input logic [NumSms*16-1:0] sample_interconnect_i,

    output logic [CountW*NumSms-1:0] limit_o,       // SM_LIMIT, as bit planes
    output logic [       NumSms-1:0] under_limit_o
);
  `include "ctas_counts.svh"

  localparam int ProgressW = 16 + $clog2(NumSms);

  logic [CountsW-1:0] kept_q;
  logic [ProgressW-1:0] base_q, best_q;
  logic [7:0] age_q;
  logic settled_q, holding_q;

  always_comb begin
    case (3'(mode_i))
      ctas_pkg::THROTTLE_STATIC:
      under_limit_o = counts_less(resident_i, counts_all(static_limit_i));
      ctas_pkg::THROTTLE_CONTENTION: under_limit_o = counts_less(resident_i, limit_o);
      default: under_limit_o = {NumSms{1'b1}};
    endcase
  end

  function automatic logic [ProgressW-1:0] total(input logic [NumSms*16-1:0] busy,
                                                 input logic [NumSms-1:0] present);
    total = '0;
    for (int s = 0; s < NumSms; s++) begin
      total = total + (present[s] ? ProgressW'(busy[s*16+:16]) : '0);
    end
  endfunction

  function automatic logic [NumSms-1:0] above(input logic [NumSms*16-1:0] stalls,
                                              input logic [15:0] threshold);
    for (int s = 0; s < NumSms; s++) above[s] = stalls[s*16+:16] > threshold;
  endfunction

  function automatic logic [NumSms-1:0] below(input logic [NumSms*16-1:0] stalls,
                                              input logic [15:0] threshold);
    for (int s = 0; s < NumSms; s++) below[s] = stalls[s*16+:16] < threshold;
  endfunction

  // Each SM's CTAs less the step, in the same bit planes. It is right for two CTAs or more.
  function automatic logic [CountsW-1:0] fallen(input logic [CountsW-1:0] held,
                                                input logic [2:0] shift);
    logic [CountsW-1:0] fall;
    logic [NumSms-1:0] none, borrow, a, b;
    fall = held >> (NumSms * 32'(shift));
    none = {NumSms{1'b1}};
    for (int i = 0; i < CountW; i++) none = none & ~fall[i*NumSms+:NumSms];
    borrow = none;  // a step of 0 becomes a step of 1
    for (int i = 0; i < CountW; i++) begin
      a = held[i*NumSms+:NumSms];
      b = fall[i*NumSms+:NumSms];
      fallen[i*NumSms+:NumSms] = a ^ b ^ borrow;
      borrow = (~a & b) | (~(a ^ b) & borrow);
    end
  endfunction

  // What a sample says. It is all 0 unless the sample is one to go by.
  logic taken, counted, steady, worse, judged;
  logic [ProgressW-1:0] progress;
  logic [NumSms-1:0] stalled, calm, lowered, raised;
  logic [CountsW-1:0] stepped;

  assign taken   = sample_valid_i && 3'(mode_i) == ctas_pkg::THROTTLE_CONTENTION;
  assign counted = taken && age_q >= tuning_i.warmup;

  always_comb begin
    steady   = 1'b0;
    progress = '0;
    if (counted) begin
      steady   = ready_i && counts_less(limit_o, resident_i) == '0;
      progress = total(sample_busy_i, present_i);
    end
  end

  assign worse  = counted && !holding_q && progress < base_q - (base_q >> tuning_i.worse_shift);
  assign judged = steady && settled_q;

  always_comb begin
    stalled = '0;
    calm = '0;
    lowered = '0;
    raised = '0;
    stepped = '0;
    if (judged) begin
      stalled = above(sample_memory_i, tuning_i.memory_high) |
          above(sample_interconnect_i, tuning_i.interconnect_high);
      calm = below(sample_memory_i, tuning_i.memory_low) &
          below(sample_interconnect_i, tuning_i.interconnect_low);
      // No SM is over its limit here, so each of these really changes one.
      lowered = stalled & counts_less(counts_all(CountW'(1)), resident_i);
      raised = calm & ~stalled & counts_less(limit_o, counts_all(CountW'(NumSlots)));
      stepped = (fallen(resident_i, tuning_i.step_shift) & {CountW{lowered}}) |
          (counts_step(limit_o, raised, '0) & ~{CountW{lowered}});
    end
  end

  // The bounds come from state alone, so that only a comparison follows the sum.
  logic [ProgressW-1:0] drift;
  logic better, drifted;

  assign drift = best_q >> tuning_i.drift_shift;
  assign better = {1'b0, progress} > {1'b0, best_q} + {1'b0, best_q >> tuning_i.better_shift};
  assign drifted = {1'b0, progress} > {1'b0, best_q} + {1'b0, drift} || progress < best_q - drift;

  always_ff @(posedge clk_i) begin
    if (restart_i || (judged && holding_q && drifted)) begin
      limit_o <= counts_all(CountW'(NumSlots));
      kept_q <= counts_all(CountW'(NumSlots));
      base_q <= '0;
      best_q <= '0;
      age_q <= '0;
      settled_q <= 1'b0;
      holding_q <= 1'b0;
    end else if (worse) begin
      limit_o   <= kept_q;
      settled_q <= 1'b0;
      holding_q <= 1'b1;
    end else if (judged && !holding_q) begin
      settled_q <= 1'b0;
      if (base_q == '0) base_q <= progress;
      if (better) begin
        best_q <= progress;
        kept_q <= limit_o;
      end
      if ((lowered | raised) == '0) begin
        holding_q <= 1'b1;
        if (!better) limit_o <= kept_q;
      end else begin
        limit_o <= stepped;
      end
    end else if (counted) begin
      settled_q <= steady;
    end else if (taken) begin
      age_q <= age_q + 8'd1;
    end
  end
endmodule
