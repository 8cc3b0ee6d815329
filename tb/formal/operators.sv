// A test of query.c: on all operands, its operators must equal the gates that Yosys makes of them.
module operators (
    input  logic [ 4:0] a,
    input  logic [ 4:0] b,
    input  logic [ 2:0] by,
    output logic [63:0] results
);
  logic [7:0] extended;

  assign extended = $signed(a) + $signed(by);
  assign results = {
    a + b, a - b, -a, a * b, a << by, a >> by, (a & ~b) | (a ^ 5'd9), by[0] ? a : b, extended,
    a == b, a != b, &a, |a, a < b, a <= b, a > b, a >= b, $signed(a) < $signed(b),
    $signed(a) <= $signed(b), $signed(a) > $signed(b), $signed(a) >= $signed(b), a[3:1], !by
  };
endmodule
