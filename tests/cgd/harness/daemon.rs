//! A daemon run in the foreground, so that a test can give it options, follow its log and see it exit.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};

use serde_json::Value;

use super::{CGD, Sandbox};

pub struct Foreground {
    child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Foreground {
    /// Returns once the daemon listens.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut daemon = Self { child, log };
        daemon.await_log("listening");
        daemon
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn await_log(&mut self, text: &str) {
        assert!(self.log.any(|line| line.unwrap().contains(text)), "the daemon never logged {text:?}");
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Sandbox {
    pub fn foreground(&self, options: &[&str]) -> Foreground {
        Foreground::start(self.command(CGD).args(options))
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        serde_json::from_str(&self.stdout(&["status", "--json"])).unwrap()
    }

    #[track_caller]
    pub fn daemon_pid(&self) -> u32 {
        serde_json::from_value(self.status()["daemon"]["pid"].take()).unwrap()
    }
}

pub fn signal(pid: u32, signal: libc::c_int) {
    // SAFETY: `kill` takes only numbers.
    assert_eq!(unsafe { libc::kill(pid.try_into().unwrap(), signal) }, 0);
}
