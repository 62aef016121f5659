//! The calls that a site brings with it, and the reverse: which sites may bring a call of a function.

use itertools::Itertools;

use super::Cpp;
use super::calls::Callee;
use super::frame::{Expansion, Frame};
use super::implied::At;
use super::lookup::{Member, Sought};
use super::overloads::{Arguments, Call, Choice};
use super::ty::{Ty, Value};
use crate::facts::{Access, Flags, Kind, Name, Origin, Site, Term, TermId, Terms, UnaryOp};
use crate::index::DeclRef;
use crate::index::language::conventions::Words;
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::{self, Basis, Binding, Cues, Edge, Entailed, MemberSort, Symbol};

/// The standard containers' methods that make an item of their arguments, and those that take a whole one.
const EMPLACING: Words = Words("emplace emplace_back emplace_front");
const STORING: Words = Words("push push_back push_front insert");
/// How many macros are followed into one another.
const MAX_MACRO_DEPTH: usize = 8;
const EXPANSIONS_KEPT: usize = 16;

impl Cpp<'_, '_> {
    pub(super) fn entailed_by(&self, edge: &Edge, wanted: Option<&[Name]>) -> Vec<Entailed> {
        let frame = self.frame_for(edge.file, &edge.body);
        let (at, target) = (At { frame: &frame, condition: edge.site.condition }, edge.binding.target);
        if frame.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro) {
            return Vec::new();
        }
        if let Some(definition) = target.filter(|&it| self.decl(it).kind == Kind::Macro) {
            let guess = edge.binding.basis.intersection(Basis::GUESSED_CONFIGURATION | Basis::NOT_INCLUDED);
            let calls = self.expanded(&frame, &edge.site, &mut vec![definition], wanted);
            return calls.into_iter().map(|it| (Origin::Expanded, it.with(Basis::MACRO | guess))).collect();
        }
        if self.is_c(edge.file) || !matches!(edge.site.access, Access::Call | Access::Init) {
            return Vec::new();
        }
        let slots = target
            .filter(|_| edge.site.origin == Origin::Written)
            .map(|it| self.slots_of(it))
            .unwrap_or_default();
        let signalled = slots.iter().map(|&slot| (Origin::Framework, Binding::to(slot, Basis::CONNECTED)));
        self.implied_with(at, edge).into_iter().map(|it| (Origin::Implied, it)).chain(signalled).collect()
    }

    fn implied_with(&self, at: At, edge: &Edge) -> Vec<Binding> {
        let (frame, site) = (at.frame, &edge.site);
        let written = match self.term(frame, site.term) {
            Term::Unary { op: UnaryOp::Braced, operand } => self.term(frame, operand),
            term => term,
        };
        match written {
            Term::This if site.origin == Origin::Implied => self.default_initialisations(at, edge),
            Term::Unary { op: UnaryOp::Element, operand } => self.iteration(at, &self.value(frame, operand)),
            Term::Binary { .. } | Term::Index { .. } if edge.binding.target.is_some() => {
                let operands = self.operands(frame, site.term);
                self.overload(at, site.name, &operands)
                    .map(|(call, choice)| self.conversions(at, &call, &choice))
                    .unwrap_or_default()
            }
            Term::New { ty, args } | Term::Construct { ty, args } => {
                let arguments = Arguments::Terms(self.terms(frame).items(args));
                match edge.binding.target.filter(|&it| self.decl(it).kind == Kind::Field) {
                    Some(field) => {
                        self.made_of(at, &self.declared_type(field, self.decl(field).ty, None), arguments)
                    }
                    None => self.passed_to_constructor(
                        at,
                        &self.type_of(frame, self.type_name(frame, ty)),
                        arguments,
                    ),
                }
            }
            Term::Call { callee, args } if site.origin != Origin::Framework => {
                self.with_call(at, edge, callee, args)
            }
            _ => Vec::new(),
        }
    }

    fn with_call(
        &self,
        at: At,
        Edge { site, binding, .. }: &Edge,
        callee: TermId,
        args: TermId,
    ) -> Vec<Binding> {
        let (frame, items) = (at.frame, self.terms(at.frame).items(args));
        let arrow = match self.term(frame, self.without_arguments(frame, callee)) {
            Term::Member { object, arrow: true, .. } => {
                self.method_call(at, &self.value(frame, object), name!("operator->"), Arguments::Values(&[]))
            }
            _ => None,
        };
        // Choosing the callee again is most of the cost, and only arguments can convert.
        let is_direct = binding
            .target
            .is_some_and(|it| self.decl(it).kind.is_function() && self.decl(it).name == site.name);
        let is_stored = EMPLACING.has(&site.name) || STORING.has(&site.name);
        let is_of_library =
            binding.class == resolve::Class::External && binding.through.is_none() && !is_stored;
        if is_direct && !self.may_convert_any(frame, binding.target, items)
            || is_of_library && matches!(self.term(frame, callee), Term::Member { .. })
        {
            return Vec::from_iter(arrow);
        }
        let call = Call { condition: at.condition, ..self.call_of(frame, callee, items) };
        let mut calls = match self.callee(&call, callee) {
            Callee::Function(choice) if self.is_prelude(choice.member.decl) => {
                self.stored(at, site.name, &call)
            }
            Callee::Outside => self.stored(at, site.name, &call),
            Callee::Function(choice) => self.conversions(at, &call, &choice),
            Callee::Type(ty, _) => self.passed_to_constructor(at, &ty, call.arguments),
            Callee::Value(object, _) => {
                Vec::from_iter(self.method_call(at, &object, name!("operator()"), call.arguments))
            }
            _ => Vec::new(),
        };
        calls.extend(arrow);
        calls
    }

    /// Whether a parameter or an argument may be an object of the project's.
    fn may_convert_any(&self, frame: &Frame, function: Option<DeclRef>, arguments: &[TermId]) -> bool {
        let Some(function) = function else { return false };
        let terms = &self.file(function.file).outline().terms;
        let may_convert = |(param, &argument): (&crate::facts::Param, &TermId)| {
            object_name(terms, param.ty).is_some()
                || self.own_class(frame, &self.value(frame, argument).ty).is_some()
        };
        self.decl(function).params.iter().zip(arguments).any(may_convert)
    }

    /// What a standard container calls to make its item.
    fn stored(&self, at: At, method: Name, call: &Call) -> Vec<Binding> {
        let container =
            call.object.as_ref().and_then(|it| it.ty.instance()).filter(|it| self.is_prelude(it.decl));
        let Some((container, item)) =
            container.and_then(|it| Some((self.decl(it.decl).name, it.args.first()?)))
        else {
            return Vec::new();
        };
        let takes_place =
            matches!(&*container, "vector" | "deque" | "list") && matches!(&*method, "emplace" | "insert");
        match method {
            _ if takes_place || container.ends_with("map") => Vec::new(),
            _ if EMPLACING.has(&method) => Vec::from_iter(self.construction(at, item, call.arguments)),
            _ if STORING.has(&method) => {
                let wanted = Ty::Reference(item.clone().constant().into());
                self.argument_values(call).iter().filter_map(|it| self.conversion(at, it, &wanted)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn made_of(&self, at: At, ty: &Ty, arguments: Arguments) -> Vec<Binding> {
        if matches!(ty, Ty::Reference(_) | Ty::RvalueReference(_)) {
            return Vec::new();
        }
        let is_elided = matches!(arguments, Arguments::Terms(&[only]) if {
            let value = self.value(at.frame, only);
            !value.is_place && !value.is_moved && self.same_type(value.ty.bare(), ty.bare()) == Some(true)
        });
        let constructor = self.construction(at, ty, arguments).filter(|_| !is_elided);
        constructor.into_iter().chain(self.passed_to_constructor(at, ty, arguments)).collect()
    }

    fn passed_to_constructor(&self, at: At, ty: &Ty, arguments: Arguments) -> Vec<Binding> {
        self.constructor(at, ty, arguments)
            .map(|(call, choice)| self.conversions(at, &call, &choice))
            .unwrap_or_default()
    }

    /// How each argument becomes its parameter.
    fn conversions(&self, at: At, call: &Call, choice: &Choice) -> Vec<Binding> {
        let (Member { decl, class }, terms) =
            (&choice.member, &self.file(choice.member.decl.file).outline().terms);
        let argument = |index: usize| match call.arguments {
            Arguments::Terms(terms) => terms.get(index).map(|&it| self.value(at.frame, it)),
            Arguments::Values(values) => values.get(index).cloned(),
        };
        let params =
            self.decl(*decl).params.iter().take_while(|param| !param.variadic && choice.fits).enumerate();
        let converted = |(index, param): (usize, &crate::facts::Param)| {
            let value = argument(index)?;
            let may_convert =
                object_name(terms, param.ty).is_some() || self.own_class(at.frame, &value.ty).is_some();
            self.conversion(
                at,
                &value,
                &may_convert.then(|| self.declared_type(*decl, param.ty, class.clone()))?,
            )
        };
        let guess = choice.basis.intersection(Basis::GUESSED_OVERLOAD | Basis::GUESSED_RECEIVER);
        params.filter_map(converted).map(|binding| binding.with(guess)).collect()
    }

    /// The bases and the fields that a constructor's initialisers leave out.
    fn default_initialisations(&self, at: At, edge: &Edge) -> Vec<Binding> {
        let this = self.this_type(at.frame);
        let Some(class) = self.own_class(at.frame, &this).filter(|it| self.decl(it.decl).kind != Kind::Union)
        else {
            return Vec::new();
        };
        let initialisers = edge.body.sites.iter().filter(|site| site.access == Access::Init);
        let initialisers =
            initialisers.filter(|site| matches!(self.term(at.frame, site.term), Term::Construct { .. }));
        let meant = |site: &Site| match self.term(at.frame, site.term) {
            Term::Construct { ty, .. } => self.meaning(at.frame, ty, Sought::Anything).into_members(),
            _ => Default::default(),
        };
        let named = initialisers.flat_map(meant).flat_map(|it| {
            let aliased = (self.decl(it.decl).kind == Kind::Type)
                .then(|| self.declared_type(it.decl, self.decl(it.decl).ty, None));
            aliased.and_then(|ty| Some(ty.instance()?.decl)).into_iter().chain([it.decl])
        });
        let named = named.map(|decl| self.decl(decl).name).collect_vec();
        let is_named = |decl: DeclRef| named.contains(&self.decl(decl).name);
        if is_named(class.decl) {
            return Vec::new();
        }
        let fields = self
            .members(class.decl, MemberSort::Fields)
            .filter(|&it| !is_named(it) && !self.decl(it).has(flags::INITIALISED));
        let fields = fields.map(|field| match self.declared_type(field, self.decl(field).ty, None) {
            Ty::Array(element) => (*element).clone(),
            ty => ty,
        });
        let bases = self
            .bases(&class)
            .iter()
            .filter(|base| base.instance().is_some_and(|it| !is_named(it.decl)))
            .cloned()
            .collect_vec();
        let objects = bases
            .into_iter()
            .chain(fields)
            .filter(|ty| !matches!(ty, Ty::Reference(_) | Ty::RvalueReference(_)));
        objects.filter_map(|ty| self.construction(at, &ty, Arguments::Values(&[]))).collect()
    }

    fn iteration(&self, at: At, range: &Value) -> Vec<Binding> {
        let (range, none) = (Value { is_place: true, ..range.clone() }, Arguments::Values(&[]));
        let ends = [name!("begin"), name!("end")].map(|name| self.method_call(at, &range, name, none));
        let iterator =
            ends[0].as_ref().and_then(|_| self.member_call(at.frame, &range, name!("begin"), none));
        let iterator = Value { is_place: true, ..iterator.unwrap_or_default() };
        let pair = [iterator.clone(), iterator];
        let steps = [(name!("operator!="), 2), (name!("operator++"), 1), (name!("operator*"), 1)];
        ends.into_iter()
            .chain(steps.map(|(name, count)| self.operator(at, name, &pair[..count])))
            .flatten()
            .collect()
    }

    /// Binds the calls in the body of the last of some macros, with the names and the arguments of its use.
    fn expanded(
        &self,
        user: &Frame,
        used: &Site,
        macros: &mut Vec<DeclRef>,
        wanted: Option<&[Name]>,
    ) -> Vec<Binding> {
        let arguments = match self.term(user, used.term) {
            // Repair expanded it, or dropped it.
            Term::Call { args: TermId::UNKNOWN, .. } | Term::Unary { op: UnaryOp::Tested, .. } => {
                return Vec::new();
            }
            Term::Call { args, .. } => self.terms(user).items(args),
            _ => &[],
        };
        let definition = macros[macros.len() - 1];
        let Some(body) = self.resolver.results_of(definition).and_then(|(frame, _)| frame.body) else {
            return Vec::new();
        };
        let is_wanted =
            |site: &&Site| self.may_call(site) && wanted.is_none_or(|names| names.contains(&site.name));
        if !body.sites.iter().any(|site| is_wanted(&site)) {
            return Vec::new();
        }
        let params = &self.decl(definition).params;
        let named = params.iter().take_while(|param| !param.variadic).zip(arguments);
        let arguments = named.map(|(_, &argument)| self.value(user, argument)).collect();
        let expansion =
            Expansion { definition, condition: used.condition, arguments, wanted: wanted.map(<[_]>::to_vec) };
        if let Some((_, calls)) = user.expansions.borrow().iter().find(|(known, _)| *known == expansion) {
            return calls.clone();
        }
        let frame = Frame::new(resolve::Frame { body: Some(body.clone()), ..(**user).clone() }, None);
        body.local_ids()
            .zip(&expansion.arguments)
            .for_each(|(param, value)| frame.locals.set(param, value.clone()));
        let is_pack = |&it: &TermId| match body.terms.get(it) {
            Term::Local(id) => params.get(id.index()).is_some_and(|param| param.variadic),
            _ => false,
        };
        let mut calls = Vec::new();
        for site in body.sites.iter().filter(is_wanted) {
            let site = Site { condition: used.condition, ..*site };
            let binding = match body.terms.get(site.term) {
                // Only in the macro's own scope does its last parameter stand for many.
                Term::Call { args, .. } if body.terms.items(args).iter().any(is_pack) => {
                    self.bind(definition.file, &body, &site)
                }
                _ => self.bind_site(&frame, &site),
            };
            match binding.target.map(|target| (target, self.decl(target).kind)) {
                Some((inner, Kind::Macro)) if macros.len() < MAX_MACRO_DEPTH && !macros.contains(&inner) => {
                    macros.push(inner);
                    calls.extend(self.fuel.spend(|| self.expanded(&frame, &site, macros, wanted)));
                    macros.pop();
                }
                Some((_, kind)) if kind.is_function() && site.access == Access::Call => calls.push(binding),
                _ => {}
            }
        }
        let mut known = user.expansions.borrow_mut();
        known.truncate(EXPANSIONS_KEPT - 1);
        known.push_front((expansion, calls.clone()));
        calls
    }

    pub(super) fn cues_of(&self, function: &Symbol) -> Cues {
        let first = function
            .declarations
            .iter()
            .copied()
            .min_by_key(|&it| self.decl(it).qualifier.is_known())
            .unwrap_or(function.primary);
        let declared = self.decl(first);
        match &*function.name {
            _ if declared.has(Flags::CONSTRUCTOR) => Cues::Named(self.cues_of_constructor(function, first)),
            "operator()" | "operator->" => Cues::CallsSeeing(first.file),
            _ if declared.has(flags::CONVERSION) && !declared.has(flags::EXPLICIT) => {
                Cues::CallsSeeing(first.file)
            }
            "begin" | "end" | "operator!=" | "operator++" | "operator*" => Cues::Named(vec![name!("for")]),
            _ => Cues::Named(self.signals_of(function)),
        }
    }

    /// The fields and the heirs of its class, what holds those, and the functions that take one.
    fn cues_of_constructor(&self, constructor: &Symbol, declaration: DeclRef) -> Vec<Name> {
        let (declared, types) = (self.decl(declaration), self.spellings_of(constructor));
        let converts = !declared.has(flags::EXPLICIT);
        let copies = declared.params.first().is_some_and(|it| {
            object_name(&self.file(declaration.file).outline().terms, it.ty) == Some(constructor.name)
        });
        let mut cues = EMPLACING.iter().chain(STORING.iter()).map(Name::new).collect_vec();
        for outline in self.snapshot().files_mentioning(&types).into_iter().map(|file| file.outline()) {
            let is_it =
                |ty: TermId| object_name(&outline.terms, ty).is_some_and(|name| types.contains(&name));
            let is_made = |ty: TermId| {
                is_it(ty)
                    && !(copies
                        && matches!(outline.terms.get(ty), Term::Reference(_) | Term::RvalueReference(_)))
            };
            for (_, decl) in outline.decls() {
                if decl.kind == Kind::Field && is_it(decl.ty) {
                    cues.extend(decl.parent.map(|class| outline[class].name).into_iter().chain([decl.name]));
                }
                let takes_it =
                    converts && decl.kind.is_function() && decl.params.iter().any(|param| is_made(param.ty));
                if takes_it || outline.terms.items(decl.bases).iter().any(|&base| is_it(base)) {
                    cues.push(decl.name);
                }
            }
        }
        cues
    }
}

/// The last name of a type that is no pointer.
fn object_name(terms: &Terms, ty: TermId) -> Option<Name> {
    match terms.get(ty) {
        Term::Const(inner) | Term::Reference(inner) | Term::RvalueReference(inner) | Term::Array(inner) => {
            object_name(terms, inner)
        }
        _ => terms.last_name(ty),
    }
}
