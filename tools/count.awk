# Counts the test cases in logs, and exits with 1 if one failed or none passed.
#
# A case is one of cmocka's result lines, which the shell tests imitate. Automake ends each log with
# the program's own verdict, which counts where the cases do not tell it: a crash, a leak found at
# exit, or a program without cases.

function add(outcome, n) {
    total[outcome] += n
    in_program[outcome] += n
    running = 0
}

# cmocka's summary names each failed and skipped case again.
/^\[  (FAILED  |SKIPPED )\] .*[0-9]+ test\(s\), listed below:$/ { repeats = $(NF - 3); next }
/^\[  (FAILED  |SKIPPED )\] / && repeats > 0 { repeats--; next }

/^\[ RUN      \] / { running = 1 }
/^\[       OK \] / { add("passed", 1) }
/^\[  FAILED  \] / { add("failed", 1) }
/^\[  SKIPPED \] / { add("skipped", 1) }

# An earlier count.
/^[0-9]+ passed, [0-9]+ failed(, [0-9]+ skipped)?$/ {
    add("passed", $1)
    add("failed", $3)
    add("skipped", $5)
}

/(PASS|SKIP|FAIL|ERROR) [^ ]+ \(exit status: [0-9]+\)$/ {
    verdict = $(NF - 4) ~ /PASS$/ ? "passed" : $(NF - 4) ~ /SKIP$/ ? "skipped" : "failed"
    if (running)
        add("failed", 1)
    else if (!in_program[verdict] && (verdict != "passed" || !in_program["skipped"]))
        add(verdict, 1)
    split("", in_program)
}

END {
    printf "%d passed, %d failed", total["passed"], total["failed"]
    if (total["skipped"])
        printf ", %d skipped", total["skipped"]
    print ""
    exit (total["failed"] || !total["passed"])
}
