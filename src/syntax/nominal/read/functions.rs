//! Parameters, and the bodies of functions and lambdas.

use super::{At, Reader, Reading, Returns};
use crate::facts::{DeclId, Flags, Param, ParamList, Term, TermId, UnaryOp};
use crate::syntax::body::TermList;
use crate::syntax::nominal::{Function, Mode, Shape, Shaped, Step, Variable};

impl<L: Reading> Reader<'_, L> {
    /// Reads a function whose declaration is open, and adds to the parameters that it has so far.
    pub fn code(&mut self, id: DeclId, function: &Function<At<L>>) {
        let result = self.ty(function.result);
        self.set_type(id, result);
        let params = self.parameters(&function.params);
        self.walk.facts.decl_mut(id).params.extend(params);
        if !function.bodies.is_empty() {
            self.walk.facts.decl_mut(id).flags |= Flags::DEFINITION;
        }
        self.optional(function.delegation);
        self.bodies(function, result);
    }

    /// Reads the code of a function, whose parameters are in scope.
    pub fn bodies(&mut self, function: &Function<At<L>>, result: TermId) {
        let declared = self.awaited_if(function.is_async, result);
        self.returns.push(Returns { declared, ..Returns::default() });
        function.bodies.iter().for_each(|&body| self.statement(body));
        self.returns.pop();
    }

    /// Brings parameters into scope, and gives them in the outline's terms.
    pub fn parameters(&mut self, params: &[Variable<At<L>>]) -> ParamList {
        let one = |param: &Variable<At<L>>| {
            let (ty, local) = self.variable(param, None);
            self.walk.parameter(local, TermId::UNKNOWN);
            let ty = if param.mode == Mode::Value { ty } else { self.walk.add(Term::Reference(ty)) };
            Param {
                name: param.name.map(|it| self.name_of(it)).unwrap_or_default(),
                ty: self.walk.share(ty),
                optional: param.value.is_some(),
                variadic: param.is_variadic,
                ..Param::default()
            }
        };
        params.iter().map(one).collect()
    }

    /// Brings a variable into scope, and gives its type and its term. `written` is its type, if that is read already.
    pub(super) fn variable(
        &mut self,
        variable: &Variable<At<L>>,
        written: Option<TermId>,
    ) -> (TermId, TermId) {
        L::attributes(self, variable.whole);
        let item = written.unwrap_or_else(|| self.ty(variable.ty));
        let ty = self.array(item, variable.dimensions);
        let value = self.optional(variable.value);
        let name = variable.name.map(|it| self.name_of(it)).unwrap_or_default();
        (ty, self.walk.bind(name, ty, value))
    }

    /// Reads the type and the value of a field whose declaration is open.
    pub fn field(&mut self, id: DeclId, field: &Variable<At<L>>, shares_type: bool) {
        let item = self.muted_if(shares_type, |this| this.ty(field.ty));
        let ty = self.array(item, field.dimensions);
        self.set_type(id, ty);
        let value = self.optional(field.value);
        self.walk.give(value);
        self.demand(value, ty);
    }

    pub(super) fn lambda(
        &mut self,
        params: Option<&[Variable<At<L>>]>,
        body: Option<At<L>>,
        is_async: bool,
    ) -> TermId {
        self.scoped(|this| {
            let locals: TermList =
                params.into_iter().flatten().map(|param| this.variable(param, None).1).collect();
            locals.iter().for_each(|&local| this.walk.parameter(local, TermId::UNKNOWN));
            let result = body.map_or(TermId::UNKNOWN, |body| this.lambda_result(body));
            let params = params.map_or(TermId::UNKNOWN, |_| this.walk.list(&locals));
            let result = this.awaited_if(is_async, result);
            this.walk.add(Term::Lambda { params, result })
        })
    }

    fn lambda_result(&mut self, body: At<L>) -> TermId {
        let may_stand_alone = match L::Kind::shape(body) {
            Shape::Block => {
                self.returns.push(Returns::default());
                self.statement(body);
                let values = self.returns.pop().unwrap_or_default().values;
                return match values.is_empty() {
                    true if self.only_throws(body) => TermId::UNKNOWN,
                    true => self.walk.add(Term::Builtin(L::void())),
                    false => {
                        let value = self.one_of(&values);
                        self.walk.add(Term::TypeOf(value))
                    }
                };
            }
            Shape::Throw(_) => {
                self.expression(body);
                return TermId::UNKNOWN;
            }
            Shape::Postfix { steps, .. } => matches!(steps.last(), Some(Step::Call(_))),
            Shape::Unary { op, .. } => matches!(op, UnaryOp::Step | UnaryOp::Await),
            shape => matches!(shape, Shape::Assign { .. } | Shape::New { .. } | Shape::Guarded { .. }),
        };
        let value = self.expression(body);
        let ty = self.walk.add(Term::TypeOf(value));
        if !may_stand_alone {
            return ty;
        }
        let void = self.walk.add(Term::Builtin(L::void()));
        self.walk.add(Term::Either(ty, void))
    }

    fn only_throws(&self, block: At<L>) -> bool {
        let last = block.children().last().map(L::Kind::shape);
        matches!(last, Some(Shape::Throw(_))) && !block.descendants().any(|it| it.text() == "return;")
    }

    fn awaited_if(&mut self, is_async: bool, operand: TermId) -> TermId {
        if is_async { self.walk.add(Term::Unary { op: UnaryOp::Await, operand }) } else { operand }
    }

    /// `is_item` is for one of the items that a function yields.
    pub(super) fn returned(&mut self, node: At<L>, is_item: bool) {
        let value = self.expression(node);
        self.walk.give(value);
        let Some(returns) = self.returns.last_mut() else { return };
        returns.values.push(value);
        let declared = returns.declared;
        let wanted =
            self.awaited_if(is_item && !matches!(self.walk.term(declared), Term::Unary { .. }), declared);
        self.demand(value, if declared.is_known() { wanted } else { declared });
    }
}
