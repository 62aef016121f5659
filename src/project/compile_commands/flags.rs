//! Reads the few flags of a compiler's command that say what a file's names mean.

use std::collections::BTreeMap;

/// Response files may name each other, even in a circle.
const MAX_RESPONSE_FILES: usize = 16;

#[derive(Clone, Copy)]
enum Flag {
    /// A folder to search, with its turn in the compiler's search.
    Folder(u8),
    Forced,
    Define,
    Undefine,
    Standard,
    /// Takes a value that is of no use.
    Skipped,
}

/// A flag comes before any that it starts with.
const FLAGS: &[(&str, Flag)] = &[
    ("-iquote", Flag::Folder(0)),
    ("-I", Flag::Folder(1)),
    ("/I", Flag::Folder(1)),
    ("--include-directory", Flag::Folder(1)),
    ("-isystem", Flag::Folder(2)),
    ("-external:I", Flag::Folder(2)),
    ("/external:I", Flag::Folder(2)),
    ("-idirafter", Flag::Folder(3)),
    ("-include-pch", Flag::Skipped),
    ("-include", Flag::Forced),
    ("--include", Flag::Forced),
    ("-imacros", Flag::Forced),
    ("-D", Flag::Define),
    ("--define-macro", Flag::Define),
    ("-U", Flag::Undefine),
    ("--undefine-macro", Flag::Undefine),
    ("-std", Flag::Standard),
];

/// For other compilers, `/Users` is a path.
const MSVC_FLAGS: &[(&str, Flag)] = &[
    ("/D", Flag::Define),
    ("/U", Flag::Undefine),
    ("/FI", Flag::Forced),
    ("-FI", Flag::Forced),
    ("/imsvc", Flag::Folder(2)),
    ("-imsvc", Flag::Folder(2)),
    ("/std", Flag::Standard),
];

/// What one command says. Its paths are as written, with `/`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags {
    /// In the order of the compiler's search.
    pub folders: Vec<String>,
    pub forced: Vec<String>,
    /// Each macro's text, or `None` for one that is undefined.
    pub macros: BTreeMap<String, Option<String>>,
}

/// A command's words, and the rules by which its response files are split.
pub(super) struct Words {
    words: Vec<String>,
    is_windows: bool,
}

impl Words {
    pub fn of_arguments(words: Vec<String>) -> Words {
        Words { is_windows: is_for_windows(words.iter().map(String::as_str)), words }
    }

    pub fn of_command(command: &str) -> Words {
        let first = split(command.get(..command.floor_char_boundary(512)).unwrap_or_default(), true);
        let is_windows = is_for_windows(first.iter().map(String::as_str));
        Words { words: split(command, is_windows), is_windows }
    }

    /// Where the command's object goes, if it says.
    pub fn output(&self) -> Option<&str> {
        let attached =
            || self.words.iter().find_map(|word| word.strip_prefix("/Fo").or(word.strip_prefix("-Fo")));
        self.words.windows(2).find(|pair| pair[0] == "-o").map(|pair| pair[1].as_str()).or_else(attached)
    }

    /// `read` gives the text of a response file.
    pub fn flags(self, mut read: impl FnMut(&str) -> String) -> Flags {
        let own_flags = if self.words.iter().take(4).any(|word| is_msvc(word)) { MSVC_FLAGS } else { &[] };
        let (mut pending, mut words, mut files) = (self.words, Vec::new(), 0);
        pending.reverse();
        while let Some(word) = pending.pop() {
            // CMake writes a map of modules for each source file, which holds none of these flags.
            if let Some(path) = word.strip_prefix('@').filter(|path| !path.ends_with(".modmap")) {
                files += 1;
                if files <= MAX_RESPONSE_FILES {
                    pending.extend(split(&read(&path.replace('\\', "/")), self.is_windows).into_iter().rev());
                }
            } else if let Some(passed) = word.strip_prefix("-Wp,") {
                words.extend(passed.split(',').map(str::to_owned));
            } else if !matches!(word.as_str(), "-Xclang" | "-Xpreprocessor") {
                words.push(word);
            }
        }
        Flags::of(&words, own_flags)
    }
}

