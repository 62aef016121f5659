// Label the calls of a codebase's own functions that the source does not spell, as Clang's front end
// binds them. It is built and run as clang-calls.cc is.
//
// Prints sorted rows of `path<TAB>line<TAB>name<TAB>targets`. A row named `*` says that the lines from
// its own to that of its target are labelled in full, so that any other implied call there is wrong.
//
//   an operator                at the operator; those of a range-for, at `for`
//   a constructor              at the variable, the member initialiser or the `make_unique`, `make_shared`
//                              or `emplace`; for a base or a field that nothing initialises, at the constructor
//   a conversion or a copy     at the call, the variable or the `return` that asks for it
//   a destructor               at `delete`, or where the variable, the field or the base is declared; a
//                              `unique_ptr` counts as what it holds
//
// No row is written for templates, macro bodies, members that the compiler declares, the destructors of
// temporaries and parameters, or the move by which a local is returned.

#include <clang/Sema/Lookup.h>
#include <clang/Sema/Overload.h>
#include <clang/Sema/Sema.h>

#include "clang-oracle.h"

namespace {

const std::set<StringRef> kSequences = {"vector", "deque", "list", "forward_list"};
const std::set<StringRef> kAdapters = {"queue", "stack", "priority_queue", "optional", "set", "unordered_set"};

// The first argument of a standard template with one of these names.
QualType heldBy(QualType type, const std::set<StringRef> &names) {
  const auto *holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!holder || !holder->isInStdNamespace() || !names.count(holder->getName())) return {};
  return holder->getTemplateArgs()[0].getAsType();
}

class Implied : public UnitReader<Implied> {
 public:
  using UnitReader::UnitReader;

  bool TraverseDecl(Decl *decl) {
    if (decl && decl->isTemplated()) return !isa<FunctionDecl>(decl) || VisitFunctionDecl(cast<FunctionDecl>(decl));
    return UnitReader::TraverseDecl(decl);
  }

  bool VisitFunctionDecl(FunctionDecl *function) {
    Target target = describe(function);
    if (!target.usr.empty()) index.symbols[target.usr].merge(target.seen);
    if (function->doesThisDeclarationHaveABody() && !function->isTemplated()) cover(function->getSourceRange());
    return true;
  }

  bool VisitCXXRecordDecl(CXXRecordDecl *record) {
    if (!record->isThisDeclarationADefinition() || record->isLambda()) return true;
    cover(record->getLocation());
    for (const CXXBaseSpecifier &base : record->bases()) destroy(record->getLocation(), base.getType());
    return true;
  }

  bool VisitFieldDecl(FieldDecl *field) {
    cover(field->getSourceRange());
    ask(field->getInClassInitializer(), field->getLocation());
    return destroy(field->getLocation(), field->getType());
  }

  bool VisitVarDecl(VarDecl *variable) {
    if (isa<ParmVarDecl>(variable) || variable->isThisDeclarationADefinition() == VarDecl::DeclarationOnly) return true;
    if (!variable->isLocalVarDecl()) cover(variable->getSourceRange());
    if (auto *made = dyn_cast_or_null<CXXConstructExpr>(variable->hasInit() ? variable->getInit()->IgnoreImplicit() : nullptr);
        made && variable->getInitStyle() != VarDecl::CInit && made->getParenOrBraceRange().isValid())
      written.insert(made);
    ask(variable->getInit(), variable->getLocation());
    return destroy(variable->getLocation(), variable->getType());
  }

