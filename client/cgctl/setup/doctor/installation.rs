//! Checks what was installed: the three programs, each host's registration, and the service.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use cgd::protocol::Status;
use cgd::protocol::home::Home;
use cgd::protocol::wire::VERSION;
use clap::ValueEnum;

use super::{Check, Finding};
use crate::setup::change::Action;
use crate::setup::hosts::{self, Host, Target};
use crate::setup::install::{self, Direction};
use crate::setup::programs;

const REINSTALL_SERVICE: &str = "run `cgctl install service`";

pub fn versions(status: Option<&Status>) -> Vec<Finding> {
    let check = Check("versions");
    let mismatches = ["cgd", "cgd-client"].into_iter().filter_map(|name| check_version(name).err());
    let mut findings: Vec<Finding> =
        mismatches.map(|error| check.fault(format!("{error:#}"), "install cgd again")).collect();
    if let (Ok(found), Ok(this)) = (which::which("cgctl"), programs::sibling("cgctl"))
        && !programs::is_same(&found, Path::new(&this))
        && !programs::was_launched_by(&found)
    {
        let message = format!("the cgctl on the PATH is {}, not {this}", found.display());
        findings.push(check.warning(message, "remove the one that you do not use"));
    }
    if let Some(daemon) = status.map(|status| &status.daemon).filter(|daemon| daemon.version != VERSION) {
        let message = format!("the running daemon is {}, but cgctl is {VERSION}", daemon.version);
        findings.push(
            check.warning(message, if daemon.service { REINSTALL_SERVICE } else { "run `cgctl stop`" }),
        );
    }
    if findings.is_empty() {
        findings.push(check.ok(format!("cgd, cgd-client and cgctl are all {VERSION}")));
    }
    findings
}

fn check_version(name: &str) -> Result<()> {
    let program = programs::sibling(name)?;
    let said =
        Command::new(&program).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let version = said.split_whitespace().nth(1);
    ensure!(
        version == Some(VERSION),
        "{program} is {}, but cgctl is {VERSION}",
        version.unwrap_or("unable to run")
    );
    Ok(())
}

pub fn hosts(home: &Home) -> Vec<Finding> {
    let check = Check("hosts");
    let mut findings = Vec::new();
    let hosts_of = |target: Target| target.hosts().into_iter().flatten().map(move |host| (target, host));
    for (target, host) in Target::value_variants().iter().copied().flat_map(hosts_of) {
        if host.folder.exists() || host.lists.iter().any(|list| list.file.exists()) {
            let install = format!("run `cgctl install {}`", target.name());
            let unreadable =
                |error| check.fault(format!("{error:#}"), format!("correct the file, then {install}"));
            findings.push(registration(check, home, &host, &install).unwrap_or_else(unreadable));
        }
    }
    if findings.is_empty() {
        findings.push(check.ok("none is in use; `cgctl install HOST` sets one up"));
    }
    findings
}

fn registration(check: Check, home: &Home, host: &Host, install: &str) -> Result<Finding> {
    let (title, skill) = (host.title, install::skill(host, Direction::Install)?.action());
    if let Some((list, entry)) = host.registration()? {
        let program = hosts::program_of(&entry).unwrap_or("nothing");
        let Ok(found) = which::which(program) else {
            return Ok(check.fault(format!("{title} runs {program}, which is not there"), install));
        };
        if entry["enabled"] == false || entry["disabled"] == true {
            let fix = format!("turn it on in {}", list.file.display());
            return Ok(check.warning(format!("{title} has cgd turned off"), fix));
        }
        if programs::sibling("cgd-client").is_ok_and(|ours| !programs::is_same(&found, Path::new(&ours))) {
            let message = format!("{title} runs {program}, which did not come with this cgctl");
            return Ok(check.warning(message, install));
        }
        if host.cgd_home_of(&entry) != home.chosen() {
            let message =
                format!("the entry of {title} has another CGD_HOME than this shell, and so another daemon");
            let unset = format!("remove CGD_HOME from {}, or set it here too", list.file.display());
            return Ok(check.warning(message, if home.chosen().is_some() { install } else { unset.as_str() }));
        }
    } else if !host.lists.is_empty() || skill == Action::Create {
        return Ok(check.warning(format!("cgd is not registered with {title}"), install));
    } else if which::which("cgctl").is_err() {
        return Ok(check
            .fault(format!("{title} runs cgctl, which is not on the PATH"), "add its folder to the PATH"));
    }
    Ok(match skill {
        Action::Update => check.warning(format!("the skill of {title} is from another version"), install),
        _ => check.ok(format!("cgd is registered with {title}")),
    })
}

/// Nothing, unless the service is installed.
pub fn service(home: &Home, status: Option<&Status>) -> Option<Finding> {
    let check = Check("service");
    let (definition, _) = install::service(home, Direction::Install).ok()?;
    let file = definition.path.display();
    Some(match definition.action() {
        Action::Create => return None,
        Action::Update => check.warning(format!("{file} is from another installation"), REINSTALL_SERVICE),
        _ if status.is_some_and(|status| status.daemon.service) => check.ok(format!("running, from {file}")),
        _ => check.warning(format!("{file} is installed, but not running"), REINSTALL_SERVICE),
    })
}