impl Flags {
    fn of(words: &[String], own_flags: &[(&str, Flag)]) -> Flags {
        let (mut flags, mut folders) = (Flags::default(), Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut known = FLAGS.iter().chain(own_flags);
            let (flag, value) = match known.find_map(|&(name, flag)| Some((flag, word.strip_prefix(name)?))) {
                Some((flag, "")) => (flag, words.next().unwrap_or_default()),
                Some((flag, attached)) => (flag, attached.strip_prefix(['=', ':']).unwrap_or(attached)),
                None => continue,
            };
            match flag {
                Flag::Folder(turn) => folders.push((turn, value.replace('\\', "/"))),
                Flag::Forced => flags.forced.push(value.replace('\\', "/")),
                Flag::Define => {
                    let (head, text) = value.split_once(['=', '#']).unwrap_or((value, "1"));
                    flags.macros.insert(head.split('(').next().unwrap_or(head).into(), Some(text.into()));
                }
                Flag::Undefine => _ = flags.macros.insert(value.into(), None),
                Flag::Standard => {
                    flags
                        .macros
                        .extend(version_macro(value).map(|(name, date)| (name.into(), Some(date.into()))));
                }
                Flag::Skipped => {}
            }
        }
        folders.sort_by_key(|&(turn, _)| turn);
        Flags { folders: folders.into_iter().map(|(_, folder)| folder).collect(), ..flags }
    }
}

/// The macro by which code learns of a standard such as `gnu++17`, and its value.
fn version_macro(standard: &str) -> Option<(&'static str, &'static str)> {
    let (cpp, c) = ("__cplusplus", "__STDC_VERSION__");
    Some(match standard.strip_prefix("gnu").or(standard.strip_prefix('c'))? {
        "++98" | "++03" => (cpp, "199711"),
        "++11" | "++0x" => (cpp, "201103"),
        "++14" | "++1y" => (cpp, "201402"),
        "++17" | "++1z" => (cpp, "201703"),
        "++20" | "++2a" => (cpp, "202002"),
        "++23" | "++2b" => (cpp, "202302"),
        "99" => (c, "199901"),
        "11" => (c, "201112"),
        "17" | "18" => (c, "201710"),
        "23" | "2x" => (c, "202311"),
        _ => return None,
    })
}

fn is_msvc(word: &str) -> bool {
    let program = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    matches!(program.trim_end_matches(".exe"), "cl" | "clang-cl" | "icx-cl" | "--driver-mode=cl")
}

/// The compiler may come after a launcher such as `ccache`.
fn is_for_windows<'w>(words: impl Iterator<Item = &'w str>) -> bool {
    words.take(2).any(|word| is_msvc(word) || word.to_ascii_lowercase().ends_with(".exe"))
}

/// On Windows a backslash is an ordinary character, unless its run ends at a quote.
fn split(text: &str, is_windows: bool) -> Vec<String> {
    if !is_windows {
        return shlex::Shlex::new(text).collect();
    }
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut is_quoted, mut backslashes) = (false, 0);
    for character in text.chars() {
        match character {
            '"' => {
                word.truncate(word.len() - backslashes + backslashes / 2);
                if backslashes % 2 == 1 { word.push('"') } else { is_quoted = !is_quoted }
            }
            _ if character.is_whitespace() && !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(command: &str) -> Flags {
        Words::of_command(command)
            .flags(|path| if path == "a/loop.rsp" { "-Iinner @a/loop.rsp".into() } else { String::new() })
    }

    fn macros(command: &str) -> Vec<String> {
        let shown =
            |(name, text): (String, Option<String>)| format!("{name}={}", text.as_deref().unwrap_or("?"));
        flags(command).macros.into_iter().map(shown).collect()
    }

    #[test]
    fn folders_come_in_the_order_that_the_compiler_searches_them() {
        let command = r#"cc -isystem ../third -I/tree/a -I "/tree/b c" -iquote.. -c ../x.c"#;
        assert_eq!(flags(command).folders, ["..", "/tree/a", "/tree/b c", "../third"]);
    }

    #[test]
    fn the_last_word_on_a_macro_holds() {
        let command = "c++ -DA -D B=2 -UA -Wp,-DC=,-UD -DF(x)=x -std=gnu++17 /Users/me/x.cc";
        assert_eq!(macros(command), ["A=?", "B=2", "C=", "D=?", "F=x", "__cplusplus=201703"]);
    }

    #[test]
    fn a_backslash_is_no_escape_on_windows() {
        let command = r#""C:\Program Files\cl.exe" /I"in c\one" -Itwo\three /DSAY=\"hi\" /FIpch\all.h x.c"#;
        assert_eq!(flags(command).folders, ["in c/one", "two/three"]);
        assert_eq!(flags(command).forced, ["pch/all.h"]);
        assert_eq!(macros(command), [r#"SAY="hi""#]);
    }

    #[test]
    fn a_precompiled_header_is_forced_by_its_source() {
        assert_eq!(
            flags("clang -Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.h").forced,
            ["a.h"]
        );
    }

    #[test]
    fn a_response_file_that_names_itself_ends() {
        assert_eq!(flags("cc @a/loop.rsp -Ilast").folders.last().unwrap(), "last");
    }
}
