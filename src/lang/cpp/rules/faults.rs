//! Why a compiler would refuse a site: its name means nothing there, or cannot be reached from there.

use std::rc::Rc;

use super::frame::Frame;
use super::lookup::{Found, Meaning, Member, Sought};
use super::namespaces::Sight;
use super::scopes::Scope;
use super::ty::{Instance, Ty};
use super::{Cpp, links};
use crate::facts::{Access, Flags, Kind, Name, Origin, Site, Term, TermId, UnaryOp};
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags;
use crate::resolve::{Basis, Certainty, Fault, FaultKind};

/// What projects write for themselves until they can count on the platform's, which the prelude may lack.
const STAND_INS: &str = "MAX MIN PATH_MAX asprintf clamp explicit_bzero gcd getdelim getline lcm lerp memmem \
    memrchr midpoint mkdtemp reallocarray ssize_t stpcpy strcasecmp strcasestr strdup strlcat strlcpy \
    strncasecmp strndup strnlen strsep strtok_r timegm u_char u_int u_long u_short vasprintf";

impl Cpp<'_, '_> {
    pub(super) fn fault_of_site(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let fault = if site.origin == Origin::Implied {
            self.implied_fault(frame, site)
        } else {
            self.written_fault(frame, site)
        }?;
        Some(fault.doubtful_if(self.is_in_unused_macro(frame) || !self.is_built(frame.file, site.condition)))
    }

    fn written_fault(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let (written, is_braced) = match self.term(frame, site.term) {
            Term::Unary { op: UnaryOp::Tested, .. } => return None,
            Term::Unary { op: UnaryOp::Braced, operand } => (operand, true),
            _ => (site.term, false),
        };
        let (named, args) = match self.term(frame, written) {
            Term::Call { callee, args } if site.access == Access::Call => (callee, Some(args)),
            Term::New { ty, args } | Term::Construct { ty, args } => (self.type_name(frame, ty), Some(args)),
            _ => (written, None),
        };
        let is_called = site.access == Access::Call;
        let is_shielded = matches!(self.term(frame, named), Term::Unary { op: UnaryOp::Parenthesised, .. });
        if !is_shielded
            && let Some(pick) = self.macro_named(frame, site.name, is_called, site.condition, Sight::Included)
        {
            return self.macro_misfit(frame, pick.best, args?).filter(|_| pick.is_sure);
        }
        let Some(args) = args else {
            let meaning = self.meaning_at(frame, site, named);
            return self.lookup_fault(frame, site, named, &meaning).or_else(|| match &meaning {
                Meaning::Decls(found) => self.pointer_misfit(frame, named, found),
                _ => None,
            });
        };

        let call = self.call_of(frame, named, self.terms(frame).items(args));
        let is_construction = !matches!(self.term(frame, written), Term::Call { .. });
        let want =
            if is_construction && site.access != Access::Init { Sought::Type } else { Sought::Anything };
        let meaning = match (
            self.term(frame, self.without_arguments(frame, named)),
            self.meaning(frame, named, want),
        ) {
            (Term::Name(name), meaning) if !is_construction => {
                self.with_argument_dependent(&call, name, meaning)
            }
            // `T x(y)` is read as a construction, whatever `T` turns out to be.
            (_, Meaning::Outside | Meaning::Unknown) => self.meaning(frame, named, Sought::Anything),
            (_, meaning) => meaning,
        };
        self.lookup_fault(frame, site, named, &meaning).or_else(|| {
            let Meaning::Decls(found) = meaning else { return None };
            // Where only another platform includes a declaration, this one has its own.
            let is_foreign = |it: &Member| {
                it.class.is_none()
                    && !self.is_prelude(it.decl)
                    && !self.view(frame.file).sees_natively(it.decl.file)
            };
            let is_guess = found.basis.is_guess() || found.members.iter().all(is_foreign);
            let fault = if self.type_among(frame, &found.members).is_some() {
                let lost =
                    self.lost_class(&found).filter(|_| matches!(self.term(frame, written), Term::New { .. }));
                let ty = self.type_meant(frame, named, Meaning::Decls(found));
                let is_array = matches!(self.term(frame, written),
                    Term::Construct { ty, .. } if matches!(self.term(frame, ty), Term::Array(_)));
                lost.or_else(|| self.construction_misfit(frame, site, &ty, args, is_braced))
                    .filter(|_| !is_array)
            } else {
                self.call_misfit(&call, written, named, &found).filter(|_| !is_construction)
            };
            Some(fault.filter(|_| args.is_known())?.doubtful_if(is_guess))
        })
    }

