// Each kernel's credits, which only its own CTAs spend.

logic [NumSms-1:0] has_credit[NumKernels];
logic [NumKernels-1:0] limited_q, global_spent;

logic [NumKernels-1:0] rtl_limited, rtl_has_global;
logic [32*NumKernels-1:0] rtl_granted, rtl_global;
logic [16*NumKernels-1:0] rtl_reserve;
logic [32*Pairs-1:0] rtl_local;
logic [Pairs-1:0] rtl_spent, rtl_positive, rtl_above;
logic [NumKernels-1:0] p_credits_conserved, h_credited;

for (genvar k = 0; k < NumKernels; k++) begin : g_credits
  logic [31:0] global_q;
  logic [15:0] reserve_q;
  logic [NumSms-1:0] positive, above, local_right;

  assign global_spent[k] = placing[k] && limited_q[k] && !above[sm] && global_q != 0;

  always_ff @(posedge clk_i) begin
    if (global_spent[k]) global_q <= global_q - 1'b1;
    if (launching[k])
      {limited_q[k], global_q, reserve_q} <= {launch_credits_i, launch_global_i, launch_reserve_i};
  end

  for (genvar s = 0; s < NumSms; s++) begin : g_sm
    logic [31:0] local_q;

    always_ff @(posedge clk_i) begin
      if (placing[k] && sm == s && positive[s]) local_q <= local_q - 1'b1;
      if (launching[k]) local_q <= launch_local_i;
    end

    assign {positive[s], above[s]} = {local_q != 0, local_q > reserve_q};
    assign has_credit[k][s] = !limited_q[k] || (positive[s] && (above[s] || global_q != 0));
    assign local_right[s] = local_q ==
        (rtl_spent[k*NumSms+s] ? rtl_local[32*(s*NumKernels+k)+:32] : rtl_granted[32*k+:32]);
  end

  assign p_credits_conserved[k] = !live_q[k] || !limited_q[k] ||
      (&local_right && rtl_global[32*k+:32] == global_q);
  assign h_credited[k] = !live_q[k] || (rtl_limited[k] == limited_q[k] && (!limited_q[k] ||
      (rtl_reserve[16*k+:16] == reserve_q && rtl_has_global[k] == (global_q != 0) &&
       rtl_positive[k*NumSms+:NumSms] == positive && rtl_above[k*NumSms+:NumSms] == above)));
end
