//! Cuts a failing case down by deleting statements. The generators write one to a line, or a block from a line that
//! ends in `{` to one that starts with `}`.

use crate::Case;

/// The caller's test must also refuse programs that no longer compile or end.
pub fn reduce(case: &mut Case, still_fails: impl Fn(&Case) -> bool) {
    let mut lines: Vec<String> = case.source.lines().map(|line| format!("{line}\n")).collect();
    let mut shrank = true;
    while std::mem::take(&mut shrank) {
        let mut first = 0;
        while first < lines.len() {
            let last = first + statement_length(&lines[first..]) - 1;
            let without = [&lines[..first], &lines[last + 1..]].concat();
            let is_if = last > first && lines[first].trim_start().starts_with("if (");
            let unwrapped = is_if.then(|| [&lines[..first], &lines[first + 1..last], &lines[last + 1..]].concat());
            let fails = |smaller: &Vec<String>| still_fails(&Case { source: smaller.concat(), ..case.clone() });
            let can_go = !lines[first].trim_start().starts_with(['#', '}']);
            match can_go.then_some(without).into_iter().chain(unwrapped).find(fails) {
                Some(smaller) => (lines, shrank) = (smaller, true),
                None => first += 1,
            }
        }
    }
    case.source = lines.concat();
}

fn statement_length(lines: &[String]) -> usize {
    let mut depth = 0;
    let ends = |line: &String| {
        depth += i32::from(line.trim_end().ends_with('{')) - i32::from(line.trim_start().starts_with('}'));
        depth <= 0
    };
    lines.iter().position(ends).map_or(1, |last| last + 1)
}