  bool VisitCXXConstructorDecl(CXXConstructorDecl *constructor) {
    if (!constructor->doesThisDeclarationHaveABody() || constructor->isDefaulted()) return true;
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      auto *made = dyn_cast<CXXConstructExpr>(initializer->getInit()->IgnoreImplicit());
      if (made && !initializer->isWritten()) add(constructor->getLocation(), made->getConstructor());
      if (made && !initializer->isAnyMemberInitializer()) written.insert(made);
      ask(initializer->getInit(), initializer->getSourceLocation());
    }
    return true;
  }

  bool VisitReturnStmt(ReturnStmt *statement) {
    const Expr *value = statement->getRetValue();
    ask(value, statement->getReturnLoc());
    const auto *made = dyn_cast_or_null<CXXConstructExpr>(value ? value->IgnoreImplicit() : nullptr);
    if (!made || !made->getConstructor()->isCopyOrMoveConstructor()) return true;
    if (const auto *named = dyn_cast<DeclRefExpr>(made->getArg(0)->IgnoreParenImpCasts()))
      if (const auto *local = dyn_cast<VarDecl>(named->getDecl()))
        if (local->hasLocalStorage() && !local->getType()->isReferenceType()) written.insert(made);
    return true;
  }

  bool VisitCXXNewExpr(CXXNewExpr *expression) {
    written.insert(expression->getConstructExpr());
    return true;
  }

  bool VisitCXXFunctionalCastExpr(CXXFunctionalCastExpr *cast) {
    written.insert(cast->getSubExpr()->IgnoreImplicit());
    return true;
  }

  bool VisitCXXDeleteExpr(CXXDeleteExpr *expression) {
    return destroy(expression->getBeginLoc(), expression->getDestroyedType());
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *made) {
    bool isWritten = isa<CXXTemporaryObjectExpr>(made) || written.count(made);
    SourceLocation location = isa<CXXTemporaryObjectExpr>(made) ? made->getLocation() : askerOf(made, made->getLocation());
    for (const Expr *argument : made->arguments()) ask(argument, location);
    return isWritten || made->isElidable() || add(location, made->getConstructor());
  }

  bool VisitCallExpr(CallExpr *call) {
    const FunctionDecl *function = call->getDirectCallee();
    SourceLocation location = isa<CXXOperatorCallExpr>(call) ? call->getExprLoc() : call->getCallee()->getExprLoc();
    for (const Expr *argument : call->arguments()) ask(argument, location);
    if (!function) return true;
    if (isa<CXXOperatorCallExpr>(call)) return add(location, function);
    if (isa<CXXConversionDecl>(function))
      return textAt(location) == "operator" || add(askerOf(call, call->getExprLoc()), function);
    if (QualType made = madeBy(call, function); !made.isNull()) add(location, constructorFor(made, call));
    return true;
  }

  bool VisitCXXForRangeStmt(CXXForRangeStmt *loop) {
    auto initialiser = [](const DeclStmt *statement) { return cast<VarDecl>(statement->getSingleDecl())->getInit(); };
    if (!loop->getBeginStmt() || !loop->getEndStmt()) return true;
    const Stmt *parts[] = {initialiser(loop->getBeginStmt()), initialiser(loop->getEndStmt()), loop->getCond(),
                           loop->getInc(), loop->getLoopVariable()->getInit()};
    for (const Stmt *part : parts) addCallsIn(part, loop->getForLoc());
    return true;
  }

 private:
  void addCallsIn(const Stmt *statement, SourceLocation location) {
    if (!statement) return;
    if (const auto *call = dyn_cast<CallExpr>(statement)) add(location, call->getDirectCallee());
    if (const auto *made = dyn_cast<CXXConstructExpr>(statement)) add(location, made->getConstructor());
    for (const Stmt *child : statement->children()) addCallsIn(child, location);
  }

  QualType madeBy(const CallExpr *call, const FunctionDecl *function) const {
    StringRef name = function->getIdentifier() ? function->getName() : "";
    if (function->isInStdNamespace() && (name == "make_unique" || name == "make_shared"))
      return heldBy(call->getType(), {"unique_ptr", "shared_ptr"});
    const auto *method = dyn_cast<CXXMemberCallExpr>(call);
    if (!method || !name.starts_with("emplace")) return {};
    return heldBy(method->getObjectType(), name == "emplace" ? kAdapters : kSequences);
  }

  // The library's function is not instantiated, so its choice is made here.
  const FunctionDecl *constructorFor(QualType type, CallExpr *call) {
    Sema &sema = compiler.getSema();
    CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition()) return nullptr;
    SmallVector<Expr *> arguments(call->arguments());
    OverloadCandidateSet candidates(call->getExprLoc(), OverloadCandidateSet::CSK_Normal);
    for (NamedDecl *found : sema.LookupConstructors(record)) {
      ConstructorInfo info = getConstructorInfo(found);
      if (info.ConstructorTmpl)
        sema.AddTemplateOverloadCandidate(info.ConstructorTmpl, info.FoundDecl, nullptr, arguments, candidates);
      else if (info.Constructor)
        sema.AddOverloadCandidate(info.Constructor, info.FoundDecl, arguments, candidates);
    }
    OverloadCandidateSet::iterator best;
    return candidates.BestViableFunction(sema, call->getExprLoc(), best) == OR_Success ? best->Function : nullptr;
  }

  bool destroy(SourceLocation location, QualType type) {
    if (type.isNull()) return true;
    if (QualType held = heldBy(type, {"unique_ptr"}); !held.isNull()) type = held;
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return !record || !record->hasDefinition() || add(location, record->getDestructor());
  }

  // Notes who asks for the conversions at the top of an expression.
  void ask(const Expr *value, SourceLocation location) {
    if (value) askers[value->IgnoreImplicit()] = location;
  }

  SourceLocation askerOf(const Expr *conversion, SourceLocation own) const {
    auto asker = askers.find(conversion);
    return asker == askers.end() ? own : asker->second;
  }

  std::optional<Place> placeOf(SourceLocation location) {
    return location.isValid() ? UnitReader::written(location, textAt(location)) : std::nullopt;
  }

  void cover(SourceRange range) {
    std::optional<Place> first = placeOf(sources.getExpansionLoc(range.getBegin()));
    std::optional<Place> last = placeOf(sources.getExpansionLoc(range.getEnd()));
    if (!withUses || !first || !last) return;
    Target lines;
    lines.seen.definitions.insert(*last);
    index.uses[{*first, "*"}][last->second].insert(lines);
  }

  Target describe(const FunctionDecl *function) {
    if (const FunctionDecl *pattern = function->getTemplateInstantiationPattern(false)) function = pattern;
    Target target;
    for (const FunctionDecl *each : function->redecls())
      note(each, textAt(each->getLocation()), each->isThisDeclarationADefinition(), target.seen);
    target.seen.pure = true;
    SmallString<256> usr;
    if (function->isExternallyVisible() && !index::generateUSRForDecl(function, usr)) target.usr = usr.str();
    return target;
  }

  bool add(SourceLocation location, const FunctionDecl *function) {
    if (!withUses || !function || function->isImplicit() || !isInside(function)) return true;
    if (const auto *method = dyn_cast<CXXMethodDecl>(function); method && method->getParent()->isLambda()) return true;
    std::string name = function->getNameAsString();
    if (std::optional<Place> place = placeOf(location)) {
      unsigned line = sources.getSpellingLineNumber(function->getCanonicalDecl()->getLocation());
      index.uses[{*place, name.substr(0, isa<CXXMethodDecl>(function) && name[0] != 'o' ? name.find('<') : name.size())}][line]
          .insert(describe(function));
    }
    return true;
  }

  llvm::DenseMap<const Expr *, SourceLocation> askers;
  std::set<const Expr *> written;  // The constructions that the source spells, or that are left out.
};

}  // namespace

int main(int argc, const char **argv) { return label<Implied>(argc, argv); }
