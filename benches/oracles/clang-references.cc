// Label the uses of fields, globals and enum members with the bindings of Clang's front end.
// It is built and run as clang-calls.cc is.
//
// Prints sorted rows of `path<TAB>line<TAB>name<TAB>targets<TAB>access`. targets is `-` for a local
// variable or a library's datum, which is labelled only if the codebase has a namesake to mistake it
// for. A macro may use its argument in several ways: those accesses are joined by `|`.
//
//   init      named by a member initialiser or a designator
//   write     assigned or stepped, whole or in part: `x.y = 1` writes x, and `p[0] = 1` reads p
//   address   the operand of `&`, `offsetof` or `std::move`; bound to a parameter or a variable that is
//             a reference to non-const (`T &&` in a template aside); an array passed as a pointer to non-const
//   call      called, as a function pointer or a function object is
//   read      any other use, a method call on it included
//
// No row is written for uses in macro bodies, or for any that shares its line and name with a
// dependent one.

#include "clang-oracle.h"

namespace {

bool isChangeableReference(QualType type) {
  return type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified();
}

bool isForwarding(const FunctionDecl *function, unsigned position) {
  if (const FunctionTemplateDecl *primary = function->getPrimaryTemplate()) function = primary->getTemplatedDecl();
  if (function->param_empty()) return false;
  QualType type = function->getParamDecl(std::min(position, function->getNumParams() - 1))->getType();
  return type.getNonPackExpansionType()->isRValueReferenceType();
}

// An expression is visited before its operands, and marks those that it does more than read.
class References : public UnitReader<References> {
 public:
  using UnitReader::UnitReader;

  void HandleTranslationUnit(ASTContext &context) override {
    UnitReader::HandleTranslationUnit(context);
    for (auto &[site, column, target] : strangers)
      if (declared.count(site.second)) index.uses[site][column].insert(target);
  }

