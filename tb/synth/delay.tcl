# The shortest clock period of a mapped netlist, with an ideal clock, no wires, and inputs that
# arrive at the edge. The environment names LIBERTY, NETLIST and TOP.
read_liberty $::env(LIBERTY)
read_verilog $::env(NETLIST)
link_design $::env(TOP)

set period 1000
create_clock -name clock -period $period [get_ports clk_i]
set_input_delay -clock clock 0 [delete_from_list [all_inputs] [get_ports clk_i]]
set_output_delay -clock clock 0 [all_outputs]

report_checks -path_delay max
puts [format "Delay in ns: %.1f" [expr {$period - [worst_slack -max]}]]