    /// The fault of making a class that the project only declares.
    fn lost_class(&self, found: &Found) -> Option<Fault> {
        let class = found.members.first()?.decl;
        self.is_only_declared(found).then(|| Fault::at(FaultKind::Undefined, class, Certainty::Likely))
    }

    fn is_only_declared(&self, found: &Found) -> bool {
        found
            .members
            .iter()
            .all(|it| self.decl(it.decl).kind.is_type() && self.entity(it.decl).definitions.is_empty())
    }

    fn lookup_fault(&self, frame: &Frame, site: &Site, id: TermId, meaning: &Meaning) -> Option<Fault> {
        match meaning {
            Meaning::Decls(found) => {
                self.not_included(frame, id, found).or_else(|| self.private(frame, found))
            }
            // Code under `#ifdef NAME` may use a name that nothing defines.
            Meaning::Outside | Meaning::Unknown if !site.condition.contains(site.name.as_str()) => {
                let certainty = self.absence(frame, self.without_arguments(frame, id))?;
                let is_called = site.access == Access::Call;
                Some(match self.macro_named(frame, site.name, is_called, site.condition, Sight::Plausible) {
                    Some(unseen) => self.unseen(frame, unseen.best),
                    None => Fault::missing(certainty),
                })
            }
            _ => None,
        }
    }

