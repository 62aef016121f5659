//! Chooses among rival definitions, by the `#if` arms and the platforms that they belong to.

use std::cmp::Reverse;

use super::Cpp;
use super::conditions::{Verdict, is_native};
use super::lookup::Member;
use crate::facts::{Kind, Name};
use crate::index::paths::Footing;
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags::{self, WEAK};
use crate::lang::cpp::includes::is_test_code;
use crate::paths::{file_name, shared_folders};

/// Words in a path that tie a file to operating systems, and whether this is one of them.
const PLATFORM_WORDS: &[(&[&str], bool)] = &[
    (&["win", "win32", "win64", "windows", "w32", "mingw", "msvc"], cfg!(windows)),
    (&["mac", "macos", "osx", "darwin", "apple"], cfg!(target_os = "macos")),
    (&["linux"], cfg!(target_os = "linux")),
    (&["posix", "unix"], cfg!(unix)),
    (&["android", "ios", "freebsd", "openbsd", "netbsd", "solaris", "aix", "fuchsia", "wasm"], false),
];

/// How good a definition is for one use. The fields decide in order, and greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Suitability {
    is_possible: bool,
    is_own_file: bool,
    suits_platform: bool,
    is_seen_natively: bool,
    is_certain: bool,
    sees_declaration: bool,
    is_no_stub: bool,
    pub verdict: Verdict,
    is_no_test_double: bool,
    shared_folders: usize,
}

/// What the paths of a definition and of its user say.
#[derive(Clone, Copy)]
pub(super) struct PathFit {
    suits_platform: bool,
    is_no_test_double: bool,
    shared_folders: usize,
}

pub(super) struct Pick {
    pub best: DeclRef,
    pub rivals: Vec<DeclRef>,
    pub is_sure: bool,
}

impl Cpp<'_, '_> {
    /// The best of several definitions for a use in `viewer`, inside the arms `condition`, which
    /// found them through the declarations `seen`.
    pub(super) fn pick(
        &self,
        viewer: FileId,
        condition: Name,
        definitions: &[DeclRef],
        seen: &[DeclRef],
    ) -> Option<Pick> {
        if let [only] = *definitions {
            return Some(Pick { best: only, rivals: Vec::new(), is_sure: true });
        }
        let mut ranked: Vec<_> =
            definitions.iter().map(|&it| (self.suitability(viewer, condition, it, seen), it)).collect();
        ranked.sort_by_key(|&(standing, decl)| (Reverse(standing), self.stable_order(decl)));
        let (&(top, best), others) = ranked.split_first()?;
        let is_beaten = |other: &Suitability| {
            let is_out_of_reach = top.is_certain && top.is_seen_natively && !other.is_seen_natively;
            top.is_possible && !other.is_possible || is_out_of_reach
        };
        let is_sure = others.iter().all(|(standing, _)| is_beaten(standing));
        Some(Pick { best, rivals: others.iter().map(|&(_, decl)| decl).collect(), is_sure })
    }

    /// What a linker takes in place of a weak definition, if the project has it. Nothing shows that it is linked.
    pub(super) fn over_weak(&self, viewer: FileId, condition: Name, pick: Pick) -> Pick {
        let (weak, declared) = (pick.best, self.decl(pick.best));
        if !declared.has(WEAK) {
            return pick;
        }
        let replaces = |&other: &DeclRef| {
            let suitability = self.suitability(viewer, condition, other, &[]);
            self.decl(other).is_definition()
                && !self.decl(other).has(WEAK | flags::INTERNAL)
                && suitability.is_possible
                && suitability.suits_platform
                && suitability.is_no_test_double
                && self.same_parameters(&Member::free(weak), &Member::free(other)) != Some(false)
        };
        let namesakes =
            self.named(declared.name).filter(|it| it.kind == declared.kind && it.scope == declared.scope);
        let strong: Vec<DeclRef> = namesakes.map(|entry| entry.decl).filter(replaces).collect();
        match self.pick(viewer, condition, &strong, &[]) {
            Some(Pick { best, rivals, .. }) => {
                Pick { best, rivals: [rivals, vec![weak]].concat(), is_sure: false }
            }
            None => pick,
        }
    }

