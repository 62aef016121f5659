//! The units that a build compiles one at a time, and which of them see which.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Typing;
use crate::facts::Name;
use crate::paths::and_above;
use crate::paths::{folder, join, shared_folders};
use crate::resolve::Memo;

/// The distance of a file of which no manifest says that it is seen, or that it is not.
pub const UNSTATED: u32 = 1000;

/// The settings of a language's manifests.
#[derive(Clone, Copy)]
pub struct UnitKeys {
    /// The manifest's folder is a unit. The value is a name by which others may need it, if it has another than
    /// those of its folder and its file.
    pub unit: Name,
    /// The name of a unit that is needed, and perhaps its folder. If the manifest is no unit's, all below it need that.
    pub needs: Name,
}

/// A unit goes by its folder.
#[derive(Default)]
pub struct Units {
    folders: FxHashMap<String, Name>,
    by_name: FxHashMap<String, Vec<Name>>,
    /// By the folder of a manifest: whether it is meant for all below, a name, and a folder.
    needs: FxHashMap<String, Vec<(bool, String, Option<String>)>>,
    reached: Memo<Name, Rc<FxHashMap<Name, u32>>>,
}

impl Typing<'_, '_, '_> {
    pub fn units(&self, keys: UnitKeys) -> Rc<Units> {
        self.known.units.get_or(keys.unit, || {
            let (mut units, manifests) = (Units::default(), self.settings(keys.unit));
            for (file, names) in &manifests {
                let (home, name) = (folder(&file.path), crate::paths::file_name(&file.path));
                let unit = *units.folders.entry(home.to_owned()).or_insert_with(|| Name::new(home));
                let stem = name.rsplit_once('.').map_or(name, |it| it.0);
                for name in names.iter().copied().chain([crate::paths::file_name(home), stem]) {
                    units.by_name.entry(plain(name)).or_default().push(unit);
                }
            }
            let is_unit: rustc_hash::FxHashSet<_> = manifests.iter().map(|it| it.0.id).collect();
            for (file, values) in self.settings(keys.needs) {
                let (home, name) = (folder(&file.path), values.first().copied().unwrap_or_default());
                let need =
                    (!is_unit.contains(&file.id), plain(name), values.get(1).and_then(|it| join(home, it)));
                units.needs.entry(home.to_owned()).or_default().push(need);
            }
            Rc::new(units)
        })
    }
}

impl Units {
    /// The unit that a file is in.
    pub fn of(&self, path: &str) -> Option<Name> {
        and_above(folder(path)).find_map(|it| self.folders.get(it)).copied()
    }

    /// How many steps of needing lead from one unit to another.
    pub fn steps(&self, from: Name, to: Name) -> Option<u32> {
        let reached = self.reached.get_or(from, || {
            let (mut reached, mut pending) = (FxHashMap::default(), VecDeque::from([(from, 0)]));
            while let Some((unit, steps)) = pending.pop_front() {
                if let Entry::Vacant(place) = reached.entry(unit) {
                    place.insert(steps);
                    pending.extend(self.needed_by(unit).map(|it| (it, steps + 1)));
                }
            }
            Rc::new(reached)
        });
        reached.get(&to).copied()
    }

    fn needed_by(&self, unit: Name) -> impl Iterator<Item = Name> {
        let stated = and_above(unit.as_str()).flat_map(move |home| {
            self.needs.get(home).into_iter().flatten().filter(move |it| it.0 || home == unit.as_str())
        });
        stated.filter_map(move |(_, name, home)| {
            let nearest =
                |it: &&Name| (Reverse(shared_folders(&format!("{it}/"), &format!("{unit}/"))), it.as_str());
            let named = || self.by_name.get(name)?.iter().filter(|it| **it != unit).min_by_key(nearest);
            home.as_ref().and_then(|it| self.folders.get(it)).or_else(named).copied()
        })
    }
}

/// Build tools spell one name with dashes here and in camel case there.
fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
