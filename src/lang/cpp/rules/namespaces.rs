//! Lookup in namespaces: what a file can see of them, and what `using namespace` adds.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Cpp;
use super::conditions::Verdict;
use super::configuration::suits_platform;
use super::frame::Frame;
use super::links::is_other_module;
use super::lookup::{Found, Meaning, Member, Sought};
use super::scopes::{Scope, enclosing_paths};
use super::ty::{Ty, Value};
use crate::facts::{BlockUsing, Flags, Kind, Name, TermId};
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags;
use crate::lang::cpp::includes::{is_test_code, may_be_test};
use crate::resolve::Basis;

/// A project opens its own namespace in every file. So common a name is worth remembering.
const MANY_NAMESAKES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sight {
    /// What is included, and compiled by a plain build that compiles these arms.
    Built(Name),
    /// What the file's includes and imports reach.
    Included,
    /// What it may see all the same: a header need not include what it uses, and an include may be lost.
    Plausible,
}

/// A `using namespace nominated` written in the namespace `scope`.
#[derive(Clone, Copy)]
pub(super) struct Directive {
    scope: Name,
    nominated: Name,
    /// `None` for one in a block.
    written: Option<DeclRef>,
}

impl Cpp<'_, '_> {
    /// The lookup of `path::name`.
    pub(super) fn in_namespace(
        &self,
        frame: &Frame,
        at: TermId,
        path: Name,
        name: Name,
        want: Sought,
    ) -> Meaning {
        let search = |sight| {
            self.in_namespaces(frame, &[path], name, want, sight).or_else(|| {
                let mut paths = vec![path];
                self.add_nominated(frame.file, &mut paths, sight);
                self.in_namespaces(frame, &paths, name, want, sight)
            })
        };
        let meaning =
            search(Sight::Included).or_else(|| search(Sight::Plausible)).unwrap_or(Meaning::Outside);
        self.as_built(frame, at, name, meaning, search)
    }

    /// Looks again where a name was found through an arm that the build leaves out, and the use is not in it.
    pub(super) fn as_built(
        &self,
        frame: &Frame,
        at: TermId,
        name: Name,
        meaning: Meaning,
        search: impl Fn(Sight) -> Option<Meaning>,
    ) -> Meaning {
        let Meaning::Decls(Found { unbuilt: Some(through), .. }) = meaning else { return meaning };
        let condition = self.condition_at(frame, at, name);
        let verdict = self.verdict(frame.file, condition, through);
        if verdict >= Verdict::ByDefault {
            return meaning;
        }
        let guess = if verdict == Verdict::Never { Basis::empty() } else { Basis::GUESSED_CONFIGURATION };
        let is_foreign_use =
            || !suits_platform(&self.file(frame.file).path, "") || !self.is_built(frame.file, condition);
        match search(Sight::Built(condition)) {
            _ if is_foreign_use() => meaning.with(Basis::GUESSED_CONFIGURATION),
            Some(built @ Meaning::Decls(_)) => built.with(guess),
            _ if self.decl(through).kind != Kind::Using => meaning,
            _ if verdict == Verdict::Never => Meaning::Outside,
            _ => meaning.with(guess),
        }
    }

    /// The arms around the term `at`, which spells `name`. A site's term is that one, or the call around it.
    pub(super) fn condition_at(&self, frame: &Frame, at: TermId, name: Name) -> Name {
        let sites = frame.body.iter().flat_map(|body| &body.sites);
        let site = sites.filter(|site| site.name == name && site.term >= at).min_by_key(|site| site.term);
        site.map(|site| site.condition)
            .or(frame.owner.map(|owner| self.decl(owner).condition))
            .unwrap_or_default()
    }

    /// What several namespaces declare under a name. All but the first are there by a directive.
    pub(super) fn in_namespaces(
        &self,
        frame: &Frame,
        paths: &[Name],
        name: Name,
        want: Sought,
        sight: Sight,
    ) -> Option<Meaning> {
        let search = || self.search_namespaces(frame, paths, name, want, sight);
        let is_own_name = frame.owner.is_some_and(|owner| self.decl(owner).name == name);
        match *paths {
            [path]
                if sight == Sight::Included && !is_own_name && self.entries(name).len() > MANY_NAMESAKES =>
            {
                self.fuel.remember_if_whole(&self.memos.common_names, (frame.file, path, name, want), search)
            }
            _ => search(),
        }
    }

