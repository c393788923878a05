//! A list that takes or drops an item without a branch.
#![allow(unsafe_code)]

use std::ops::Deref;

/// A list of fixed capacity, for loops in which it cannot be predicted which items are wanted.
pub struct List<T>(Vec<T>);

impl<T: Copy> List<T> {
    /// An empty list that can be offered so many items.
    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> List<T> {
        List(Vec::with_capacity(capacity))
    }

    /// Writes the item after the last one, and adds 1 or 0 to the length.
    ///
    /// # Panics
    /// If the list is full.
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, item: T) {
        self.0.spare_capacity_mut()[0].write(item);
        // SAFETY: the place after the last item is within the capacity, and has just been written.
        unsafe { self.0.set_len(self.0.len() + usize::from(is_wanted)) }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}
