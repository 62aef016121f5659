//! Finds the file that an `#include` names.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::index::paths::{folder, join, shared_folders};
use crate::index::{IncludePaths, PathSet};

/// In angle brackets, these mean the system's header even where the project has a namesake.
const SYSTEM_HEADERS: &[&str] = &[
    "assert.h",
    "ctype.h",
    "dirent.h",
    "errno.h",
    "fcntl.h",
    "float.h",
    "inttypes.h",
    "limits.h",
    "locale.h",
    "malloc.h",
    "math.h",
    "memory.h",
    "poll.h",
    "pthread.h",
    "regex.h",
    "sched.h",
    "semaphore.h",
    "setjmp.h",
    "signal.h",
    "stdarg.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "strings.h",
    "time.h",
    "unistd.h",
    "wchar.h",
    "windows.h",
];

/// Tries the includer's folder, then the include paths, then the nearest file with that suffix.
pub(super) fn find_include<'a>(
    paths: &'a PathSet,
    include_paths: &IncludePaths,
    includer: &str,
    spelled: &str,
    angled: bool,
) -> Option<&'a Arc<str>> {
    let own_folder = (!angled).then(|| folder(includer));
    let mut folders = own_folder.into_iter().chain(include_paths.of(includer));
    if let Some(found) = folders.find_map(|folder| paths.get(&join(folder, spelled)?)) {
        return Some(found);
    }
    if angled && SYSTEM_HEADERS.contains(&spelled) {
        return None;
    }
    let tail = spelled.split(['/', '\\']).skip_while(|part| matches!(*part, "." | "..")).join("/");
    let others = paths.ending_in(&tail).filter(|path| ***path != *includer);
    let nearness = |path: &&Arc<str>| (shared_folders(path, includer), Reverse(path.matches('/').count()));
    others.max_set_by_key(nearness).into_iter().exactly_one().ok()
}
