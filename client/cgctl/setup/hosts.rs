//! Where each agent's host keeps a user's MCP servers and skills, and how it writes a server.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cgd::protocol::home::HOME_VARIABLE;
use clap::ValueEnum;
use directories::BaseDirs;
use serde_json::{Value, json};

use super::settings::ServerList;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// Visual Studio Code
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
    /// Gemini CLI
    #[value(alias = "gemini-cli")]
    Gemini,
    /// OpenCode
    Opencode,
    /// Pi, which takes the skill and runs cgctl
    Pi,
    /// The systemd user unit, or the launchd agent
    Service,
}

pub struct Host {
    pub title: &'static str,
    /// It exists if the host has been used.
    pub folder: PathBuf,
    pub skill: PathBuf,
    /// Each place where the host looks for servers. The last is made if none exists.
    pub lists: Vec<ServerList>,
    form: Form,
}

/// How a server's entry is written.
enum Form {
    Plain,
    /// With `"type": "stdio"`.
    Typed,
    OpenCode,
}

impl Target {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no target is skipped").get_name().to_owned()
    }

    /// Each copy of the host that keeps settings here. None for the service.
    pub fn hosts(self) -> Result<Vec<Host>> {
        let Some(local) = self.host()? else { return Ok(Vec::new()) };
        // Over SSH, in WSL and in a container, the editor runs a server with settings of its own.
        let served = BaseDirs::new()
            .map(|it| it.home_dir().join(".vscode-server"))
            .filter(|it| self == Self::Vscode && it.is_dir());
        let Some(folder) = served.map(|it| it.join("data").join("User")) else { return Ok(vec![local]) };
        let lists = vec![ServerList::alone(folder.join("mcp.json"), "servers")];
        let remote = Host {
            title: "VS Code's remote server",
            folder,
            lists,
            skill: local.skill.clone(),
            form: Form::Typed,
        };
        Ok(std::iter::once(remote).chain(Some(local).filter(|it| it.folder.exists())).collect())
    }

    fn host(self) -> Result<Option<Host>> {
        let system = BaseDirs::new().context("there is no home folder; set HOME")?;
        let home = system.home_dir();
        let (title, form, folder, lists) = match self {
            Self::Claude => {
                let moved = variable("CLAUDE_CONFIG_DIR");
                let file = moved.as_deref().unwrap_or(home).join(".claude.json");
                let lists = vec![ServerList::among_settings(file, "mcpServers")];
                ("Claude Code", Form::Typed, moved.unwrap_or(home.join(".claude")), lists)
            }
            Self::Codex => {
                let folder = variable("CODEX_HOME").unwrap_or(home.join(".codex"));
                let lists = vec![ServerList::among_settings(folder.join("config.toml"), "mcp_servers")];
                ("Codex", Form::Plain, folder, lists)
            }
            Self::Cursor => {
                let folder = home.join(".cursor");
                let lists = vec![ServerList::alone(folder.join("mcp.json"), "mcpServers")];
                ("Cursor", Form::Typed, folder, lists)
            }
            Self::Vscode => {
                let folder = system.config_dir().join("Code").join("User");
                let lists = vec![ServerList::alone(folder.join("mcp.json"), "servers")];
                ("VS Code", Form::Typed, folder, lists)
            }
            Self::Gemini => {
                let folder = variable("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini");
                let lists = vec![ServerList::among_settings(folder.join("settings.json"), "mcpServers")];
                ("Gemini CLI", Form::Plain, folder, lists)
            }
            Self::Opencode => {
                let folder = variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join("opencode");
                let list = |name| ServerList::among_settings(folder.join(name), "mcp");
                let lists = vec![list("opencode.jsonc"), list("opencode.json")];
                ("OpenCode", Form::OpenCode, folder, lists)
            }
            Self::Pi => {
                let folder = variable("PI_CODING_AGENT_DIR").unwrap_or(home.join(".pi").join("agent"));
                ("Pi", Form::Plain, folder, Vec::new())
            }
            Self::Service => return Ok(None),
        };
        let skills = if self == Self::Vscode { home.join(".copilot") } else { folder.clone() };
        let skill = skills.join("skills").join("cgd").join("SKILL.md");
        Ok(Some(Host { title, folder, skill, lists, form }))
    }
}

impl Host {
    /// The list that has an entry for cgd, with that entry.
    pub fn registration(&self) -> Result<Option<(&ServerList, Value)>> {
        for list in &self.lists {
            if let Some(entry) = list.entry()? {
                return Ok(Some((list, entry)));
            }
        }
        Ok(None)
    }

    /// The entry that runs `client`. What the user has added to an earlier one stays.
    pub fn entry(&self, earlier: Option<Value>, client: &str, cgd_home: Option<&str>) -> Value {
        let runs_client =
            |entry: &Value| program_of(entry).is_some_and(|program| is_namesake(program, client));
        let mut entry = earlier.filter(runs_client).unwrap_or_else(|| match self.form {
            Form::Plain => json!({"command": ""}),
            Form::Typed => json!({"type": "stdio", "command": ""}),
            Form::OpenCode => json!({"type": "local", "command": [""]}),
        });
        match &mut entry["command"] {
            Value::Array(words) => words[0] = client.into(),
            program => *program = client.into(),
        }
        // Hosts pass on few variables, and this one decides which daemon is reached.
        if let Some(cgd_home) = cgd_home {
            let variables = &mut entry[self.environment_key()];
            if !variables.is_object() {
                *variables = json!({});
            }
            variables[HOME_VARIABLE] = cgd_home.into();
        }
        entry
    }

    /// The `CGD_HOME` that an entry sets.
    pub fn cgd_home_of<'a>(&self, entry: &'a Value) -> Option<&'a Path> {
        entry[self.environment_key()][HOME_VARIABLE].as_str().filter(|value| !value.is_empty()).map(Path::new)
    }

    fn environment_key(&self) -> &'static str {
        if matches!(self.form, Form::OpenCode) { "environment" } else { "env" }
    }
}

pub fn program_of(entry: &Value) -> Option<&str> {
    entry["command"].as_str().or(entry["command"][0].as_str())
}

pub fn is_namesake(program: &str, other: &str) -> bool {
    Path::new(program).file_stem() == Path::new(other).file_stem()
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
