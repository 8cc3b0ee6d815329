# Holds a list of holes against a file of waivers, and fails if a hole has none. With strict=1 it
# also fails if a pattern matches no hole.
# usage: awk [-v strict=1] -f waive.awk WAIVERS HOLES
#
# In WAIVERS, a reason starts in the first column and its patterns follow, indented. A pattern
# matches a whole line, and * in it stands for any text. Lines that start with # are comments.

function regex(glob) {
    gsub(/[][\\.+?(){}|^$]/, "\\\\&", glob)
    gsub(/\*/, ".*", glob)
    return "^" glob "$"
}

FILENAME == ARGV[1] {
    if (/^(#| *$)/) next
    if (!/^ /) {
        if (!in_reason) reasons++
        reason[reasons] = reason[reasons] (in_reason ? "\n" : "") $0
    } else if (reasons == 0) {
        print FILENAME ":" FNR ": this pattern has no reason"
        failed = 1
    } else {
        place[++patterns] = FILENAME ":" FNR
        owner[patterns] = reasons
        pattern[patterns] = regex(substr($0, match($0, /[^ ]/)))
    }
    in_reason = !/^ /
    next
}

{
    for (i = 1; i <= patterns && $0 !~ pattern[i]; i++);
    if (i > patterns) {
        unwaived = unwaived "NOT WAIVED: " $0 "\n"
        failed = 1
    } else {
        used[i] = 1
        waived[owner[i]] = waived[owner[i]] "    " $0 "\n"
    }
}

END {
    for (i = 1; i <= reasons; i++)
        if (i in waived) printf "\n%s\n%s", reason[i], waived[i]
    printf "\n%s", unwaived
    for (i = 1; strict && i <= patterns; i++) {
        if (i in used) continue
        print "STALE: " place[i] " matches no hole"
        failed = 1
    }
    exit failed
}
