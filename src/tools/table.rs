//! The tool table, from which come the listing, the schemas and the dispatch.

use std::sync::OnceLock;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::{Object, Parameters, excerpt, nearest};
use super::graph::{self, Graph};
use super::{Context, Failure, codegraph, context, functions, navigate};
use crate::protocol::Error;

/// What a host tells its model about the server.
pub const INSTRUCTIONS: &str = "\
cgd answers questions about this project's code structure from a live index that already has your latest edits.
- Start with codegraph_explore: a plain question or a few names gives the relevant source and the call path, in place of a run of searches and reads.
- To find a name, codegraph_search; for one symbol, codegraph_node; for a file's outline, codegraph_file_symbols; for every caller, graph_callers.
- Before editing a function or an HTTP handler, codebase_edit_context.
- To see what feeds a line or what it affects, graph_slice; for one variable, graph_def_use.
- Instead of grep: find_references for every use of a name, find_implementations for overrides, find_text for a message; file_dependencies with no path maps the project.
- After editing, check_changes lists what you broke or misspelt, and find_tests what to run. To rename, plan_rename.
- Wherever one symbol is wanted, `symbol` will do: give a name, Class::method, path:name, path:line or an id. projectPath asks about another project.
- rev is a sha, branch, tag or pr:N:head, and by default the live files; repo is a path or owner/name.
- A precise edge involves no guess; a syntactic one is a best guess. \"Not ruled out\" lists where else a use may be; without it, no grep is needed. Answers describe source structure, never runtime behaviour.";

/// The set that lists the graph tools under their second names, which start with it.
const MERGET: &str = "merget";
/// In a smaller project, exploring answers what the tools for large projects would.
const LARGE_PROJECT_FILES: u64 = 500;