    fn search_namespaces(
        &self,
        frame: &Frame,
        paths: &[Name],
        name: Name,
        want: Sought,
        sight: Sight,
    ) -> Option<Meaning> {
        let (mut members, mut basis) = (SmallVec::<[Member; 2]>::new(), Basis::empty());
        let mut namespace_paths = SmallVec::<[Name; 2]>::new();
        for entry in self.named(name).filter(|entry| paths.contains(&entry.scope) && want.accepts(entry.kind))
        {
            // One block of a namespace stands for all, of which there may be thousands.
            if entry.kind == Kind::Namespace && namespace_paths.contains(&entry.scope) {
                continue;
            }
            if Some(entry.decl) == frame.owner && matches!(entry.kind, Kind::Using | Kind::Type)
                || !self.can_see(frame.file, entry.decl, sight)
            {
                continue;
            }
            if entry.kind == Kind::Namespace {
                namespace_paths.push(entry.scope);
            }
            basis |= match sight {
                Sight::Plausible if entry.kind == Kind::Namespace => Basis::empty(),
                // A header may count on the types that its includers have.
                Sight::Plausible if entry.kind.is_type() && self.is_header(frame.file) => Basis::empty(),
                Sight::Plausible => Basis::NOT_INCLUDED,
                _ if entry.decl.file == frame.file => Basis::SAME_FILE,
                _ => Basis::INCLUDED_FILE,
            };
            basis.set(Basis::USING_NAMESPACE, entry.scope != paths[0]);
            members.push(Member::free(entry.decl));
        }
        if members.is_empty() {
            return None;
        }
        let is_guessed = |member: &Member| self.is_seen_by_guess(frame.file, member.decl);
        if basis.contains(Basis::INCLUDED_FILE) && members.iter().all(is_guessed) {
            basis |= Basis::GUESSED_DEFINITION;
        }
        let unbuilt = self.unbuilt_way(frame.file, &members, basis).filter(|_| sight == Sight::Included);
        match self.found(members, want, basis)? {
            Meaning::Decls(found) => Some(Meaning::Decls(Found { unbuilt, ..found })),
            other => Some(other),
        }
    }

    /// What a plain build leaves out, if lookup may have found `members` only through it.
    fn unbuilt_way(&self, viewer: FileId, members: &[Member], basis: Basis) -> Option<DeclRef> {
        let verdict = |decl| self.verdict(viewer, Name::EMPTY, decl);
        let is_unbuilt = |decl: &DeclRef| verdict(*decl) < Verdict::ByDefault;
        let decls = || members.iter().map(|member| member.decl);
        let leads_there = |it: &&Directive| decls().any(|decl| self.decl(decl).scope == it.nominated);
        let directive = || {
            let directives = basis.contains(Basis::USING_NAMESPACE).then(|| self.directives(viewer))?;
            directives.iter().filter(leads_there).filter_map(|it| it.written).find(is_unbuilt)
        };
        let using = decls().filter(|&decl| self.decl(decl).kind == Kind::Using).find(is_unbuilt);
        let likeliest = || decls().max_by_key(|&decl| (verdict(decl), self.stable_order(decl)));
        using.or_else(directive).or_else(|| decls().all(|decl| is_unbuilt(&decl)).then(likeliest)?)
    }

    pub(super) fn can_see(&self, viewer: FileId, decl: DeclRef, sight: Sight) -> bool {
        let file = self.file(decl.file);
        // Most are ruled out here, before their declarations are fetched from memory.
        if sight != Sight::Plausible
            && decl.file != viewer
            && !file.is_prelude
            && !self.view(viewer).sees(decl.file)
        {
            return false;
        }
        let declared = self.decl(decl);
        // The name that such a function really has is the macro's secret.
        if declared.has(Flags::TEST) || !self.is_compiled_for(viewer, decl, sight) {
            return false;
        }
        if decl.file == viewer || file.is_prelude {
            return true;
        }
        let is_offered = || {
            declared.has(Flags::EXPORTED)
                || declared.kind == Kind::Namespace
                || !is_other_module(file, self.file(viewer))
        };
        match sight {
            Sight::Built(_) | Sight::Included => is_offered(),
            Sight::Plausible if self.file(viewer).is_prelude || !is_offered() => false,
            Sight::Plausible => {
                let links = declared.kind.is_function() && !declared.has(flags::INTERNAL);
                let includes_viewer = || self.is_header(viewer) && self.view(decl.file).sees(viewer);
                let is_near = declared.kind != Kind::Using && (links || self.is_header(decl.file));
                is_near && !self.is_hidden_test(viewer, decl) || includes_viewer()
            }
        }
    }

    fn is_compiled_for(&self, viewer: FileId, decl: DeclRef, sight: Sight) -> bool {
        !matches!(sight, Sight::Built(assumed) if self.verdict(viewer, assumed, decl) < Verdict::ByDefault)
    }

