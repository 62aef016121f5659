//! `install` and `uninstall`: plans every change, and makes none unless all of them could be planned.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use anyhow::{Result, anyhow, bail};
use cgd::platform::{self, ServiceCommand, ServiceSettings};
use cgd::protocol::Error;
use cgd::protocol::home::{HOME_VARIABLE, Home};
use clap::Args;
use serde_json::json;

use super::change::{Action, Change};
use super::hosts::{Host, Target, is_namesake, program_of};
use super::{automation, programs};
use crate::output::{self, DIM, PATH, paint, safe};
use crate::session::Session;

const SKILL: &str = include_str!("../../../packaging/skill/SKILL.md");

#[derive(Args)]
pub struct Request {
    /// The host, or `service`
    #[arg(value_name = "HOST", ignore_case = true)]
    target: Target,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Install,
    Uninstall,
}

struct Plan {
    /// A host's settings, or the service's definition.
    settings: Vec<Change>,
    skill: Option<Change>,
    commands: Vec<ServiceCommand>,
}

pub fn run(session: &Session, request: &Request, direction: Direction, hooks: bool) -> Result<()> {
    let refuse = |error: anyhow::Error| Error::invalid(format!("{error:#}"));
    let hosts = request.target.hosts().map_err(refuse)?;
    let host = hosts.first();
    let plan = if hosts.is_empty() {
        plan_service(&session.home, direction)
    } else {
        plan_hosts(&hosts, &session.home, direction)
    };
    let mut plan = plan.map_err(refuse)?;
    if let Some(host) = host.filter(|_| hooks) {
        plan.automate(request.target, host, &session.home, direction).map_err(refuse)?;
    }
    if !request.dry_run {
        plan.carry_out(direction).map_err(refuse)?;
    }
    if session.json {
        return Ok(output::print_json(&plan.to_json(request.dry_run))?);
    }
    output::print(&plan.describe(request.dry_run)?)?;
    if let Some(host) = host.filter(|_| direction == Direction::Install && !request.dry_run) {
        if host.lists.is_empty() && which::which("cgctl").is_err() {
            output::warn(&format!("{} runs cgctl, which is not on the PATH; add its folder", host.title));
        }
        output::note(&format!("Restart {} to use cgd. `cgctl doctor` checks the set-up.", host.title));
    }
    Ok(())
}

pub fn skill(host: &Host, direction: Direction) -> Result<Change> {
    Change::of_own_file(
        host.skill.clone(),
        (direction == Direction::Install).then_some(SKILL),
        ("<!-- ", " -->"),
    )
}

/// The change to the service's definition, and the commands that go with it.
pub fn service(home: &Home, direction: Direction) -> Result<(Change, Vec<ServiceCommand>)> {
    let (program, cgd_home) = (programs::sibling("cgd")?, home.chosen().map(programs::text_of).transpose()?);
    let variable = cgd_home.as_deref().map(|value| (HOME_VARIABLE, value));
    let service = platform::user_service(&ServiceSettings { program: &program, variable })?;
    let definition = (direction == Direction::Install).then_some(service.definition.as_str());
    let change = Change::of_own_file(service.file, definition, service.comment)?;
    let commands = match direction {
        Direction::Install => service.start,
        Direction::Uninstall if change.action() == Action::None => Vec::new(),
        Direction::Uninstall => service.stop,
    };
    Ok((change, commands))
}

fn plan_service(home: &Home, direction: Direction) -> Result<Plan> {
    let (definition, commands) = service(home, direction)?;
    Ok(Plan { settings: vec![definition], skill: None, commands })
}

fn plan_hosts(hosts: &[Host], home: &Home, direction: Direction) -> Result<Plan> {
    let settings = match direction {
        Direction::Install => {
            hosts.iter().filter_map(|host| register(host, home).transpose()).collect::<Result<_>>()?
        }
        Direction::Uninstall => {
            let existing = hosts.iter().flat_map(|host| &host.lists).filter(|list| list.file.exists());
            existing.map(|list| list.with_entry(None)).collect::<Result<_>>()?
        }
    };
    Ok(Plan {
        settings,
        skill: hosts.first().map(|host| skill(host, direction)).transpose()?,
        commands: Vec::new(),
    })
}

fn register(host: &Host, home: &Home) -> Result<Option<Change>> {
    let (registered, earlier) = host.registration()?.unzip();
    let existing = host.lists.iter().find(|list| list.file.exists());
    let Some(list) = registered.or(existing).or(host.lists.last()) else { return Ok(None) };
    let cgd_home = home.chosen().map(programs::text_of).transpose()?;
    let client = programs::sibling("cgd-client")?;
    // It is the user's own work, such as a wrapper that reaches another machine.
    if let Some(other) = earlier.as_ref().and_then(program_of).filter(|it| !is_namesake(it, &client)) {
        bail!(
            "the `cgd` entry in {} runs `{other}`; to replace it, remove it or run `cgctl uninstall` first",
            list.file.display()
        );
    }
    let entry = host.entry(earlier, &client, cgd_home.as_deref());
    list.with_entry(Some(&entry)).map(Some)
}

