//! Finds the programs that came with this one.

use cgd::platform::RealPath;
use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The full path of the program of that name beside `cgctl`, since desktop hosts have a bare `PATH`.
pub fn sibling(name: &str) -> Result<String> {
    let this = env::current_exe()?;
    let real = if this.is_symlink() { this.real_path()? } else { this };
    let beside = real.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
    ensure!(beside.is_file(), "{} is missing; install the three programs in one folder", beside.display());
    // A package manager's link outlives the folder of the version that it leads to.
    let on_path = which::which(name).ok().filter(|found| found.is_absolute() && is_same(found, &beside));
    text_of(&on_path.unwrap_or(beside))
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    matches!((one.real_path(), other.real_path()), (Ok(one), Ok(other)) if one == other)
}

pub fn text_of(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8; rename it", path.display()))?;
    Ok(text.to_owned())
}

/// Whether a program on the `PATH` is the script by which npm starts this one.
pub fn was_launched_by(found: &Path) -> bool {
    let is_wrapper = found.extension().is_some_and(|it| it.eq_ignore_ascii_case("cmd"));
    env::var_os("CGD_LAUNCHER").is_some_and(|launcher| is_wrapper || is_same(found, Path::new(&launcher)))
}