  bool VisitValueDecl(ValueDecl *decl) {
    if (!isDatum(decl) || !decl->getIdentifier()) return true;
    declared.insert(decl->getName().str());
    Target target = describe(decl);
    if (!target.usr.empty()) index.symbols[target.usr].merge(target.seen);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *use) { return add(use->getLocation(), use->getDecl(), accessOf(use)); }
  bool VisitMemberExpr(MemberExpr *use) { return add(use->getMemberLoc(), use->getMemberDecl(), accessOf(use)); }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *use) { return addUnsure(use->getMemberLoc()); }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *use) { return addUnsure(use->getLocation()); }

  bool VisitCXXConstructorDecl(CXXConstructorDecl *constructor) {
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isWritten() && initializer->isAnyMemberInitializer())
        add(initializer->getMemberLocation(), initializer->getAnyMember(), "init");
    return true;
  }

  bool VisitDesignatedInitExpr(DesignatedInitExpr *initializer) {
    for (const auto &designator : initializer->designators())
      if (designator.isFieldDesignator() && designator.getFieldDecl())
        add(designator.getFieldLoc(), designator.getFieldDecl(), "init");
    return true;
  }

  bool VisitOffsetOfExpr(OffsetOfExpr *offset) {
    for (unsigned position = 0; position < offset->getNumComponents(); position++)
      if (const OffsetOfNode &part = offset->getComponent(position); part.getKind() == OffsetOfNode::Field)
        add(part.getEndLoc(), part.getField(), "address");
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *operation) {
    if (operation->isAssignmentOp()) mark(operation->getLHS(), "write");
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *operation) {
    if (operation->isIncrementDecrementOp()) mark(operation->getSubExpr(), "write");
    if (operation->getOpcode() == UO_AddrOf) mark(operation->getSubExpr(), "address");
    return true;
  }

  bool VisitVarDecl(VarDecl *variable) {
    if (variable->hasInit() && isChangeableReference(variable->getType())) mark(variable->getInit(), "address");
    return true;
  }

  bool VisitCXXForRangeStmt(CXXForRangeStmt *loop) {
    if (isChangeableReference(loop->getLoopVariable()->getType())) mark(loop->getRangeInit(), "address");
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *construct) {
    markArguments(construct->getConstructor(), {construct->getArgs(), construct->getNumArgs()});
    return true;
  }

  bool VisitCallExpr(CallExpr *call) {
    if (const auto *operation = dyn_cast<CXXOperatorCallExpr>(call)) {
      OverloadedOperatorKind kind = operation->getOperator();
      if (operation->isAssignmentOp() || kind == OO_PlusPlus || kind == OO_MinusMinus) mark(call->getArg(0), "write");
      if (kind == OO_Call) accesses[call->getArg(0)->IgnoreParenImpCasts()] = "call";
    } else if (call->isCallToStdMove()) {
      mark(call->getArg(0), "address");
    } else if (const FunctionDecl *function = call->getDirectCallee()) {
      markArguments(function, {call->getArgs(), call->getNumArgs()});
    } else {
      const Expr *callee = call->getCallee()->IgnoreParenImpCasts();
      if (const auto *pointer = dyn_cast<UnaryOperator>(callee)) callee = pointer->getSubExpr()->IgnoreParenImpCasts();
      accesses[callee] = "call";
    }
    return true;
  }

 private:
  static bool isDatum(const ValueDecl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    return variable ? !variable->isLocalVarDeclOrParm() || variable->isLocalExternDecl()
                    : isa<FieldDecl, EnumConstantDecl>(decl);
  }

  void markArguments(const FunctionDecl *function, ArrayRef<const Expr *> arguments) {
    for (unsigned position = 0; position < std::min<size_t>(arguments.size(), function->getNumParams()); position++) {
      QualType type = function->getParamDecl(position)->getType();
      if (isChangeableReference(type) && !isForwarding(function, position)) mark(arguments[position], "address");
      if (!type->isPointerType() || type->getPointeeType().isConstQualified()) continue;
      const Expr *pointer = arguments[position]->IgnoreParenCasts();
      for (const BinaryOperator *sum; (sum = dyn_cast<BinaryOperator>(pointer)) && sum->isAdditiveOp();)
        pointer = sum->getLHS()->IgnoreParenCasts();
      if (pointer->getType()->isArrayType()) mark(pointer, "address");
    }
  }

  // Marks an object, and each object that it is a part of.
  void mark(const Expr *object, const char *access) {
    object = object->IgnoreImplicit()->IgnoreParenImpCasts();
    accesses[object] = access;
    if (const auto *member = dyn_cast<MemberExpr>(object)) {
      if (!member->isArrow()) mark(member->getBase(), access);
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(object)) {
      if (element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()) mark(element->getBase(), access);
    } else if (const auto *call = dyn_cast<CXXOperatorCallExpr>(object)) {
      if (call->getOperator() == OO_Subscript) mark(call->getArg(0), access);
    }
  }

  const char *accessOf(const Expr *use) const { return accesses.lookup(use) ?: "read"; }

  Target describe(const ValueDecl *decl) {
    Target target;
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable) {
      note(decl, decl->getName(), true, target.seen);
      return target;
    }
    if (const VarDecl *source = variable->getTemplateInstantiationPattern()) variable = source;
    for (const VarDecl *each : variable->redecls()) {
      note(each, each->getName(), each->isThisDeclarationADefinition() != VarDecl::DeclarationOnly, target.seen);
      target.seen.pure |= each->hasInit();
    }
    SmallString<256> usr;
    if (variable->isExternallyVisible() && !index::generateUSRForDecl(variable, usr)) target.usr = usr.str();
    return target;
  }

  bool add(SourceLocation location, const ValueDecl *decl, const char *access) {
    if (!withUses || !decl->getIdentifier() || isa<FunctionDecl>(decl)) return true;
    std::optional<Place> place = written(location, decl->getName());
    if (!place) return true;
    Site site = {*place, decl->getName().str()};
    unsigned column = sources.getSpellingColumnNumber(location);
    bool isOwn = isDatum(decl) && isInside(decl);
    Target target = isOwn ? describe(decl) : Target{};
    target.access = access;
    target.seen.outside |= !isOwn;
    if (isOwn)
      index.uses[site][column].insert(target);
    else
      strangers.emplace_back(site, column, target);
    return true;
  }

  bool addUnsure(SourceLocation location) {
    if (std::optional<Place> place = withUses ? written(location, textAt(location)) : std::nullopt)
      index.uses[{*place, textAt(location).str()}][sources.getSpellingColumnNumber(location)].insert(Target{});
    return true;
  }

  llvm::DenseMap<const Expr *, const char *> accesses;
  std::set<std::string> declared;                             // The names of the codebase's data in this unit.
  std::vector<std::tuple<Site, unsigned, Target>> strangers;  // Uses of locals and of libraries' data.
};

}  // namespace

int main(int argc, const char **argv) { return label<References>(argc, argv); }
