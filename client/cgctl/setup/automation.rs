//! What `install --hooks` adds: some lines of standing instructions, and a hook for when the agent is about to finish.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::hosts::Target;
use crate::hook::HOST_PATIENCE_SECONDS;

const BEGIN: &str = "<!-- cgd: written by `cgctl install --hooks` -->";
const END: &str = "<!-- cgd: end -->";
const INSTRUCTIONS: &str = include_str!("../../../packaging/skill/instructions.md");

/// The list of the hooks of one event in a host's settings.
pub struct HookList {
    pub file: PathBuf,
    pub event: &'static str,
}

/// The file that a host gives to every agent.
pub fn instructions_file(target: Target, folder: &Path) -> Option<PathBuf> {
    Some(folder.join(match target {
        Target::Claude => "CLAUDE.md",
        Target::Gemini => "GEMINI.md",
        Target::Codex | Target::Opencode | Target::Pi => "AGENTS.md",
        Target::Cursor | Target::Vscode | Target::Service => return None,
    }))
}

pub fn hook_list(target: Target, folder: &Path) -> Option<HookList> {
    let (name, event) = match target {
        Target::Claude => ("settings.json", "Stop"),
        Target::Codex => ("hooks.json", "Stop"),
        Target::Cursor => ("hooks.json", "stop"),
        Target::Gemini => ("settings.json", "AfterAgent"),
        Target::Vscode | Target::Opencode | Target::Pi | Target::Service => return None,
    };
    Some(HookList { file: folder.join(name), event })
}

pub fn hook(target: Target, cgctl: &str, cgd_home: Option<&str>) -> Result<Value> {
    let quoted = |word: &str| match cfg!(windows) {
        // Hosts run it with cmd or with bash, and both read this form.
        true if word.contains(' ') => Ok(format!("\"{}\"", word.replace('\\', "/"))),
        true => Ok(word.replace('\\', "/")),
        false => shlex::try_quote(word).map(String::from),
    };
    let home = cgd_home.map(quoted).transpose()?.map(|it| format!(" --home {it}")).unwrap_or_default();
    let command = format!("{} hook {}{home}", quoted(cgctl)?, target.name());
    let timeout = HOST_PATIENCE_SECONDS * if target == Target::Gemini { 1000 } else { 1 };
    Ok(match target {
        Target::Cursor => json!({"command": command, "timeout": timeout}),
        _ => json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}),
    })
}

/// Whether an item of a list of hooks is cgd's, with nothing of the user's in it.
pub fn is_own_hook(item: &Value) -> bool {
    let runs_hook = |it: &Value| {
        let words = it["command"].as_str().and_then(shlex::split).unwrap_or_default();
        matches!(&words[..], [program, verb, ..] if super::hosts::is_namesake(program, "cgctl") && verb == "hook")
    };
    runs_hook(item) || matches!(item["hooks"].as_array().map(Vec::as_slice), Some([only]) if runs_hook(only))
}

/// The user's text with cgd's lines at their place or at its end, or without them.
pub fn with_instructions(text: &str, are_wanted: bool) -> Result<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = format!("{BEGIN}\n{INSTRUCTIONS}{END}\n").replace("\r\n", "\n").replace('\n', newline);
    let Some((before, rest)) = text.split_once(BEGIN) else {
        let gap = if text.is_empty() { "" } else { newline };
        return Ok(if are_wanted { format!("{text}{gap}{block}") } else { text.into() });
    };
    let (_, after) = rest
        .split_once(END)
        .with_context(|| format!("it has cgd's first line but not `{END}`; restore that, or remove both"))?;
    ensure!(!after.contains(BEGIN), "it has cgd's lines twice; remove one copy");
    let after = after.strip_prefix(newline).unwrap_or(after);
    let kept = if after.is_empty() { before.strip_suffix(newline).unwrap_or(before) } else { before };
    Ok(if are_wanted { format!("{before}{block}{after}") } else { format!("{kept}{after}") })
}
