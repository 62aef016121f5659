// What the Clang oracles share: parsing units, finding where a name is written, and joining the
// declarations of several units. Each oracle is one source file that includes this.
#pragma once

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Index/USRGeneration.h>
#include <clang/Lex/Lexer.h>
#include <clang/Tooling/CommonOptionsParser.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

using namespace clang;

llvm::cl::OptionCategory category("oracle");
llvm::cl::opt<std::string> root("root", llvm::cl::Required, llvm::cl::cat(category),
                                llvm::cl::desc("The codebase; anything outside it is external"));
llvm::cl::list<std::string> definitionUnits("definitions", llvm::cl::CommaSeparated, llvm::cl::cat(category),
                                            llvm::cl::desc("Units to read only for their definitions"));
llvm::cl::opt<unsigned> useBatch("batch", llvm::cl::init(1), llvm::cl::cat(category),
                                  llvm::cl::desc("Labelled units to parse as one; only for unity builds"));
llvm::cl::opt<unsigned> definitionBatch("definitions-batch", llvm::cl::init(24), llvm::cl::cat(category),
                                        llvm::cl::desc("Units of --definitions to parse as one"));

const std::set<StringRef> kSourceExtensions = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"};

using Place = std::pair<std::string, unsigned>;  // Path and line.
using Places = std::set<Place>;
using Site = std::pair<Place, std::string>;  // Place and name.

// Where a symbol is declared and defined.
struct Symbol {
  Places declarations, definitions;
  bool outside = false;  // Has a declaration outside the root.
  bool hidden = false;   // Is defined inside the root, but no source line there spells its name.
  bool pure = false;     // Needs no definition.

  void merge(const Symbol &other) {
    declarations.insert(other.declarations.begin(), other.declarations.end());
    definitions.insert(other.definitions.begin(), other.definitions.end());
    outside |= other.outside;
    hidden |= other.hidden;
    pure |= other.pure;
  }
  auto tie() const { return std::tie(declarations, definitions, outside, hidden, pure); }
};

// What one unit knows of a target. The default value stands for an unresolved one.
struct Target {
  std::string usr;  // Empty when no other unit can declare it.
  Symbol seen;
  Places alsoAccepted;
  std::string access;  // Empty for a call.

  bool operator<(const Target &other) const {
    return std::tuple_cat(std::tie(usr, alsoAccepted, access), seen.tie()) <
           std::tuple_cat(std::tie(other.usr, other.alsoAccepted, other.access), other.seen.tie());
  }
};

struct Index {
  std::map<std::string, Symbol> symbols;                      // By USR.
  std::map<Site, std::map<unsigned, std::set<Target>>> uses;  // By site and column.

  // Returns no places for an external target, and nothing when the label would be unsure.
  std::optional<Places> targets(const Target &target) const {
    Symbol symbol = target.seen;
    // Separate programs may each define a name: the caller's own definition wins.
    auto linked = symbols.find(target.usr);
    if (linked != symbols.end() && (symbol.definitions.empty() || linked->second.definitions.size() == 1))
      symbol.merge(linked->second);
    if (symbol.hidden) return std::nullopt;
    Places places = target.alsoAccepted;
    places.merge(symbol.declarations);
    bool complete = !symbol.definitions.empty() || (places.empty() ? symbol.outside : symbol.pure);
    if (!complete) return std::nullopt;
    places.merge(symbol.definitions);
    return places;
  }

  // One `targets` field for each use at a site; none if any of them is unsure.
  std::vector<std::string> labels(const std::map<unsigned, std::set<Target>> &columns) const {
    std::vector<std::string> fields;
    for (const auto &[column, found] : columns) {
      Places all;
      std::set<std::string> accesses;
      for (const Target &target : found) {
        std::optional<Places> places = targets(target);
        if (!places) return {};
        all.merge(*places);
        if (!target.access.empty()) accesses.insert(target.access);
      }
      std::vector<std::string> parts;
      for (const auto &[path, line] : all) parts.push_back(path + ":" + std::to_string(line));
      fields.push_back(parts.empty() ? "-" : llvm::join(parts, "|"));
      if (!accesses.empty()) fields.back() += "\t" + llvm::join(accesses, "|");
    }
    return fields;
  }

  void print() const {
    for (const auto &[site, columns] : uses)
      for (const std::string &field : labels(columns))
        llvm::outs() << site.first.first << '\t' << site.first.second << '\t' << site.second << '\t' << field << '\n';
  }
};

// Adds one unit to the index. `Derived` visits the nodes that it labels.
template <class Derived>
class UnitReader : public ASTConsumer, public RecursiveASTVisitor<Derived> {
 public:
  UnitReader(CompilerInstance &compiler, Index &index, bool withUses)
      : compiler(compiler), sources(compiler.getSourceManager()), index(index), withUses(withUses) {}

  bool shouldSkipFunctionBody(Decl *decl) override { return !withUses || !isInside(decl); }

  void HandleTranslationUnit(ASTContext &context) override {
    if (!compiler.getDiagnostics().hasErrorOccurred()) this->TraverseAST(context);
  }

  bool TraverseDecl(Decl *decl) {
    if (!decl || (!isa<TranslationUnitDecl>(decl) && !isInside(decl))) return true;
    return RecursiveASTVisitor<Derived>::TraverseDecl(decl);
  }

