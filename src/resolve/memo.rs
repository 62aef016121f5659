//! Remembered answers, and the bound on the work for one question.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Deeper than any chain of aliases, bases and initialisers that people write.
const MAX_DEPTH: u32 = 160;
/// Cyclic declarations branch, so depth alone would not bound the work.
const MAX_STEPS: u32 = 50_000;

/// Ends the recursion of one question over declarations that may be cyclic.
#[derive(Default)]
pub struct Fuel {
    depth: Cell<u32>,
    steps: Cell<u32>,
}

impl Fuel {
    /// Runs `step`, or gives the default once the question has cost too much.
    pub fn spend<T: Default>(&self, step: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        let steps = if depth == 0 { 0 } else { self.steps.get() };
        self.steps.set(steps.saturating_add(1));
        if depth >= MAX_DEPTH || steps >= MAX_STEPS {
            return T::default();
        }
        self.depth.set(depth + 1);
        let result = step();
        self.depth.set(depth);
        result
    }
}

/// Answers by key, for computations that ask further questions as they go.
pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }

    pub fn set(&self, key: K, value: V) {
        self.0.borrow_mut().insert(key, value);
    }

    pub fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = compute();
            self.set(key, value.clone());
            value
        })
    }

    /// As [`Self::get_or`], where an answer may depend on itself: that inner question gets the default.
    pub fn get_or_acyclic(&self, key: K, compute: impl FnOnce() -> V) -> V
    where
        K: Clone,
        V: Default,
    {
        self.get_or(key.clone(), || {
            self.set(key, V::default());
            compute()
        })
    }
}
