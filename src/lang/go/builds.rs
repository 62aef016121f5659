//! Which files a build has, by their constraints and the ends of their names.

use std::env::consts;

use itertools::Itertools;

use super::manifests::Key;
use crate::facts::Name;
use crate::index::FileId;
use crate::index::language::conventions::Words;
use crate::paths::file_name;
use crate::resolve::{Memo, Resolver};

/// The likeliest come first.
const SYSTEMS: Words = Words(
    "linux darwin windows freebsd openbsd netbsd dragonfly solaris illumos aix android ios js wasip1 plan9 zos hurd nacl",
);
const UNIX: Words =
    Words("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris");
const PROCESSORS: Words = Words(
    "amd64 arm64 386 arm wasm riscv64 ppc64le ppc64 s390x loong64 mips mipsle mips64 mips64le amd64p32 armbe arm64be \
     mips64p32 mips64p32le ppc riscv s390 sparc sparc64",
);
/// With more tags than this in a constraint, the rest keep their usual values.
const MAX_TAGS_TRIED: usize = 4;
const MAX_CONSTRAINT_WORDS: usize = 400;

/// One way to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    system: &'static str,
    processor: &'static str,
    /// The tags that differ from those of a plain build, with spaces between them.
    flipped: Name,
}

#[derive(Default)]
struct Memos {
    of_files: Memo<FileId, Build>,
    verdicts: Memo<(Build, FileId), bool>,
}

impl Build {
    /// A plain `go build` on this machine.
    pub fn here() -> Build {
        let system = if consts::OS == "macos" { "darwin" } else { consts::OS };
        let processor = match consts::ARCH {
            "x86_64" => "amd64",
            "x86" => "386",
            "aarch64" => "arm64",
            "powerpc64" => "ppc64le",
            "loongarch64" => "loong64",
            other => other,
        };
        Build { system, processor, flipped: Name::EMPTY }
    }

    /// The build nearest to this machine's that has a file.
    pub fn of(resolver: &Resolver, file: FileId) -> Build {
        let here = Build::here();
        if here.has(resolver, file) {
            return here;
        }
        resolver.memos::<Memos>().of_files.get_or(file, || {
            let constraint = constraint_of(resolver, file);
            let is_tag = |word: &&str| word.starts_with(is_in_tag) && !is_platform(word);
            let tags = words(constraint).filter(is_tag).unique().take(MAX_TAGS_TRIED);
            let path = &resolver.file(file).path;
            let named =
                words(constraint).chain(file_name(path).split(['_', '.'])).filter(|it| is_platform(it));
            let named = named.unique().collect_vec();
            // Of the platforms that the file cannot tell apart, the likeliest stands for all.
            let seen_as = |build: Build| named.iter().map(|tag| build.holds(tag)).collect_vec();
            let systems = [here.system].into_iter().chain(SYSTEMS.iter());
            let systems = systems.unique_by(|&system| seen_as(Build { system, ..here })).collect_vec();
            let processors = [here.processor].into_iter().chain(PROCESSORS.iter());
            let processors =
                processors.unique_by(|&processor| seen_as(Build { processor, ..here })).collect_vec();
            let flips = tags.powerset().map(|flipped| Name::new(&flipped.join(" ")));
            let builds = itertools::iproduct!(flips, processors, systems);
            let mut builds = builds.map(|(flipped, processor, system)| Build { system, processor, flipped });
            builds.find(|build| build.fits(path, constraint)).unwrap_or(here)
        })
    }

    pub fn has(self, resolver: &Resolver, file: FileId) -> bool {
        let judge = || self.fits(&resolver.file(file).path, constraint_of(resolver, file));
        resolver.memos::<Memos>().verdicts.get_or((self, file), judge)
    }

    pub fn write(self) -> String {
        format!("{} {} {}", self.system, self.processor, self.flipped)
    }

    pub fn read(text: &'static str) -> Option<Build> {
        let (system, processor, flipped) = text.splitn(3, ' ').collect_tuple()?;
        Some(Build { system, processor, flipped: Name::new(flipped) })
    }

    fn fits(self, path: &str, constraint: &str) -> bool {
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let parts = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect_vec();
        let suits_name = match parts[..] {
            [.., system, processor] if SYSTEMS.has(system) && PROCESSORS.has(processor) => {
                self.holds(system) && self.holds(processor)
            }
            [.., last] if SYSTEMS.has(last) || PROCESSORS.has(last) => self.holds(last),
            _ => true,
        };
        let words = words(constraint).take(MAX_CONSTRAINT_WORDS).collect_vec();
        suits_name && (words.is_empty() || self.any(&mut &words[..]))
    }

    fn holds(self, tag: &str) -> bool {
        match (tag, self.system) {
            ("unix", system) => UNIX.has(system),
            ("linux", "android") | ("solaris", "illumos") | ("darwin", "ios") => true,
            _ if is_platform(tag) => tag == self.system || tag == self.processor,
            _ => {
                (matches!(tag, "gc" | "cgo") || tag.starts_with("go1."))
                    != self.flipped.split(' ').contains(&tag)
            }
        }
    }

    fn any(self, words: &mut &[&str]) -> bool {
        let mut holds = self.all(words);
        while take(words, "||") {
            holds |= self.all(words);
        }
        holds
    }

    fn all(self, words: &mut &[&str]) -> bool {
        let mut holds = self.operand(words);
        while take(words, "&&") {
            holds &= self.operand(words);
        }
        holds
    }

    fn operand(self, words: &mut &[&str]) -> bool {
        match words.split_off_first() {
            Some(&"!") => !self.operand(words),
            Some(&"(") => {
                let holds = self.any(words);
                take(words, ")");
                holds
            }
            tag => tag.is_some_and(|tag| self.holds(tag)),
        }
    }
}

/// Whether a file is no part of the package around it.
pub fn stands_alone(resolver: &Resolver, file: FileId) -> bool {
    file_name(&resolver.file(file).path).starts_with(['_', '.'])
        || Build::of(resolver, file).flipped.split(' ').contains(&"ignore")
}

/// The constraint that some `// +build` lines stand for.
pub fn from_old_lines(lines: &[&str]) -> String {
    let any = |line: &&str| line.split_whitespace().map(|all| all.replace(',', " && ")).join(" || ");
    lines.iter().map(|line| format!("({})", any(line))).join(" && ")
}

fn constraint_of(resolver: &Resolver, file: FileId) -> &'static str {
    resolver
        .file_at(&resolver.file(file).path)
        .and_then(|it| Key::Constraint.first_in(it))
        .unwrap_or_default()
}

fn is_platform(tag: &str) -> bool {
    tag == "unix" || SYSTEMS.has(tag) || PROCESSORS.has(tag)
}

fn is_in_tag(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let length = match text.chars().next()? {
            first if is_in_tag(first) => text.find(|it| !is_in_tag(it)).unwrap_or(text.len()),
            _ if text.starts_with("&&") || text.starts_with("||") => 2,
            first => first.len_utf8(),
        };
        let word;
        (word, text) = text.split_at(length);
        Some(word)
    })
}

fn take(words: &mut &[&str], wanted: &str) -> bool {
    words.first() == Some(&wanted) && words.split_off_first().is_some()
}
