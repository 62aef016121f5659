//! Scans and parses one text in a child process, to see whether that lives through it.
//!
//! The child is this program. It reads a line of JSON and then the text, and ends when its input does.

use std::io::{self, BufRead, Read, Write};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use crate::facts::LanguageId;
use crate::index::language::{Context, Language, Languages, Scan, Source};
use crate::project::workers::on_large_stack;

/// The long option on which the program must call [`stand_trial`].
pub const TRIAL_FLAG: &str = "trial";

/// The parser's own limit on work is far lower, so only one that is caught in a loop takes this long.
const PATIENCE_PER_MEGABYTE: Duration = Duration::from_secs(60);
const CHECK_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
struct Brief {
    language: LanguageId,
    text_bytes: u64,
    /// `None` for a scan alone.
    context: Option<Vec<u8>>,
}

/// A text that cannot be tried has the benefit of the doubt.
pub(super) fn is_survived(language: &Language, text: &str, context: Option<&Context>) -> bool {
    let brief = Brief {
        language: language.id,
        text_bytes: text.len() as u64,
        context: context.map(Context::to_bytes),
    };
    let survived = try_in_child(&brief, text).unwrap_or_else(|cause| {
        tracing::warn!("cannot try a suspect file in a child process: {cause}");
        true
    });
    tracing::info!(survived, "tried a file that was being read when an earlier process ended");
    survived
}

fn try_in_child(brief: &Brief, text: &str) -> io::Result<bool> {
    let line = serde_json::to_string(brief)?;
    let mut command = Command::new(env::current_exe()?);
    let mut child =
        command.arg(format!("--{TRIAL_FLAG}")).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let mut input = child.stdin.take().expect("standard input is piped");
    // If this fails, the child's status says why.
    write!(input, "{line}\n{text}").ok();
    let deadline = Instant::now() + PATIENCE_PER_MEGABYTE * (1 + (text.len() >> 20) as u32);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        if Instant::now() > deadline {
            child.kill()?;
        }
        thread::sleep(CHECK_INTERVAL);
    }
}

/// The child's side. It returns unless the text kills it: a panic or a refusal would not end a daemon.
pub fn stand_trial(languages: &Languages) {
    let Some((brief, text)) = read_brief() else { return };
    let end_with_parent = || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        process::exit(0)
    };
    thread::Builder::new().spawn::<_, ()>(end_with_parent).ok();
    on_large_stack(|| {
        let language = languages.by_id(brief.language);
        let scan = Scan::of(language, &text);
        let context = Context::from_bytes(language, brief.context.as_ref()?);
        Some(Source { language, text: &text, scan: &scan, context: &context }.facts())
    });
}

fn read_brief() -> Option<(Brief, String)> {
    let mut input = io::stdin().lock();
    let brief: Brief = serde_json::from_str(&input.by_ref().lines().next()?.ok()?).ok()?;
    let text = io::read_to_string(input.take(brief.text_bytes)).ok()?;
    Some((brief, text))
}
