//! Every declared name, in a trie whose root is `main`.

use std::fmt::Write;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::Item;
use crate::model::SymbolId;
use crate::syntax::Span;
use crate::syntax::tree::{Name, TermId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryId(pub u32);

pub const MAIN: EntryId = EntryId(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(Name),
    Index(i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// Only the start of longer names, as `a` is after `VAR a.b : boolean`.
    Prefix,
    /// With its value of the selector, if it is a process.
    Instance(Option<SymbolId>),
    /// Also an array, an element of one, and `running`.
    Variable,
    /// The body, and the instance that it is read in.
    Define(TermId, EntryId),
    /// The argument, and the instance that it is read in.
    Parameter(TermId, EntryId),
}

/// What a name or an expression stands for.
#[derive(Clone, Copy, Debug)]
pub enum Referent {
    /// Never a parameter.
    Entry(EntryId),
    Item(Item),
}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Waiting,
    Active,
    Done(Referent),
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// `main` has none.
    pub place: Option<(EntryId, Key)>,
    pub span: Span,
    pub meaning: Meaning,
    pub progress: Progress,
    /// Whether a symbolic constant has the same name.
    pub is_ambiguous: bool,
}

#[derive(Clone, Debug)]
pub struct Names {
    entries: Vec<Entry>,
    children: FxHashMap<(EntryId, Key), EntryId>,
}

impl Entry {
    fn new(place: Option<(EntryId, Key)>, span: Span, meaning: Meaning) -> Self {
        Self {
            place,
            span,
            meaning,
            progress: Progress::Waiting,
            is_ambiguous: false,
        }
    }

    /// The last part of the name, unless that is an index.
    pub fn name(&self) -> Option<Name> {
        match self.place? {
            (_, Key::Name(name)) => Some(name),
            (_, Key::Index(_)) => None,
        }
    }
}

impl Default for Names {
    fn default() -> Self {
        Self {
            entries: vec![Entry::new(None, Span::default(), Meaning::Instance(None))],
            children: FxHashMap::default(),
        }
    }
}

impl Names {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = EntryId> + use<> {
        (0..self.entries.len() as u32).map(EntryId)
    }

    pub fn child(&self, parent: EntryId, key: Key) -> Option<EntryId> {
        self.children.get(&(parent, key)).copied()
    }

    /// The child, which is added as a mere prefix if it is new.
    pub fn ensure_child(&mut self, parent: EntryId, key: Key, span: Span) -> EntryId {
        *self.children.entry((parent, key)).or_insert_with(|| {
            let entry = Entry::new(Some((parent, key)), span, Meaning::Prefix);
            self.entries.push(entry);
            EntryId(self.entries.len() as u32 - 1)
        })
    }

    /// Looks through all names, so it is only for messages.
    pub fn children(&self, parent: EntryId) -> impl Iterator<Item = Name> {
        let is_child = move |entry: &&Entry| entry.place.is_some_and(|(above, _)| above == parent);
        self.entries.iter().filter(is_child).filter_map(Entry::name)
    }

    /// The name as seen from `main`; empty for `main` itself.
    pub fn path(&self, id: EntryId, tree: &Tree) -> String {
        let places = std::iter::successors(self[id].place, |&(parent, _)| self[parent].place);
        let keys: Vec<Key> = places.map(|(_, key)| key).collect();
        let mut path = String::new();
        for key in keys.into_iter().rev() {
            match key {
                Key::Name(name) if path.is_empty() => path += &tree[name],
                Key::Name(name) => path.extend([".", &tree[name]]),
                Key::Index(index) => write!(path, "[{index}]").expect("a string takes any text"),
            }
        }
        path
    }

    /// Lets a parameter that failed in one added property be reported again in the next.
    pub fn forget_failures(&mut self) {
        for entry in &mut self.entries {
            if matches!(entry.progress, Progress::Failed) {
                entry.progress = Progress::Waiting;
            }
        }
    }
}

impl Index<EntryId> for Names {
    type Output = Entry;

    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

impl IndexMut<EntryId> for Names {
    fn index_mut(&mut self, id: EntryId) -> &mut Entry {
        &mut self.entries[id.0 as usize]
    }
}