static TOOLS: [Tool; 39] = [
    Tool::new::<codegraph::Explore>(
        "codegraph_explore",
        Family::Codegraph,
        Prominence::Main,
        "Start here. For a question, a bug report or some names: the relevant source, the call path and the callers.",
    ),
    Tool::new::<codegraph::Search>(
        "codegraph_search",
        Family::Codegraph,
        Prominence::Main,
        "Finds symbols by a name, part of one, its words or a near spelling.",
    ),
    Tool::new::<codegraph::Node>(
        "codegraph_node",
        Family::Codegraph,
        Prominence::Main,
        "To read one symbol: its signature, doc, source and a few calls. Or a file's numbered lines.",
    ),
    Tool::new::<functions::GetContextPack>(
        "get_context_pack",
        Family::Functions,
        Prominence::Main,
        "A function's source, calls and callers. Prefer it only when you need JSON.",
    ),
    Tool::new::<functions::GetFunctionBodyGraph>(
        "get_function_body_graph",
        Family::Functions,
        Prominence::Main,
        "The calls, data accesses and control keywords in one function.",
    ),
    Tool::new::<functions::FindSymbol>(
        "find_symbol",
        Family::Functions,
        Prominence::Detail,
        "Finds symbols by a name or part of one, best match first.",
    ),
    Tool::new::<functions::ReadSymbol>(
        "read_symbol",
        Family::Functions,
        Prominence::Detail,
        "The numbered source of one symbol.",
    ),
    Tool::new::<functions::GetCallXrefsFrom>(
        "get_call_xrefs_from",
        Family::Functions,
        Prominence::Detail,
        "Every call that a function makes.",
    ),
    Tool::new::<functions::GetCallXrefsTo>(
        "get_call_xrefs_to",
        Family::Functions,
        Prominence::Detail,
        "Every call of a function, calls through its bases included, and the places that take its address.",
    ),
    Tool::new::<functions::GetSymbolNeighborhood>(
        "get_symbol_neighborhood",
        Family::Functions,
        Prominence::Detail,
        "The callers and callees of a function, with the calls that join them.",
    ),
    Tool::new::<functions::ListFileSymbols>(
        "list_file_symbols",
        Family::Functions,
        Prominence::Detail,
        "The symbols of one file in line order, with their ids and signatures.",
    ),
    Tool::new::<functions::ReadRange>(
        "read_range",
        Family::Functions,
        Prominence::Detail,
        "Numbered lines of one file: a range, or those around a line.",
    ),
    Tool::new::<functions::GetModuleInfo>(
        "get_module_info",
        Family::Functions,
        Prominence::Detail,
        "The files of a C++20 module, what it imports and who imports it.",
    ),
    Tool::new::<codegraph::FileSymbols>(
        "codegraph_file_symbols",
        Family::Codegraph,
        Prominence::Main,
        "The outline of one file. Far cheaper than reading it.",
    ),
    Tool::new::<codegraph::Callers>(
        "codegraph_callers",
        Family::Codegraph,
        Prominence::Detail,
        "The functions that call a symbol, as a short list. Prefer graph_callers, which says how sure each is.",
    ),
    Tool::new::<codegraph::Callees>(
        "codegraph_callees",
        Family::Codegraph,
        Prominence::Detail,
        "The functions that a symbol calls, as a short list. Prefer graph_callees, which says how sure each is.",
    ),
    Tool::new::<codegraph::Impact>(
        "codegraph_impact",
        Family::Codegraph,
        Prominence::LargeProjects,
        "For callers of callers: all that changing a symbol affects, and its tests.",
    ),
    Tool::new::<codegraph::Files>(
        "codegraph_files",
        Family::Codegraph,
        Prominence::LargeProjects,
        "The tree of indexed files.",
    ),
    Tool::new::<codegraph::Status>(
        "codegraph_status",
        Family::Codegraph,
        Prominence::LargeProjects,
        "Totals of the index.",
    ),
    Tool::new::<Graph<graph::Symbols>>(
        "graph_symbols",
        Family::Graph,
        Prominence::Detail,
        "The functions and types of one file, with names that the other graph tools take.",
    ),
    Tool::new::<Graph<graph::Callers>>(
        "graph_callers",
        Family::Graph,
        Prominence::Main,
        "Prefer it for who calls a function: every caller, and how sure each is.",
    ),
    Tool::new::<Graph<graph::Callees>>(
        "graph_callees",
        Family::Graph,
        Prominence::Main,
        "What a function calls, and how sure each edge is.",
    ),
    Tool::new::<Graph<graph::DefUse>>(
        "graph_def_use",
        Family::Graph,
        Prominence::Main,
        "Which definitions of a variable reach which of its uses, within one function.",
    ),
    Tool::new::<Graph<graph::Slice>>(
        "graph_slice",
        Family::Graph,
        Prominence::Main,
        "Only the lines that a statement depends on (back) or affects (fwd).",
    ),
    Tool::new::<graph::GraphDiff>(
        "graph_diff",
        Family::Graph,
        Prominence::Main,
        "The symbols, signatures and calls that differ between two revisions.",
    ),
    Tool::new::<graph::Findings>(
        "graph_findings",
        Family::Graph,
        Prominence::Main,
        "What breaks if a pull request or branch is merged. Reviews it when needed.",
    ),
    Tool::new::<graph::OneFinding>(
        "graph_finding",
        Family::Graph,
        Prominence::Main,
        "One finding, with the slice at its line.",
    ),
    Tool::new::<graph::Intent>(
        "graph_intent",
        Family::Graph,
        Prominence::Detail,
        "A pull request's title, and a brief of what it changes.",
    ),
    Tool::new::<context::EditContext>(
        "codebase_edit_context",
        Family::Context,
        Prominence::Main,
        "Before an edit: a symbol's source, first callers and callees, and on request its HTTP routes and their users.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FindReferences>>(
        "find_references",
        Family::Navigate,
        Prominence::Main,
        "In place of grep: every use of a symbol, calls or not, never of a namesake; and whether it reads or writes.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FindImplementations>>(
        "find_implementations",
        Family::Navigate,
        Prominence::Main,
        "The overrides of a method, the subtypes of a type or the functions stored in a field; or its bases.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FileDependencies>>(
        "file_dependencies",
        Family::Navigate,
        Prominence::Main,
        "What a file imports, or what imports it. With no path, a map of the project.",
    ),
    Tool::new::<navigate::Budgeted<navigate::CallPaths>>(
        "call_paths",
        Family::Navigate,
        Prominence::Main,
        "The shortest chains of calls from one function to another.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FindText>>(
        "find_text",
        Family::Navigate,
        Prominence::Main,
        "Searches strings, comments or all text files. A pasted message finds its format string.",
    ),
    Tool::new::<navigate::CheckChanges>(
        "check_changes",
        Family::Navigate,
        Prominence::Main,
        "After editing, with no build: the symbols edited, and each stale call, override or reference.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FindTests>>(
        "find_tests",
        Family::Navigate,
        Prominence::Main,
        "The tests that reach a symbol or, with none, your edits; and the commands that run just those.",
    ),
    Tool::new::<navigate::Budgeted<navigate::PlanRename>>(
        "plan_rename",
        Family::Navigate,
        Prominence::Main,
        "A patch for git apply that renames a symbol with its overrides and uses. Writes nothing.",
    ),
    Tool::new::<navigate::Budgeted<navigate::FindUnreferenced>>(
        "find_unreferenced",
        Family::Navigate,
        Prominence::Detail,
        "The symbols for which no use is found, but entry points and public interfaces.",
    ),
    Tool::new::<navigate::Budgeted<navigate::LocateCode>>(
        "locate_code",
        Family::Navigate,
        Prominence::Detail,
        "Ranks the symbols that a bug report, a stack trace or a task is about, each with why. No source.",
    ),
];

