//! The short-lived lists of a batch.
//!
//! An operation makes several lists for each batch, and drops them in reverse. So they are stacked
//! in one block for each thread, which stays in the processor's cache. A general allocator would
//! hand out a cold block nearly every time.
#![allow(unsafe_code)]

use std::{
    cell::RefCell,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// The unit of a thread's block, aligned as a cache line is.
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "it only takes up room")] [u8; 64]);

/// The lines in a thread's block. A list that does not fit there goes on the heap.
const BLOCK_LINES: usize = (1 << 20) / size_of::<Line>();

/// Memory of its own, which is only ever reached through the pointer.
struct Block(NonNull<[MaybeUninit<Line>]>);

impl Block {
    #[cold]
    fn new(lines: usize) -> Block {
        Block(Box::leak(Box::new_uninit_slice(lines)).into())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` leaked this box, and nothing else frees it.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// A thread's block, and the lists in it.
struct Stack {
    block: NonNull<Line>,
    /// For each list from the bottom: the line after its end, and whether it is still in use.
    lists: Vec<(usize, bool)>,
}

impl Drop for Stack {
    /// The block is leaked if a list outlives the thread's stack.
    fn drop(&mut self) {
        if self.lists.is_empty() {
            let block = NonNull::slice_from_raw_parts(self.block.cast(), BLOCK_LINES);
            drop(Block(block));
        }
    }
}

thread_local!(static STACK: RefCell<Stack> = RefCell::new(Stack {
    block: std::mem::ManuallyDrop::new(Block::new(BLOCK_LINES)).0.cast(),
    lists: Vec::new(),
}));

/// Where a list's items lie.
enum Home {
    /// In the thread's block, as the list with this number.
    Stack(usize),
    Heap(#[expect(dead_code, reason = "it is held until it is dropped")] Block),
}

impl Home {
    fn new(bytes: usize) -> (Home, NonNull<Line>) {
        let lines = bytes.div_ceil(size_of::<Line>());
        let in_stack = STACK.with_borrow_mut(|Stack { block, lists }| {
            let start = lists.last().map_or(0, |&(end, _)| end);
            (lines <= BLOCK_LINES - start).then(|| {
                lists.push((start + lines, true));
                // SAFETY: `start` is within the block, or at its end.
                (Home::Stack(lists.len() - 1), unsafe { block.add(start) })
            })
        });
        in_stack.unwrap_or_else(|| {
            let block = Block::new(lines);
            let start = block.0.cast();
            (Home::Heap(block), start)
        })
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Home::Stack(number) = *self {
            STACK.with_borrow_mut(|Stack { lists, .. }| {
                lists[number].1 = false;
                while lists.pop_if(|(_, is_in_use)| !*is_in_use).is_some() {}
            });
        }
    }
}

/// A list of fixed capacity, for use within one call of an operation. It is quicker than a `Vec`,
/// and stays on the thread that made it.
///
/// ```
/// use foregone_diagram::List;
///
/// let squares = List::of((1..5).map(|n| n * n));
/// let mut even = List::with_capacity(squares.len());
/// for &square in squares.iter() {
///     even.push_if(square % 2 == 0, square);
/// }
/// assert_eq!(*even, [4, 16]);
/// ```
pub struct List<T> {
    /// Room for `capacity` items, of which the first `length` have been written. No other list has
    /// that room while `_home` lives.
    start: NonNull<T>,
    length: usize,
    capacity: usize,
    _home: Home,
}

impl<T: Copy> List<T> {
    /// An empty list that can be offered so many items.
    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> List<T> {
        const { assert!(align_of::<T>() <= align_of::<Line>()) };
        let (home, start) = Home::new(capacity.saturating_mul(size_of::<T>()));
        List {
            start: start.cast(),
            length: 0,
            capacity,
            _home: home,
        }
    }

    /// A list of these items.
    #[inline(always)]
    pub fn of(items: impl ExactSizeIterator<Item = T>) -> List<T> {
        let mut list = List::with_capacity(items.len());
        let mut length = 0;
        let room = list.room();
        for item in items {
            room[length].write(item);
            length += 1;
        }
        list.length = length;
        list
    }

    /// A list of so many copies of an item.
    #[inline(always)]
    pub fn filled(length: usize, item: T) -> List<T> {
        List::of((0..length).map(|_| item))
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: see `start`.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().cast(), self.capacity) }
    }

    /// Adds an item if it is wanted. It does not branch, so it suits a choice that cannot be
    /// predicted: it writes the item after the last one, and adds 1 or 0 to the length.
    ///
    /// # Panics
    /// If the list is full.
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, item: T) {
        let length = self.length;
        self.room()[length].write(item);
        self.length = length + usize::from(is_wanted);
    }

    /// Adds an item.
    ///
    /// # Panics
    /// If the list is full.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_if(true, item);
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: see `start`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.length) }
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: see `start`.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn lists_keep_their_items_in_whatever_order_others_come_and_go() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut lists: Vec<(usize, List<usize>)> = Vec::new();
        for mark in 0..600 {
            let length = random.random_range(0..4) << random.random_range(0..16);
            lists.push((mark, List::filled(length, mark)));
            while lists.len() > random.random_range(0..20) {
                let (mark, list) = lists.remove(random.random_range(0..lists.len()));
                assert!(list.iter().all(|&item| item == mark));
            }
        }
        drop(lists);
        assert!(STACK.with_borrow(|stack| stack.lists.is_empty()));
    }
}