    /// Whether a declaration is for tests, and `viewer` is product code that does not include it.
    pub(super) fn is_hidden_test(&self, viewer: FileId, decl: DeclRef) -> bool {
        decl.file != viewer
            && is_test_code(&self.file(decl.file).path)
            && !may_be_test(&self.file(viewer).path)
            && !self.view(viewer).sees(decl.file)
    }

    /// The namespaces that directives bring to these scopes, each after the namespace that it joins:
    /// the nearest that encloses both it and its directive.
    pub(super) fn nominated_from(
        &self,
        frame: &Frame,
        scopes: &[Scope],
        in_block: &[&BlockUsing],
        sight: Sight,
    ) -> Vec<(Name, Name)> {
        let innermost = scopes.iter().find_map(Scope::namespace);
        let of_blocks = in_block.iter().filter_map(|using| match self.container(frame, using.target) {
            Meaning::Namespace(nominated) => Some(Directive { scope: innermost?, nominated, written: None }),
            _ => None,
        });
        let of_files = self.directives(frame.file);
        let active =
            of_files.iter().copied().filter(|directive| scopes.contains(&Scope::Namespace(directive.scope)));
        let mut joined = Vec::new();
        for directive in active.filter(|it| self.is_in_force(frame.file, it, sight)).chain(of_blocks) {
            let mut paths = vec![directive.nominated];
            self.add_nominated(frame.file, &mut paths, sight);
            joined.extend(paths.into_iter().map(|path| {
                let common = enclosing_paths(directive.scope).find(|outer| encloses(outer, &path));
                (common.unwrap_or_default(), path)
            }));
        }
        joined
    }

    /// Adds the namespaces that those in `paths` nominate, and so on.
    fn add_nominated(&self, viewer: FileId, paths: &mut Vec<Name>, sight: Sight) {
        let directives = self.directives(viewer);
        while let Some(next) = directives.iter().find(|it| {
            paths.contains(&it.scope) && !paths.contains(&it.nominated) && self.is_in_force(viewer, it, sight)
        }) {
            paths.push(next.nominated);
        }
    }

    fn is_in_force(&self, viewer: FileId, directive: &Directive, sight: Sight) -> bool {
        directive.written.is_none_or(|decl| self.is_compiled_for(viewer, decl, sight))
    }

    /// The directives outside functions that a file sees.
    fn directives(&self, viewer: FileId) -> Rc<[Directive]> {
        self.memos.directives.get_or_acyclic(viewer, || {
            let mut directives = Vec::new();
            for &file in &self.view(viewer).with_directives {
                for decl in self.file(file).directives.iter().map(|&id| DeclRef { file, id }) {
                    let frame = Frame::of_decl(decl, None);
                    if let Meaning::Namespace(nominated) = self.container(&frame, self.decl(decl).ty) {
                        directives.push(Directive {
                            scope: self.decl(decl).scope,
                            nominated,
                            written: Some(decl),
                        });
                        // The next directive may rest on this one.
                        self.memos.directives.set(viewer, directives.as_slice().into());
                    }
                }
            }
            directives.into()
        })
    }

    /// The functions of a name that argument-dependent lookup adds to those already `found`.
    pub(super) fn argument_dependent(
        &self,
        frame: &Frame,
        name: Name,
        found: &[Member],
        arguments: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Member> {
        let mut others = self
            .named(name)
            .filter(|entry| entry.kind == Kind::Function && !entry.scope.is_empty())
            .filter(|entry| found.iter().all(|member| member.decl != entry.decl))
            .filter(|entry| self.can_see(frame.file, entry.decl, Sight::Included))
            .peekable();
        if others.peek().is_none() {
            return Vec::new();
        }
        let mut namespaces = Vec::new();
        for argument in arguments() {
            self.add_associated(&argument.ty, frame.file, &mut namespaces);
        }
        others
            .filter(|entry| namespaces.contains(&entry.scope))
            .map(|entry| Member::free(entry.decl))
            .collect()
    }

    fn add_associated(&self, ty: &Ty, viewer: FileId, namespaces: &mut Vec<Name>) {
        self.fuel.spend(|| match ty.bare() {
            Ty::Pointer(inner) | Ty::Array(inner) => self.add_associated(inner, viewer, namespaces),
            Ty::Named(instance) => {
                let class = self.complete(instance, viewer);
                let scopes = self.scopes_of(&Frame::of_decl(class.decl, None));
                namespaces.extend(scopes.iter().find_map(Scope::namespace));
                for related in class.args.iter().chain(self.bases(&class).iter()) {
                    self.add_associated(related, viewer, namespaces);
                }
            }
            _ => {}
        });
    }
}

fn encloses(outer: &str, inner: &str) -> bool {
    outer.is_empty()
        || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}