/// The arguments of one tool, which know how to answer themselves.
pub(super) trait Request: DeserializeOwned + JsonSchema {
    /// Whether the answer needs nothing but the file that the argument `file` names.
    const SINGLE_FILE: bool = false;
    /// Arguments that are refused for a reason of their own, each with that reason.
    const REFUSED: &[(&str, &str)] = &[];

    fn answer(self, context: &Context) -> Result<impl Into<Reply>, Failure>;

    /// The whole answer as data, with no budget, for `cgctl`. `None` if the tool has only its text.
    fn rows(self, _context: &Context, _limit: Option<usize>) -> Result<Option<Value>, Failure> {
        Ok(None)
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Reply {
        Reply { text, envelope: None }
    }
}

pub struct Reply {
    pub text: String,
    /// A graph tool's answer as data, whatever the format of the text.
    pub envelope: Option<Value>,
}

type Lister = fn(&Context, Object, Option<usize>) -> Result<Option<Value>, Failure>;

pub struct Tool {
    pub name: &'static str,
    pub family: Family,
    pub prominence: Prominence,
    pub summary: &'static str,
    single_file: bool,
    refused: &'static [(&'static str, &'static str)],
    describe: fn() -> Parameters,
    parameters: OnceLock<Parameters>,
    run: fn(&Context, Object) -> Result<Reply, Failure>,
    list: Lister,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Functions,
    Codegraph,
    Graph,
    Context,
    Navigate,
}

/// How much a tool deserves a place in a short list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prominence {
    /// The tool to try first for its kind of question.
    Main,
    /// Earns its place in a large project.
    LargeProjects,
    /// A main tool covers its question.
    Detail,
}

impl Family {
    pub fn as_str(self) -> &'static str {
        match self {
            Family::Functions => "functions",
            Family::Codegraph => "codegraph",
            Family::Graph => "graph",
            Family::Context => "context",
            Family::Navigate => "navigate",
        }
    }
}

impl Tool {
    const fn new<R: Request>(
        name: &'static str,
        family: Family,
        prominence: Prominence,
        summary: &'static str,
    ) -> Tool {
        Tool {
            name,
            family,
            prominence,
            summary,
            single_file: R::SINGLE_FILE,
            refused: R::REFUSED,
            describe: Parameters::of::<R>,
            parameters: OnceLock::new(),
            run: |context, arguments| Ok(read::<R>(arguments)?.answer(context)?.into()),
            list: |context, arguments, limit| read::<R>(arguments)?.rows(context, limit),
        }
    }

    /// Whether a host that hides tools behind a search is asked to show this one from the start.
    pub fn is_always_loaded(&self) -> bool {
        ["codegraph_explore", "codegraph_node", "find_references", "check_changes"].contains(&self.name)
    }

    /// A flat JSON Schema of the arguments.
    pub fn schema(&self) -> Object {
        self.parameters().schema()
    }

    /// The path as given, if this call can be answered from that file alone.
    pub fn single_file(&self, arguments: &Object) -> Option<String> {
        arguments.get("file").filter(|_| self.single_file)?.as_str().map(str::to_owned)
    }

    pub fn call(&self, context: &Context, arguments: &Object) -> Result<Reply, Failure> {
        let is_given = |name: &str| arguments.get(name).is_some_and(|value| !value.is_null() && value != "");
        if let Some((name, reason)) = self.refused.iter().find(|(name, _)| is_given(name)) {
            return Err(Error::invalid(format!("{} takes no `{name}`: {reason}", self.name)).into());
        }
        (self.run)(context, self.parameters().normalise(self.name, arguments)?)
    }