    pub(super) fn suitability(
        &self,
        viewer: FileId,
        condition: Name,
        decl: DeclRef,
        seen: &[DeclRef],
    ) -> Suitability {
        let verdict = self.verdict(viewer, condition, decl);
        let PathFit { suits_platform, is_no_test_double, shared_folders } = self.path_fit(decl.file, viewer);
        let sees =
            |declaration: &DeclRef| declaration.file != viewer && self.view(decl.file).sees(declaration.file);
        Suitability {
            is_possible: verdict != Verdict::Never,
            is_own_file: decl.file == viewer,
            suits_platform,
            is_seen_natively: self.view(viewer).sees_natively(decl.file),
            is_certain: verdict == Verdict::Always,
            sees_declaration: seen.iter().any(sees),
            is_no_stub: !self.decl(decl).has(flags::STUB),
            verdict,
            is_no_test_double,
            shared_folders,
        }
    }

    fn path_fit(&self, definer: FileId, viewer: FileId) -> PathFit {
        let (path, own_path) = (&self.file(definer).path, &self.file(viewer).path);
        self.memos.path_fits.get_or((definer, viewer), || PathFit {
            suits_platform: suits_platform(path, own_path),
            is_no_test_double: !is_test_code(path) || is_test_code(own_path),
            shared_folders: shared_folders(path, own_path),
        })
    }

    /// Whether a declaration belongs to a configuration other than that of the use.
    pub(super) fn is_ruled_out(&self, viewer: FileId, condition: Name, decl: DeclRef) -> bool {
        let view = self.view(viewer);
        let is_foreign = view.sees(decl.file) && !view.sees_natively(decl.file);
        let is_foreign_use =
            || !is_native(condition, &view.command) || !suits_platform(&self.file(viewer).path, "");
        self.verdict(viewer, condition, decl) == Verdict::Never || is_foreign && !is_foreign_use()
    }

    pub(super) fn is_for_same_platform(&self, viewer: FileId, decl: DeclRef) -> bool {
        suits_platform(&self.file(decl.file).path, &self.file(viewer).path)
    }

    /// Whether a declaration is in sight only if a guess about an include is right, and that guess matters.
    pub(super) fn is_seen_by_guess(&self, viewer: FileId, decl: DeclRef) -> bool {
        let view = self.view(viewer);
        let declared = self.decl(decl);
        let has_rival = || {
            let name = file_name(&self.file(decl.file).path);
            let mut unseen =
                self.named(declared.name).filter(|it| it.scope == declared.scope && !view.sees(it.decl.file));
            unseen.any(|other| {
                self.is_header(other.decl.file)
                    && self.decl(other.decl).is_listed()
                    && (file_name(&self.file(other.decl.file).path) == name
                        || !self.entity(decl).declarations.contains(&other.decl))
                    && (declared.is_definition() || self.decl(other.decl).is_definition())
            })
        };
        match view.footing(decl.file) {
            Footing::Sure => false,
            _ if declared.kind == Kind::Namespace => false,
            Footing::Nearest => has_rival(),
            Footing::Unbacked => true,
        }
    }
}

/// Whether a path is meant for the platform of `user`'s path or, if that names none, for this one.
pub(super) fn suits_platform(path: &str, user: &str) -> bool {
    let names = |path: &str, words: &[&str]| {
        path.split(['/', '_', '-', '.']).any(|part| words.iter().any(|word| word.eq_ignore_ascii_case(part)))
    };
    let is_foreign_user = PLATFORM_WORDS.iter().any(|&(words, is_ours)| !is_ours && names(user, words));
    let mut named = PLATFORM_WORDS.iter().filter(|(words, _)| names(path, words));
    named.all(|&(words, is_ours)| names(user, words) || is_ours && !is_foreign_user)
}
