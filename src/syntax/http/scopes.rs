//! Which expression gives a name its value, as far as one file says.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::syntax::{Node, NodeKind};

/// A name that is assigned more often has no value worth following.
const MAX_ASSIGNMENTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    File,
    /// Its names are members: they are found through the receiver alone.
    Class,
    Function,
    Block,
}

#[derive(Clone, Copy)]
pub enum Source<'t, K: NodeKind> {
    Value(Node<'t, K>),
    /// Added to the end of the first value.
    Appended(Node<'t, K>),
    /// A record in which the field that a key names has been given a value.
    Changed {
        key: Node<'t, K>,
        value: Node<'t, K>,
    },
    /// Each item of a list in turn.
    Item(Node<'t, K>),
    /// The field that a key names, of a value or of each of its items.
    Field {
        whole: Node<'t, K>,
        key: Node<'t, K>,
        is_of_item: bool,
    },
    Parameter {
        function: Node<'t, K>,
        index: u32,
        annotation: &'t str,
    },
    /// The field that a key names, of a parameter.
    Passed {
        function: Node<'t, K>,
        index: u32,
        key: Node<'t, K>,
    },
    /// A module's member; with no name, the module.
    Import {
        module: &'t str,
        name: &'t str,
    },
    /// Declared with no value.
    Unset,
    Opaque,
}

#[derive(Clone, Copy)]
pub struct Binding<'t, K: NodeKind> {
    pub name: Node<'t, K>,
    pub source: Source<'t, K>,
    /// From where it hides the earlier bindings of its scope. With `None` it holds everywhere beside them.
    pub from: Option<usize>,
}

pub type Bindings<'t, K> = SmallVec<[Binding<'t, K>; 1]>;

struct Scope {
    range: Range<usize>,
    sort: Sort,
    parent: Option<usize>,
}

pub struct Scopes<'t, K: NodeKind> {
    /// By where they start.
    scopes: Vec<Scope>,
    names: FxHashMap<(usize, &'t str), Bindings<'t, K>>,
    /// By where the function starts.
    returns: FxHashMap<usize, Vec<Node<'t, K>>>,
    /// By the id of the name that is bound.
    defaults: FxHashMap<u32, Node<'t, K>>,
}

impl<'t, K: NodeKind> Default for Scopes<'t, K> {
    fn default() -> Self {
        let file = Scope { range: 0..usize::MAX, sort: Sort::File, parent: None };
        let (names, returns, defaults) = Default::default();
        Scopes { scopes: vec![file], names, returns, defaults }
    }
}

impl<'t, K: NodeKind> Scopes<'t, K> {
    /// Scopes must be opened in source order.
    pub fn open(&mut self, node: Node<'t, K>, sort: Sort) {
        let parent = self.around(node.start()).next();
        self.scopes.push(Scope { range: node.start()..node.end(), sort, parent });
    }

    /// Binds a name in the innermost open scope that is of one of these sorts.
    pub fn bind(&mut self, sorts: &[Sort], binding: Binding<'t, K>) {
        if let Some(scope) = self.innermost(binding.name.start(), sorts) {
            self.names.entry((scope, binding.name.text())).or_default().push(binding);
        }
    }

    /// Gives one more value to a name, in whichever scope has bound it.
    pub fn assign(&mut self, binding: Binding<'t, K>) {
        let name = binding.name.text();
        let scope = self.seeing(binding.name.start()).find(|&scope| self.names.contains_key(&(scope, name)));
        self.names.entry((scope.unwrap_or(0), name)).or_default().push(binding);
    }

    /// Notes what a name is bound to if its source gives nothing.
    pub fn set_default(&mut self, name: Node<'t, K>, value: Node<'t, K>) {
        self.defaults.insert(name.id(), value);
    }

    pub fn default_of(&self, name: Node<'t, K>) -> Option<Node<'t, K>> {
        self.defaults.get(&name.id()).copied()
    }

    /// Notes a value that the function around it returns.
    pub fn give(&mut self, value: Node<'t, K>) {
        if let Some(scope) = self.innermost(value.start(), &[Sort::Function]) {
            self.returns.entry(self.scopes[scope].range.start).or_default().push(value);
        }
    }

    pub fn returned(&self, function: Node<'t, K>) -> Vec<Node<'t, K>> {
        self.returns.get(&function.start()).into_iter().flatten().take(MAX_ASSIGNMENTS).copied().collect()
    }

    /// The bindings that reach a use of a name.
    pub fn find(&self, name: &'t str, at: usize) -> Bindings<'t, K> {
        let mut found = self.seeing(at).map(|scope| self.reaching(scope, name, at));
        found.find(|bindings| !bindings.is_empty()).unwrap_or_default()
    }

    /// The bindings of a member of the class around an offset.
    pub fn member(&self, name: &'t str, at: usize) -> Bindings<'t, K> {
        self.innermost(at, &[Sort::Class]).map(|class| self.reaching(class, name, at)).unwrap_or_default()
    }

    /// Each name that another file can reach, with the bindings that give it its value, in source order.
    pub fn outer(&self) -> Vec<(Node<'t, K>, Bindings<'t, K>)> {
        let mut outer = Vec::new();
        for (&(scope, name), bindings) in &self.names {
            if matches!(self.scopes[scope].sort, Sort::File | Sort::Class) {
                let reached =
                    |it: &Binding<'t, K>| (it.name, self.reaching(scope, name, it.from.unwrap_or(0)));
                outer.extend(bindings.iter().take(MAX_ASSIGNMENTS).map(reached));
            }
        }
        outer.sort_by_key(|(name, _)| name.start());
        outer
    }

    fn reaching(&self, scope: usize, name: &'t str, at: usize) -> Bindings<'t, K> {
        let all = self.names.get(&(scope, name)).map_or(&[][..], |all| all);
        match all.first() {
            Some(Binding { from: Some(_), .. }) => {
                all[..all.partition_point(|it| it.from <= Some(at))].last().copied().into_iter().collect()
            }
            _ => all.iter().take(MAX_ASSIGNMENTS).copied().collect(),
        }
    }

    fn innermost(&self, at: usize, sorts: &[Sort]) -> Option<usize> {
        self.around(at).find(|&scope| sorts.contains(&self.scopes[scope].sort))
    }

    fn seeing(&self, at: usize) -> impl Iterator<Item = usize> {
        self.around(at).filter(|&scope| self.scopes[scope].sort != Sort::Class)
    }

    /// The scopes that hold an offset, from the innermost.
    fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        let last = self.scopes.partition_point(|scope| scope.range.start <= at) - 1;
        let outwards = std::iter::successors(Some(last), |&scope| self.scopes[scope].parent);
        outwards.filter(move |&scope| self.scopes[scope].range.contains(&at))
    }
}