 protected:
  // The path from the root, or "" for a file outside it.
  const std::string &pathOf(SourceLocation location) {
    FileID file = sources.getFileID(location);
    auto [entry, isNew] = paths.try_emplace(file);
    if (OptionalFileEntryRef ref = isNew ? sources.getFileEntryRefForID(file) : std::nullopt) {
      StringRef path = sources.getFileManager().getCanonicalName(*ref);
      if (path.consume_front(root)) entry->second = path.str();
    }
    return entry->second;
  }

  bool isInside(const Decl *decl) { return !pathOf(sources.getExpansionLoc(decl->getLocation())).empty(); }

  // Where `token` stands in a source file under the root, directly or in a macro's argument.
  std::optional<Place> written(SourceLocation location, StringRef token) {
    while (location.isMacroID() && sources.isMacroArgExpansion(location))
      location = sources.getImmediateSpellingLoc(location);
    if (location.isInvalid() || location.isMacroID()) return std::nullopt;
    const std::string &path = pathOf(location);
    if (!kSourceExtensions.count(llvm::sys::path::extension(path)) || textAt(location) != token) return std::nullopt;
    return Place{path, sources.getSpellingLineNumber(location)};
  }

  StringRef textAt(SourceLocation location) const {
    location = sources.getSpellingLoc(location);
    return {sources.getCharacterData(location), Lexer::MeasureTokenLength(location, sources, compiler.getLangOpts())};
  }

  void note(const NamedDecl *decl, StringRef name, bool defines, Symbol &symbol) {
    if (!isInside(decl))
      symbol.outside = true;
    else if (std::optional<Place> place = written(decl->getLocation(), name))
      (defines ? symbol.definitions : symbol.declarations).insert(*place);
    else
      symbol.hidden |= defines;
  }

  CompilerInstance &compiler;
  SourceManager &sources;
  Index &index;
  bool withUses;
  std::map<FileID, std::string> paths;
};

template <class Collector>
struct Action : ASTFrontendAction {
  Action(Index &index, bool withUses) : index(index), withUses(withUses) {}

  // A prefix leaves function templates uninstantiated, which saves most of the time.
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Collector>(compiler, index, withUses);
  }

  Index &index;
  bool withUses;
};

template <class Collector>
struct Parser : tooling::FrontendActionFactory {
  explicit Parser(const tooling::CompilationDatabase &database) : database(database) {}

  std::unique_ptr<FrontendAction> create() override { return std::make_unique<Action<Collector>>(index, withUses); }

  // Parses the units as one, so that they share their headers, and halves them when that fails.
  // Returns how many were used.
  size_t parse(ArrayRef<std::string> units) {
    tooling::CommandLineArguments flags = {"-resource-dir=" RESOURCE_DIR, "-w", "-Wfatal-errors",
                                           "-fno-caret-diagnostics"};
    for (const std::string &unit : units.drop_back())
      flags.insert(flags.end(), {"-include", tooling::getAbsolutePath(unit)});
    tooling::ClangTool tool(database, units.back());
    tool.appendArgumentsAdjuster(tooling::getInsertArgumentAdjuster(flags, tooling::ArgumentInsertPosition::END));
    DiagnosticConsumer silent;
    if (units.size() > 1) tool.setDiagnosticConsumer(&silent);
    tool.setPrintErrorMessage(units.size() == 1);
    if (tool.run(this) == 0) return units.size();
    size_t half = units.size() / 2;
    return half ? parse(units.take_front(half)) + parse(units.drop_front(half)) : 0;
  }

  tooling::CommandLineArguments flagsOf(const std::string &unit) const {
    auto commands = database.getCompileCommands(tooling::getAbsolutePath(unit));
    if (commands.empty()) return {};
    auto flags = tooling::getClangStripOutputAdjuster()(commands[0].CommandLine, unit);
    llvm::erase(flags, commands[0].Filename);
    return flags;
  }

  // Returns how many units were used.
  size_t read(ArrayRef<std::string> units, unsigned batchSize) {
    size_t used = 0;
    while (!units.empty()) {
      auto batch = units.take_front(std::max(batchSize, 1U)).take_while([&](const std::string &unit) {
        return flagsOf(unit) == flagsOf(units[0]);
      });
      used += parse(batch);
      units = units.drop_front(batch.size());
    }
    return used;
  }

  const tooling::CompilationDatabase &database;
  Index index;
  bool withUses = true;
};

template <class Collector>
int label(int argc, const char **argv) {
  auto options = tooling::CommonOptionsParser::create(argc, argv, category);
  if (!options) {
    llvm::errs() << llvm::toString(options.takeError());
    return 2;
  }
  SmallString<256> folder;
  if (llvm::sys::fs::real_path(root, folder) || !llvm::sys::fs::is_directory(folder)) {
    llvm::errs() << "--root " << root << " is not a folder\n";
    return 2;
  }
  root = (folder + "/").str();

  Parser<Collector> parser(options->getCompilations());
  size_t labelled = parser.read(options->getSourcePathList(), useBatch);
  parser.withUses = false;
  size_t read = parser.read(definitionUnits, definitionBatch);
  parser.index.print();
  llvm::errs() << "labelled " << labelled << " of " << options->getSourcePathList().size()
               << " units; definitions from " << read << " of " << definitionUnits.size() << " more\n";
  return labelled ? 0 : 1;
}
