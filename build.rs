//! Hashes the sources of the parser, of each language and of the resolver into their versions, so that a
//! change retires what another build stored and nobody has to remember to raise a number.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    // The lock file pins the grammars.
    let parser = ["src/source", "src/facts", "src/syntax", "src/index/language", "Cargo.lock"];
    let resolver = ["src/facts", "src/syntax", "src/lang", "src/index", "src/resolve"];
    println!("cargo::rustc-env=CGD_PARSER_HASH={:016x}", hash_sources(&parser)?);
    println!("cargo::rustc-env=CGD_RESOLVER_HASH={:016x}", hash_sources(&resolver)?);
    for entry in fs::read_dir("src/lang")? {
        let folder = entry?;
        let name = folder.file_name().to_string_lossy().to_uppercase();
        if folder.file_type()?.is_dir() {
            println!("cargo::rustc-env=CGD_{name}_HASH={:016x}", hash_sources(&[folder.path()])?);
        }
    }
    Ok(())
}

fn hash_sources(roots: &[impl AsRef<Path>]) -> io::Result<u64> {
    let mut files = Vec::new();
    for root in roots {
        println!("cargo::rerun-if-changed={}", root.as_ref().display());
        collect_files(root.as_ref(), &mut files)?;
    }
    files.sort();
    let mut hasher = Xxh3::new();
    for file in files {
        hasher.update(&fs::read(file)?);
    }
    Ok(hasher.digest())
}

fn collect_files(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.is_file() {
        files.push(path.to_owned());
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| collect_files(&entry?.path(), files))
}
