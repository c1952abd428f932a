# A row for each scenario of a line: the usual job's figure, the large one's, and their ratio.
def pad($width): tostring | (" " * ($width - length) // "") + .;
def figures($unit; $name):
    if all(. != null) then "\(.[1] / $unit | round | pad(6)) \(.[0] / $unit | round | pad(6)) \($name)"
        + " \(.[0] / .[1] * 10 | round / 10 | pad(5))x"
    else "not measured" | pad(23) end;

"\n\(.body.plan.corpus.name): \(.body.verdict.outcome), line \(.id[7:19])",
(.body | [.evidence.scenarios, .verdict.scenarios] | transpose[] | .[0] as {$name, $tools} | [
    ($name | pad(26)),
    ($tools | map(.rounds_ns | min) | figures(1e6; "ms")),
    ($tools | map(.peak_bytes) | figures(1e6; "MB")),
    (.[1].gates | to_entries[] | select(.value.outcome != "pass") | "\(.key): \(.value.outcome)")
] | join("  "))
