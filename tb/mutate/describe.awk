# Says where each mutant of a list of "NUMBER VERDICT" lies: on which wire, and in which expressions.
# usage: awk -f describe.awk MUTANTS.ys LIST

# The text at FILE:LINE.COLUMN-LINE.COLUMN. A span of many lines is an instance or a whole block.
function source(span,    part, line, i) {
    split(span, part, /[:-]/)
    split(part[2] "." part[3], at, ".")
    if (part[1] !~ /^rtl\// || at[1] == 0 || at[3] - at[1] > 1) return ""
    for (i = 0; i < at[1]; i++) getline line <part[1]
    close(part[1])
    line = substr(line, at[2], at[1] == at[3] ? at[4] - at[2] : length(line))
    return " {" substr(part[1], 10) ":" at[1] " " line "}"
}

FILENAME == ARGV[1] { command[FNR] = $0; next }

{
    split("", is)
    places = ""
    count = split(command[$1], word, " ")
    for (w = 2; w < count; w += 2) {
        is[word[w]] = word[w + 1]
        if (word[w] == "-src") places = places source(word[w + 1])
    }
    wire = "-wire" in is ? " " is["-wire"] "[" is["-wirebit"] "]" : ""
    print $2, $1, is["-mode"], is["-port"] wire places
}
