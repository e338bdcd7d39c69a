//! "Did you mean" suggestions.

/// The candidate that `typed` is most likely a slip for: within one edit for every three characters.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST_COMPARED: usize = 128;
    if typed.len() > LONGEST_COMPARED {
        return None;
    }
    let allowed = (typed.len() + 1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(typed.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(typed, candidate.as_ref()), candidate))
        .filter(|&(distance, _)| (1..=allowed).contains(&distance))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
