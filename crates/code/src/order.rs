//! Sorting that adds little to the browser's download.

/// A stable sort. `sort_by_key` brings several KB of code for each place that calls it; here all share one sort of
/// keys and indices.
pub fn sort_by_number<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    if !items.is_sorted_by_key(&key) {
        items.sort_by_cached_key(key);
    }
}
