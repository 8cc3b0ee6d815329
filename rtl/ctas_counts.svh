// Arithmetic on one CTA count per SM, held as bit planes: bit b of SM s is at [b*NumSms + s].
// Include it inside a module that has NumSms and CountW.

localparam int CountsW = CountW * NumSms;

function automatic logic [CountsW-1:0] counts_all(input logic [CountW-1:0] count);
  for (int b = 0; b < CountW; b++) counts_all[b*NumSms+:NumSms] = {NumSms{count[b]}};
endfunction

function automatic logic [NumSms-1:0] counts_nonzero(input logic [CountsW-1:0] counts);
  counts_nonzero = '0;
  for (int b = 0; b < CountW; b++) counts_nonzero = counts_nonzero | counts[b*NumSms+:NumSms];
endfunction

// Sets the count of the SMs in `sms`.
function automatic logic [CountsW-1:0] counts_put(
    input logic [CountsW-1:0] counts, input logic [NumSms-1:0] sms, input logic [CountW-1:0] count);
  for (int b = 0; b < CountW; b++) begin
    counts_put[b*NumSms+:NumSms] = (counts[b*NumSms+:NumSms] & ~sms) | (sms & {NumSms{count[b]}});
  end
endfunction

// The SMs whose count in `lhs` is less than in `rhs`.
function automatic logic [NumSms-1:0] counts_less(input logic [CountsW-1:0] lhs,
                                                  input logic [CountsW-1:0] rhs);
  logic [NumSms-1:0] differ;
  counts_less = '0;
  for (int b = 0; b < CountW; b++) begin
    differ = lhs[b*NumSms+:NumSms] ^ rhs[b*NumSms+:NumSms];
    counts_less = (differ & rhs[b*NumSms+:NumSms]) | (~differ & counts_less);
  end
endfunction

// Adds one at the SMs in `up` and takes one at those in `down`. An SM in both keeps its count.
function automatic logic [CountsW-1:0] counts_step(
    input logic [CountsW-1:0] counts, input logic [NumSms-1:0] up, input logic [NumSms-1:0] down);
  logic [NumSms-1:0] carry;
  carry = up ^ down;
  for (int b = 0; b < CountW; b++) begin
    counts_step[b*NumSms+:NumSms] = counts[b*NumSms+:NumSms] ^ carry;
    carry = carry & (counts[b*NumSms+:NumSms] ^ down);
  end
endfunction