    /// How sure it is that a name which lookup did not find is no library's.
    fn absence(&self, frame: &Frame, id: TermId) -> Option<Certainty> {
        match self.term(frame, id) {
            Term::Name(name) => {
                let is_opaque = self.scopes_of(frame).contains(&Scope::Opaque);
                let is_stand_in = STAND_INS.split(' ').any(|it| it == name.as_str());
                let certainty = if is_stand_in { Certainty::Doubtful } else { Certainty::Likely };
                let is_given = self
                    .view(frame.file)
                    .command
                    .macros
                    .get(name.as_str())
                    .is_some_and(|it| it.text.is_some());
                (!is_opaque
                    && !is_given
                    && !self.is_brought_in(frame, name)
                    && !self.is_left_to_user(frame, name))
                .then_some(certainty)
            }
            Term::Member { object, arrow, .. } => {
                let receiver = self.receiver(frame, object, arrow);
                let certainty = self.absence_from(frame, &receiver.ty)?;
                Some(certainty.min(Certainty::sure_if(!receiver.guessed)))
            }
            Term::Scoped { scope, name } => match self.container(frame, scope) {
                Meaning::Namespace(path) => {
                    let is_library = path.split("::").next() == Some("std");
                    (!is_library && !self.is_brought_in(frame, name)).then_some(Certainty::Likely)
                }
                Meaning::Type(ty) => self.absence_from(frame, &ty),
                // A qualifier that has a site of its own is reported there.
                Meaning::Outside => {
                    let scope = self.without_arguments(frame, scope);
                    let mut sites = frame.body.iter().flat_map(|body| &body.sites);
                    let has_site = sites.any(|site| self.without_arguments(frame, site.term) == scope);
                    self.fuel.spend(|| self.absence(frame, scope)).filter(|_| !has_site)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn holder_of(&self, frame: &Frame, member: TermId) -> Option<DeclRef> {
        let ty = match self.term(frame, member) {
            Term::Member { object, arrow, .. } => self.receiver(frame, object, arrow).ty,
            Term::Scoped { scope, .. } if let Meaning::Type(ty) = self.container(frame, scope) => ty,
            _ => return None,
        };
        Some(self.complete(ty.instance()?, frame.file).decl).filter(|&it| !self.is_prelude(it))
    }

    /// Whether a name in a macro may be found in the namespace where the macro is used.
    fn is_left_to_user(&self, frame: &Frame, name: Name) -> bool {
        frame.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro)
            && self.named(name).any(|entry| entry.kind == Kind::Namespace)
    }

    fn absence_from(&self, frame: &Frame, ty: &Ty) -> Option<Certainty> {
        if matches!(ty.bare(), Ty::Builtin(_)) {
            return Some(Certainty::Sure);
        }
        let class = self.complete(ty.instance()?, frame.file);
        let lineage = self.lineage(&class, frame.file);
        if !self.decl(class.decl).is_definition() || self.is_prelude(class.decl) {
            return None;
        }
        // Which specialisation or base a template has is settled only for each use.
        let is_unsettled = |class: &Rc<Instance>| {
            class.is_generic() && (class.guessed || self.bases(class).iter().any(Ty::is_vague))
        };
        if lineage.iter().any(|(class, _)| is_unsettled(class)) {
            return None;
        }
        let is_open = self.has_unknown_base(&class, frame.file)
            || lineage.iter().any(|(class, _)| self.is_prelude(class.decl));
        let certainty = if is_open { Certainty::Likely } else { Certainty::Sure };
        Some(certainty.min(Certainty::sure_if(!class.guessed)))
    }

    /// Whether a `using` in sight names a library's thing of this name.
    fn is_brought_in(&self, frame: &Frame, name: Name) -> bool {
        let is_library = |frame: &Frame, target| {
            let root = std::iter::successors(Some(target), |&id| match self.term(frame, id) {
                Term::Scoped { scope, .. } => Some(scope),
                _ => None,
            });
            let root = root.last().and_then(|root| self.terms(frame).last_name(root));
            root.is_none_or(|root| {
                self.named(root).all(|entry| self.is_prelude(entry.decl)) || &*root == "std"
            })
        };
        let mut of_blocks = frame.body.iter().flat_map(|body| &body.usings).filter(|it| it.name == name);
        let mut of_files = self.named(name).filter(|entry| entry.kind == Kind::Using).map(|entry| entry.decl);
        of_blocks.any(|using| is_library(frame, using.target))
            || of_files.any(|using| {
                self.can_see(frame.file, using, Sight::Included)
                    && is_library(&Frame::of_decl(using, None), self.decl(using).ty)
            })
    }

    fn not_included(&self, frame: &Frame, id: TermId, found: &Found) -> Option<Fault> {
        let first = found.members.first()?;
        let is_free = first.class.is_none()
            && self.decl(first.decl).kind != Kind::Namespace
            && !matches!(self.term(frame, self.without_arguments(frame, id)), Term::Member { .. })
            && !found.basis.contains(Basis::USING_DECLARATION);
        let is_seen =
            found.members.iter().any(|member| self.can_see(frame.file, member.decl, Sight::Included));
        (is_free && !is_seen && !self.is_only_declared(found)).then(|| self.unseen(frame, first.decl))
    }

    /// A header may count on what its includers include, and a generated header may include anything.
    fn unseen(&self, frame: &Frame, decl: DeclRef) -> Fault {
        let mut near = self.snapshot().links(frame.file).iter().map(|link| link.file).chain([frame.file]);
        let is_doubtful = self.is_header(frame.file) || near.any(|file| self.includes_generated_code(file));
        Fault::at(FaultKind::OutOfReach, decl, Certainty::Likely).doubtful_if(is_doubtful)
    }

    /// Whether a file includes, in quotes, one that is not there and that holds more than settings.
    fn includes_generated_code(&self, id: FileId) -> bool {
        let file = self.file(id);
        file.imports.iter().map(|&import| &file.outline()[import]).any(|import| {
            let name = import.name.to_ascii_lowercase();
            import.kind == Kind::Import
                && !import.has(flags::SYSTEM | Flags::MODULE)
                && !["config", "export", "version"].iter().any(|word| name.contains(word))
                && self.is_built(id, import.condition)
                && links::link(self.snapshot(), file, import).is_none()
        })
    }

    fn private(&self, frame: &Frame, found: &Found) -> Option<Fault> {
        let member = found.members.first()?.decl;
        if !found.members.iter().all(|it| self.decl(it.decl).has(Flags::PRIVATE)) {
            return None;
        }
        let class = self.parent(member).filter(|_| !self.decl(member).has(flags::FRIEND))?;
        if self.decl(class).has(flags::BEFRIENDS) || self.scopes_of(frame).contains(&Scope::Class(class)) {
            return None;
        }
        // A test is often made a friend by a library's macro.
        let is_test = frame.owner.is_some_and(|owner| self.decl(owner).has(Flags::TEST));
        Some(Fault::at(
            FaultKind::OutOfReach,
            member,
            Certainty::sure_if(!is_test && !found.basis.is_guess()),
        ))
    }
}