    pub fn rows(
        &self,
        context: &Context,
        arguments: &Object,
        limit: Option<usize>,
    ) -> Result<Value, Failure> {
        let rows = (self.list)(context, self.parameters().normalise(self.name, arguments)?, limit)?;
        Ok(rows.ok_or_else(|| Error::invalid(format!("`{}` lists no rows", self.name)))?)
    }

    fn parameters(&self) -> &Parameters {
        self.parameters.get_or_init(self.describe)
    }

    fn belongs_to(&self, set: &str) -> bool {
        let is_core = self.family == Family::Codegraph && self.prominence == Prominence::Main;
        ["all", self.name, self.family.as_str()].contains(&set)
            || (set == "core" && is_core)
            || self.is_merget(set)
    }

    /// The second name of a graph tool.
    fn merget_name(&self) -> Option<String> {
        let name = if self.name == "graph_findings" { "pr_findings" } else { self.name };
        (self.family == Family::Graph).then(|| format!("{MERGET}_{name}"))
    }

    /// Whether a set asks for this tool under its second name.
    fn is_merget(&self, set: &str) -> bool {
        self.merget_name().is_some_and(|name| set == MERGET || set == name)
    }
}

fn read<R: Request>(arguments: Object) -> Result<R, Error> {
    serde_json::from_value(Value::Object(arguments)).map_err(|error| Error::invalid(error.to_string()))
}

/// The tool of this name, listed or not.
pub fn find(name: &str) -> Result<&'static Tool, Error> {
    TOOLS.iter().find(|tool| tool.name == name || tool.merget_name().is_some_and(|it| it == name)).ok_or_else(
        || {
            let names = || TOOLS.iter().map(|tool| tool.name);
            let (nearest, all) = (nearest(name, names()), names().join(", "));
            Error::invalid(format!(
                "unknown tool `{}`; did you mean `{nearest}`? The tools are: {all}",
                excerpt(name)
            ))
        },
    )
}

/// Which tools a client is shown: the value of `--tools`, or without one about a tool for each question.
#[derive(Clone, Debug, Default)]
pub struct ToolSet(Vec<String>);

impl ToolSet {
    /// Whether what is listed depends on the size of the project.
    pub fn is_default(&self) -> bool {
        self.0.is_empty()
    }

    /// The name that a tool is listed under.
    pub fn name_of(&self, tool: &Tool) -> String {
        let second = tool.merget_name().filter(|_| self.0.iter().any(|set| tool.is_merget(set)));
        second.unwrap_or_else(|| tool.name.into())
    }

    /// Whether the client wants envelopes as structured content. Some hosts then hide the text.
    pub fn wants_envelopes(&self) -> bool {
        self.0.iter().any(|set| set.starts_with(MERGET))
    }

    /// Reads `core`, `all`, family names and tool names, separated by commas.
    pub fn parse(text: &str) -> Result<ToolSet, Error> {
        let sets: Vec<String> = text.split(',').map(|set| set.trim().to_owned()).collect();
        let Some(unknown) = sets.iter().find(|set| !TOOLS.iter().any(|tool| tool.belongs_to(set))) else {
            return Ok(ToolSet(sets));
        };
        let groups = || {
            ["core", "all", MERGET].into_iter().chain(TOOLS.iter().map(|tool| tool.family.as_str()).unique())
        };
        Err(Error::invalid(format!(
            "unknown tool set `{}`; did you mean `{}`? Give tool names or any of: {}",
            excerpt(unknown),
            nearest(unknown, groups().chain(TOOLS.iter().map(|tool| tool.name))),
            groups().join(", "),
        )))
    }
}

/// The tools of a set, in the order of the table. A default set is that of a small project.
pub fn listed(set: &ToolSet) -> Vec<&'static Tool> {
    if set.is_default() {
        return listed_by_default(0);
    }
    TOOLS.iter().filter(|tool| set.0.iter().any(|set| tool.belongs_to(set))).collect()
}

pub fn listed_by_default(project_files: u64) -> Vec<&'static Tool> {
    let is_listed = |tool: &&Tool| match tool.prominence {
        Prominence::Main => true,
        Prominence::LargeProjects => project_files >= LARGE_PROJECT_FILES,
        Prominence::Detail => false,
    };
    TOOLS.iter().filter(is_listed).collect()
}