impl Plan {
    fn automate(&mut self, target: Target, host: &Host, home: &Home, direction: Direction) -> Result<()> {
        let (is_wanted, cgd_home) =
            (direction == Direction::Install, home.chosen().map(programs::text_of).transpose()?);
        if let Some(file) = automation::instructions_file(target, &host.folder) {
            self.edit(file, is_wanted, |text| automation::with_instructions(text, is_wanted))?;
        }
        match automation::hook_list(target, &host.folder) {
            Some(automation::HookList { file, event }) => {
                let hook = is_wanted
                    .then(|| automation::hook(target, &programs::sibling("cgctl")?, cgd_home.as_deref()))
                    .transpose()?;
                let version = (target == Target::Cursor).then_some(1);
                self.edit(file, is_wanted, |text| {
                    super::settings::with_hook(text, event, hook.as_ref(), version)
                })?;
            }
            None if is_wanted => {
                output::warn(&format!("cgd has no hook for {}; have its agent run `cgctl check`", host.title))
            }
            None => {}
        }
        Ok(())
    }

    /// A file that the plan changes already is edited as it will be. Removing never fails on a file with nothing of cgd's.
    fn edit(
        &mut self,
        path: std::path::PathBuf,
        is_adding: bool,
        edit: impl Fn(&str) -> Result<String>,
    ) -> Result<()> {
        let planned =
            self.settings.iter().position(|it| it.path == path).map(|place| self.settings.remove(place));
        if planned.is_none() && !is_adding && !fs::read_to_string(&path).is_ok_and(|it| it.contains("cgctl"))
        {
            return Ok(());
        }
        self.settings.push(planned.map_or_else(|| Change::none(path), Ok)?.then(edit)?);
        Ok(())
    }

    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.settings.iter().chain(&self.skill)
    }

    fn carry_out(&self, direction: Direction) -> Result<()> {
        if direction == Direction::Install {
            self.changes().try_for_each(Change::apply)?;
            let started = self.commands.iter().try_for_each(execute);
            return started
                .map_err(|error| anyhow!("{error}. Its definition stays until `cgctl uninstall service`"));
        }
        // A definition must be removable where no service manager runs.
        if let Err(error) = self.commands.iter().try_for_each(execute) {
            output::warn(&error.to_string());
        }
        self.changes().try_for_each(Change::apply)?;
        if let Some(folder) = self.skill.as_ref().and_then(|skill| skill.path.parent()) {
            // It stays if the user has put anything in it.
            fs::remove_dir(folder).ok();
        }
        Ok(())
    }

    fn describe(&self, dry_run: bool) -> Result<String> {
        let mut text = String::new();
        let verb = |planned, done| if dry_run { planned } else { done };
        for (place, change) in self.changes().enumerate() {
            let verb = match change.action() {
                Action::Create => verb("would create", "created"),
                Action::Update => verb("would update", "updated"),
                Action::Remove => verb("would remove", "removed"),
                Action::None => "nothing to change in",
                Action::Keep => "keeping your own",
            };
            writeln!(text, "{verb} {}", paint(PATH, change.path.display()))?;
            // The skill is too long to show.
            if dry_run && place < self.settings.len() {
                for line in change.diff().lines() {
                    writeln!(text, "  {}", paint(DIM, line))?;
                }
            }
        }
        for command in &self.commands {
            writeln!(text, "{} {}", verb("would run", "ran"), safe(&command.words.join(" ")))?;
        }
        Ok(text)
    }

    fn to_json(&self, dry_run: bool) -> serde_json::Value {
        let row = |change: &Change| json!({"path": change.path.to_string_lossy(), "action": change.action(), "diff": change.diff()});
        let commands: Vec<_> = self.commands.iter().map(|command| &command.words).collect();
        json!({"dryRun": dry_run, "files": self.changes().map(row).collect::<Vec<_>>(), "commands": commands})
    }
}

fn execute(command: &ServiceCommand) -> Result<()> {
    let cause = match Command::new(&command.words[0]).args(&command.words[1..]).output() {
        Ok(output) if output.status.success() || command.may_fail => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            bail!(
                "{} is not on the PATH; a service needs it, but cgd works with no service too",
                command.words[0]
            )
        }
        Err(cause) => cause.to_string(),
    };
    bail!(
        "`{}` failed ({cause}); it needs a login session, but cgd works with no service too",
        command.words.join(" ")
    )
}
