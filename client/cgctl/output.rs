//! Writes results to standard output and faults to standard error, in colour only on a terminal.

use std::borrow::Cow;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use cgd::protocol::Error;
use serde::Serialize;

pub const PATH: Style = AnsiColor::Magenta.on_default();
pub const NAME: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const FAULT: Style = AnsiColor::Red.on_default().bold();

/// Prints laid-out text, whose untrusted parts went through [`paint`] or [`safe`].
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_data(&(serde_json::to_string(value)? + "\n"))
}

/// Prints JSON or plain text with its control characters escaped as JSON does, which keeps JSON's value.
pub fn print_data(data: &str) -> io::Result<()> {
    io::stdout().lock().write_all(safe_data(data).as_bytes())
}

fn safe_data(data: &str) -> Cow<'_, str> {
    replace_controls(data, |text, control| write!(text, "\\u{:04x}", u32::from(control)))
}

/// Text that cannot command a terminal: control characters but for newline and tab are spelt out, and so
/// are the marks that would show it in another order than a compiler reads it.
pub fn safe(text: &str) -> Cow<'_, str> {
    replace_controls(text, |text, control| write!(text, "{}", control.escape_default()))
}

fn replace_controls(text: &str, spell: impl Fn(&mut String, char) -> fmt::Result) -> Cow<'_, str> {
    // With no early exit, this runs on many bytes at once.
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n'));
    if is_plain || !text.contains(is_control) {
        return text.into();
    }
    let mut replaced = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            spell(&mut replaced, character).expect("a string takes any text");
        } else {
            replaced.push(character);
        }
    }
    replaced.into()
}

fn is_control(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        // Marks of direction, separators of lines, embeddings, overrides and isolates.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// Safe text in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", safe(&text.to_string()))
}

/// "1 file", "2 files".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn warn(message: &str) {
    note(&format!("{} {}", paint(WARNING, "warning:"), safe(message)));
}

/// Prints a line on standard error. If that is closed, nobody is left to tell.
pub fn note(line: &str) {
    writeln!(anstream::stderr(), "{line}").ok();
}

pub fn report(error: &Error, json: bool) {
    if json {
        return note(&safe_data(&error.to_json()));
    }
    note(&format!("{} {}", paint(FAULT, "error:"), safe(&error.message)));
    if !error.suggestions.is_empty() {
        note("did you mean:");
    }
    for suggestion in &error.suggestions {
        let place = paint(PATH, format_args!("{}:{}", suggestion.path, suggestion.line));
        note(&format!("  {place}  {}", paint(NAME, &suggestion.text)));
    }
}
