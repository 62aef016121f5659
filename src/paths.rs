//! Paths inside a project: relative to its root, and with `/` on every system.

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder of a path; `""` for the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` seen from `folder`, in normal form. `None` if it leads out of the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// How many leading folders two paths share.
pub fn shared_folders(one: &str, other: &str) -> usize {
    let folders = |path| folder(path).split('/').filter(|part| !part.is_empty());
    folders(one).zip(folders(other)).take_while(|(one, other)| one == other).count()
}

/// A path, then each folder above it, ending with the root.
pub fn and_above(start: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(start), |&it| (!it.is_empty()).then(|| folder(it)))
}
