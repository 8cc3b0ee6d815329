# Turns a flat RTLIL module into its step function. The flip-flops leave it: their outputs become
# the port `state_i` and their inputs `state_o`. So a proof can speak of all state at once, whatever
# is added to the design later. `excused_o` marks the bits of the ports that match `excused`.
# usage: awk -v excused=REGEX -v header=FILE.svh -f step.awk DESIGN.il DESIGN.il

BEGIN { bits = used = 0 }

$1 == "cell" && $2 ~ /dff|latch|mem|^\$sr|^\$ff/ && $2 != "$dff" {
    print "step.awk: cannot take out a " $2 >"/dev/stderr"
    exit 1
}
$1 == "cell" { in_flop = $2 == "$dff" }

NR == FNR {
    if (in_flop && $2 == "\\WIDTH") bits += $3
    if ($1 == "wire" && $(NF - 2) ~ /put$/) ports++
    next
}

$1 == "attribute" { next }

$1 == "module" {
    print
    printf "wire width %d input %d \\state_i\n", bits, ports + 1
    printf "wire width %d output %d \\state_o\n", bits, ports + 2
    printf "wire width %d output %d \\excused_o\n", bits, ports + 3
    print "localparam int StateW = " bits ";" >header
    next
}

!in_flop { print }
in_flop && $2 == "\\WIDTH" { width = $3 }
in_flop && $1 == "connect" { pin[$2] = substr($0, index($0, $2) + length($2)) }

in_flop && $1 == "end" {
    slice = sprintf("[%d:%d]", used + width - 1, used)
    print "connect " pin["\\Q"] " \\state_i " slice
    print "connect \\state_o " slice pin["\\D"]
    mask = ""
    for (bit = 0; bit < width; bit++) mask = mask (pin["\\Q"] ~ "^ .(" excused ")$")
    print "connect \\excused_o " slice " " width "'" mask
    used += width
    in_flop = 0
}
