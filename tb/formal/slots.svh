// Which CTA is in each slot, from its offer to its retire, and each SM's pointer and setting.

logic [Places-1:0] held_q, arriving, leaving;
logic [KernelW*Places-1:0] owners_q;
logic [2*Places-1:0] firsts_q;  // the partition of each CTA's first warp
logic [2*NumSms-1:0] nexts_q;
logic [11:0] setting_q[NumSms];
logic [CountW-1:0] resident[NumSms];
logic [NumSms-1:0] busy;

function automatic logic [7:0] count(input logic [Places+NumKernels-1:0] members);
  count = '0;
  for (int i = 0; i < Places + NumKernels; i++) count = count + 8'(members[i]);
endfunction

logic [Places-1:0] rtl_held;
logic [(KernelW+2)*Places-1:0] rtl_tag;
logic [CountW*NumSms-1:0] rtl_resident;
logic [2*NumSms-1:0] rtl_next;
logic [12*NumSms-1:0] rtl_setting;
logic [FlightW*NumKernels-1:0] rtl_in_flight;
logic [NumSms-1:0] h_slots, h_setting, p_carveout;
logic [NumKernels-1:0] h_in_flight;

assign retired = leaving != '0;

for (genvar s = 0; s < NumSms; s++) begin : g_sm
  logic [NumSlots-1:0] held, tagged_alike, carved;

  assign held = held_q[s*NumSlots+:NumSlots];
  assign busy[s] = held != '0;
  assign resident[s] = CountW'(count(held));

  always_ff @(posedge clk_i) begin
    if (placed && sm == s) nexts_q[2*s+:2] <= nexts_q[2*s+:2] + advance_q[kernel];
    if (placed && sm == s && !busy[s]) setting_q[s] <= carveout_q[kernel];
    if (reset_i) nexts_q[2*s+:2] <= '0;
  end

  for (genvar t = 0; t < NumSlots; t++) begin : g_slot
    localparam int Place = s * NumSlots + t;
    logic [KernelW-1:0] owner;

    assign owner = owners_q[KernelW*Place+:KernelW];
    assign arriving[Place] = placed && sm == s && slot == t;
    assign leaving[Place] = retire_valid_i && retire_sm_i == s && retire_slot_i == t && held[t] &&
        !(issue_valid_o && issue_sm_o == s && issue_slot_o == t);

    always_ff @(posedge clk_i) begin
      held_q[Place] <= !reset_i && (arriving[Place] || (held[t] && !leaving[Place]));
      if (arriving[Place]) owners_q[KernelW*Place+:KernelW] <= kernel;
      if (arriving[Place]) firsts_q[2*Place+:2] <= nexts_q[2*s+:2];
    end

    assign tagged_alike[t] = owner < NumKernels && live_q[owner] &&
        rtl_tag[(KernelW+2)*Place+:KernelW+2] == {owner, firsts_q[2*Place+:2]};
    assign carved[t] = carveout_q[owner] <= setting_q[s] && setting_q[s] <= shared_q;
  end

  assign h_slots[s] = entry(rtl_resident, s) == resident[s] && (held & ~tagged_alike) == '0 &&
      (!busy[s] || rtl_held[s*NumSlots+:NumSlots] == held) &&
      entry(rtl_next, s) == nexts_q[2*s+:2];
  assign h_setting[s] = !busy[s] || rtl_setting[12*s+:12] == setting_q[s];
  assign p_carveout[s] = (held & ~carved) == '0;
end

for (genvar k = 0; k < NumKernels; k++) begin : g_flight
  logic [Places-1:0] own;

  for (genvar i = 0; i < Places; i++) begin : g_place
    assign own[i] = held_q[i] && owners_q[KernelW*i+:KernelW] == k;
  end

  assign in_flight[k] = FlightW'(count(own));
  assign finishing[k] = !pending[k] && own != '0 && (own & ~leaving) == '0;
  assign h_in_flight[k] = !live_q[k] ||
      (rtl_in_flight[FlightW*k+:FlightW] == in_flight[k] && (pending[k] || own != '0));
end

logic p_free_slot, p_handshake;

assign p_free_slot = !placed || (offer_sm < sm_count_q && offer_sm < NumSms &&
    offer_slot < slot_count_q && !held_q[sm*NumSlots+slot]);
assign p_handshake = reset_i || !blocked ||
    {offer_valid, offer_sm, offer_slot, offer_kernel, offer_cta} ==
    {1'b1, issue_sm_o, issue_slot_o, issue_kernel_o, issue_cta_o};
