//! Remembered answers, and the bound on the work for one question.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Deeper than any chain of aliases, bases and initialisers that people write.
const MAX_DEPTH: u32 = 160;
/// Cyclic declarations branch, so depth alone would not bound the work.
const MAX_STEPS: u32 = 50_000;
/// So many go by between two looks at whether the question is still wanted.
const STEPS_UNCHECKED: u32 = 256;
/// From this depth on, the rest of a chain is worked out from its start.
const CHAIN_DEPTH: u32 = 48;
/// A shorter rest is left to recursion.
const MIN_CHAIN_LINKS: usize = 8;

/// Ends the recursion of one question over declarations that may be cyclic.
#[derive(Default)]
pub struct Fuel {
    depth: Cell<u32>,
    steps: Cell<u32>,
    /// Counts the questions asked from outside.
    question: Cell<u32>,
    /// Counts the times that an answer was cut short, by a cycle or by the limits.
    cuts: Cell<u32>,
    is_in_chain: Cell<bool>,
}

/// Answers that may depend on themselves. See [`Fuel::remember`].
pub struct CyclicMemo<K, V>(Memo<K, (V, Option<u32>)>);

impl<K, V> Default for CyclicMemo<K, V> {
    fn default() -> Self {
        CyclicMemo(Memo::default())
    }
}

impl Fuel {
    /// Runs `step`, or gives the default once the question has cost too much.
    pub fn spend<T: Default>(&self, step: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        let steps = if depth == 0 { 0 } else { self.steps.get() };
        if steps.is_multiple_of(STEPS_UNCHECKED) {
            crate::cancel::checkpoint();
        }
        self.steps.set(steps.saturating_add(1));
        self.question.update(|question| question.wrapping_add(u32::from(depth == 0)));
        if depth >= MAX_DEPTH || steps >= MAX_STEPS {
            self.cut();
            return T::default();
        }
        self.depth.set(depth + 1);
        let result = step();
        self.depth.set(depth);
        result
    }

    /// Whether no question is under way.
    pub fn is_idle(&self) -> bool {
        self.depth.get() == 0
    }

    /// Lets a chain have any length. `links` are those not yet worked out, from the last to the first. Deep in
    /// a question, each is given to `learn` from the first on, so that no link has to recurse through all before it.
    pub fn along<L>(&self, links: impl Iterator<Item = L>, learn: impl Fn(L)) {
        if self.depth.get() < CHAIN_DEPTH || self.is_in_chain.get() {
            return;
        }
        let links: Vec<L> = links.collect();
        if links.len() < MIN_CHAIN_LINKS {
            return;
        }
        let steps = self.steps.get();
        self.is_in_chain.set(true);
        for link in links.into_iter().rev() {
            crate::cancel::checkpoint();
            self.steps.set(steps);
            learn(link);
            if self.steps.get() >= MAX_STEPS {
                break;
            }
        }
        self.is_in_chain.set(false);
    }

    /// Runs one of many like steps, whose cost is not held against the question.
    pub fn apart<T>(&self, step: impl FnOnce() -> T) -> T {
        let steps = self.steps.get();
        let result = step();
        self.steps.set(steps);
        result
    }

    /// Whether [`Self::remember`] would give an answer without computing it.
    pub fn knows<K: Eq + Hash, V: Clone>(&self, memo: &CyclicMemo<K, V>, key: &K) -> bool {
        memo.0.get(key).is_some_and(|(_, good_for)| good_for.is_none_or(|it| it == self.question.get()))
    }

    /// Asks one question, and gives the default if it ran out of steps on the way.
    pub fn unless_spent<T: Default>(&self, ask: impl FnOnce() -> T) -> T {
        let answer = self.spend(ask);
        if self.steps.get() < MAX_STEPS { answer } else { T::default() }
    }

    /// Computes an answer once. One that is needed for itself is the default there; whatever rests on
    /// such a cut is kept only for the present question, so that no answer depends on earlier questions.
    pub fn remember<K, V>(&self, memo: &CyclicMemo<K, V>, key: K, compute: impl FnOnce() -> V) -> V
    where
        K: Clone + Eq + Hash,
        V: Clone + Default,
    {
        self.spend(|| {
            let question = Some(self.question.get());
            match memo.0.get(&key) {
                Some((value, None)) => return value,
                Some((value, good_for)) if good_for == question => {
                    self.cut();
                    return value;
                }
                _ => memo.0.set(key.clone(), (V::default(), question)),
            }
            let (value, is_whole) = self.with_wholeness(compute);
            memo.0.set(key, (value.clone(), question.filter(|_| !is_whole)));
            value
        })
    }

    /// As [`Memo::get_or`], but an answer that rests on a cut is not kept.
    pub fn remember_if_whole<K: Eq + Hash, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        memo.get(&key).unwrap_or_else(|| {
            let (value, is_whole) = self.with_wholeness(compute);
            if is_whole {
                memo.set(key, value.clone());
            }
            value
        })
    }

    /// An answer, and whether it rests on no cut.
    pub fn with_wholeness<V>(&self, compute: impl FnOnce() -> V) -> (V, bool) {
        let cuts = self.cuts.get();
        (compute(), self.cuts.get() == cuts)
    }

    fn cut(&self) {
        self.cuts.update(|cuts| cuts.wrapping_add(1));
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
    /// For a cycle of several answers, which a question may enter anywhere, use [`Fuel::remember`].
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
