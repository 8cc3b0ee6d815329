// A set of SMs, less every group of which it holds fewer than `least_i`.
//
// Each lane counts the set's members in one group, and all lanes share a tree of adders whose
// digits are bit planes. A small build has a lane for each SM, a large one for each group.
module ctas_groups #(
    parameter int NumSms = 4
) (
    input  logic                count_i,  // if not, the set passes unchanged
    input  logic [  NumSms-1:0] set_i,
    input  logic [5*NumSms-1:0] group_i,  // bit planes
    input  logic [         4:0] least_i,
    output logic [  NumSms-1:0] whole_o
);
  localparam logic PerSm = NumSms <= ctas_pkg::MAX_GROUPS;
  localparam int Lanes = PerSm ? NumSms : ctas_pkg::MAX_GROUPS;
  localparam int Levels = $clog2(NumSms);
  localparam int Digits = Levels < 5 ? 5 : Levels + 1;

  function automatic logic [NumSms-1:0] whole(input logic [NumSms-1:0] sms);
    logic [5*NumSms-1:0] groups;
    logic [Digits*NumSms*Lanes-1:0] sums;  // by digit, then by SM
    logic [Lanes-1:0] lanes, lhs, rhs, differ, carry;
    logic [31:0] enough;

    for (int d = 0; d < Digits; d++) sums[d*NumSms*Lanes+:NumSms*Lanes] = '0;
    for (int unsigned s = 0; s < NumSms; s++) begin
      for (int b = 0; b < 5; b++) groups[5*s+b] = group_i[b*NumSms+s];
      lanes = PerSm ? {Lanes{1'b1}} : Lanes'(32'd1 << groups[5*s+:5]);
      for (int b = 0; b < (PerSm ? 5 : 0); b++) begin
        lanes = lanes & ~(group_i[b*NumSms+:Lanes] ^ {Lanes{groups[5*s+b]}});
      end
      sums[s*Lanes+:Lanes] = sms[s] ? lanes : '0;
    end

    // At each level, SM s takes over the sum of the run of SMs that follows its own.
    for (int level = 0; level < Levels; level++) begin
      for (int unsigned s = 0; s + (1 << level) < NumSms; s = s + (2 << level)) begin
        carry = '0;
        for (int d = 0; d <= level; d++) begin
          lhs = sums[(d*NumSms+s)*Lanes+:Lanes];
          rhs = sums[(d*NumSms+s+(1<<level))*Lanes+:Lanes];
          differ = lhs ^ rhs;
          sums[(d*NumSms+s)*Lanes+:Lanes] = differ ^ carry;
          carry = (differ & carry) | (~differ & lhs);
        end
        sums[((level+1)*NumSms+s)*Lanes+:Lanes] = carry;
      end
    end

    // From the lowest digit, which is ready first.
    lanes = {Lanes{1'b1}};
    for (int d = 0; d < Digits; d++) begin
      lhs = sums[d*NumSms*Lanes+:Lanes];
      rhs = {Lanes{1'(least_i >> d)}};
      lanes = (lanes & (lhs | ~rhs)) | (~lanes & (lhs & ~rhs));
    end

    enough = 32'(lanes);
    for (int unsigned s = 0; s < NumSms; s++) whole[s] = enough[PerSm ? 5'(s) : groups[5*s+:5]];
  endfunction

  logic [NumSms-1:0] kept;

  always_comb begin
    kept = {NumSms{1'b1}};
    if (count_i) kept = whole(set_i);
  end

  assign whole_o = set_i & kept;
endmodule
