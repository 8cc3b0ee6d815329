// An illegal input sets a sticky fault and changes nothing else.

logic [2:0] code;
logic keeps_fault, p_sticky_fault, p_illegal_is_inert;

assign code = reg_valid_i && !accessed ? 3'd1 : launch_valid_i && !launched ? 3'd2 :
    retire_valid_i && !retired ? 3'd3 : 3'd0;
assign keeps_fault = fault_o != 0 && !(written && register == 12'h003);
assign p_sticky_fault = offer_fault == (reset_i ? 3'd0 : keeps_fault ? fault_o : code);

// A twin takes the same step without the inputs that the design rejects, and the property holds
// the design's verdicts to the shadow's. The two steps then differ in a few gates only.
logic [StateW-1:0] twin_d;

ctas_dispatcher twin (
    .state_i(state_q), .state_o(twin_d), .reg_valid_i(reg_valid_i && !rtl_bad_access),
    .launch_valid_i(launch_valid_i && rtl_launch), .retire_valid_i(retire_valid_i && rtl_retire),
    .excused_o(), .reg_result_o(), .issue_valid_o(), .issue_sm_o(), .issue_slot_o(),
    .issue_kernel_o(), .issue_cta_o(), .finish_valid_o(), .finish_kernel_o(), .quiet_o(),
    .why_o(), .fault_o(), .*);

assign p_illegal_is_inert = ((twin_d ^ state_d) & ~excused) == '0 &&
    {rtl_bad_access, rtl_launch, rtl_retire} == {reg_valid_i && !accessed, launched, retired};
