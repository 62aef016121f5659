//! Finds the file that an `#include` names, and says how much of that is a guess.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::index::paths::Footing;
use crate::index::{IncludePaths, PathSet};
use crate::lang::cpp::conventions::CONVENTIONS;
use crate::paths::{file_name, folder, join, shared_folders};

/// In angle brackets, these mean the system's header even where the project has a namesake.
const STANDARD_HEADERS: &str = "assert ctype dirent errno fcntl float inttypes limits locale malloc math memory \
    poll pthread regex sched semaphore setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings \
    time unistd wchar windows";

/// So do these, unless the namesake lies where only a system's own sources would keep it.
const SYSTEM_HEADERS: &str = "aio alloca byteswap complex dlfcn elf endian err execinfo fenv fnmatch ftw getopt \
    glob grp iconv ifaddrs io langinfo libgen libintl mqueue netdb pwd spawn stdalign stdatomic stdbit \
    stdckdint stdnoreturn sysexits syslog termios threads uchar utime wctype winsock2 wordexp ws2tcpip";
const SYSTEM_FOLDERS: &[&str] = &["arpa", "linux", "mach", "net", "netinet", "sys"];

/// Folders that builds put on the include path by custom.
const HEADER_FOLDERS: &[&str] = &["api", "inc", "include", "includes", "lib", "public", "source", "src"];
const LIBRARY_FOLDERS: &[&str] = &[
    "3rdparty",
    "contrib",
    "deps",
    "ext",
    "extern",
    "external",
    "libs",
    "subprojects",
    "third-party",
    "third_party",
    "thirdparty",
    "vendor",
    "vendored",
];
const DOUBLE_FOLDERS: &[&str] = &["fake", "fakes", "mock", "mocks", "stub", "stubs", "unittest", "unittests"];

/// Tries the includer's folder, then the include paths, then the nearest file with that suffix.
pub(super) fn find_include<'a>(
    paths: &'a PathSet,
    include_paths: &IncludePaths,
    includer: &str,
    spelled: &str,
    angled: bool,
) -> Option<(&'a Arc<str>, Footing)> {
    let inside = |folder: &str| paths.get(&join(folder, spelled)?);
    let own_folder = (!angled).then(|| folder(includer));
    if let Some(found) = own_folder.into_iter().chain(include_paths.stated_for(includer)).find_map(inside) {
        return Some((found, Footing::Sure));
    }
    let tail = spelled.split(['/', '\\']).skip_while(|part| matches!(*part, "." | "..")).join("/");
    let is_offered = |path: &&Arc<str>| {
        ***path != *includer && (!is_test_code(root_of(path, &tail)) || may_be_test(includer))
    };
    // The file's own command leads elsewhere, unless the database is out of date.
    let at_best =
        if include_paths.by_file.contains_key(includer) { Footing::Unbacked } else { Footing::Sure };
    let mut listed =
        include_paths.common.iter().filter_map(|folder| inside(folder)).filter(is_offered).unique();
    if let Some(found) = listed.next() {
        return Some((found, if listed.next().is_some() { at_best.max(Footing::Nearest) } else { at_best }));
    }

    let is_among = |names: &str| names.split(' ').any(|name| Some(name) == spelled.strip_suffix(".h"));
    let namesakes = paths.ending_in(&tail).filter(is_offered).collect_vec();
    let nearness = |path: &&Arc<str>| (shared_folders(path, includer), Reverse(path.matches('/').count()));
    let nearest = namesakes.iter().copied().max_set_by_key(nearness).into_iter().exactly_one().ok()?;
    let root = root_of(nearest, &tail);
    let is_system = || {
        let is_own = file_name(root) == "include" && encloses(folder(root), includer);
        is_among(STANDARD_HEADERS)
            || !is_own && (is_among(SYSTEM_HEADERS) || SYSTEM_FOLDERS.contains(&folder(spelled)))
    };
    let is_customary = || {
        encloses(root, includer)
            || HEADER_FOLDERS.contains(&file_name(root))
            || root.split('/').any(|part| LIBRARY_FOLDERS.contains(&part))
    };
    let footing = match namesakes.len() {
        _ if angled && is_system() => return None,
        _ if angled && !is_customary() => Footing::Unbacked,
        1 => Footing::Sure,
        _ => Footing::Nearest,
    };
    Some((nearest, footing.max(at_best)))
}

/// The folder that must be on the include path for `tail` to mean `path`.
fn root_of<'p>(path: &'p str, tail: &str) -> &'p str {
    path.strip_suffix(tail).unwrap_or_default().trim_end_matches('/')
}

fn encloses(folder: &str, path: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether a file or a folder holds tests, or what stands in for the real thing in them.
pub(super) fn is_test_code(path: &str) -> bool {
    CONVENTIONS.is_test_path(path)
        || path.split('/').any(|part| DOUBLE_FOLDERS.contains(&part) || matches!(part, "test" | "tests"))
}

/// Whether a file may use test code. Helpers and benchmarks do, under many names.
pub(super) fn may_be_test(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    ["test", "spec", "bench", "fuzz", "mock", "fake", "stub"].iter().any(|word| path.contains(word))
}
