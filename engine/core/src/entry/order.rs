//! Sorts lists of a game's own types. A sort is a lot of code, and this compiles one for each type of key, not each game.

/// The items by rising key, with equal ones in their old order.
pub fn sorted<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let (keys, mut items): (Vec<K>, Vec<_>) = items
        .into_iter()
        .map(|item| (key(&item), Some(item)))
        .unzip();
    places(&keys)
        .into_iter()
        .filter_map(|place| items[place].take())
        .collect()
}

fn places<K: Ord>(keys: &[K]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..keys.len()).collect();
    places.sort_by_key(|&place| &keys[place]);
    places
}
