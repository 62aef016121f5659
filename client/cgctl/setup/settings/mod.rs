//! Reads and edits the one entry that is cgd's in a host's settings. All other text stays as it was.

mod json;
mod toml;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::change::{self, Change};

const SERVER_NAME: &str = "cgd";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The edits of one file format. A path is a list of keys, from the top.
trait Syntax {
    /// An empty file is an empty object.
    fn read(&self, text: &str) -> Result<Value>;
    fn set(&self, text: &str, path: &[&str], value: &Value) -> Result<String>;
    fn remove(&self, text: &str, list: &str, name: &str, keep_empty_list: bool) -> Result<String>;
}

/// A file's MCP servers, by name.
pub struct ServerList {
    pub file: PathBuf,
    key: &'static str,
    /// The file holds nothing else, and its host expects the key.
    is_required: bool,
}

impl ServerList {
    pub fn alone(file: PathBuf, key: &'static str) -> Self {
        Self { file, key, is_required: true }
    }

    pub fn among_settings(file: PathBuf, key: &'static str) -> Self {
        Self { file, key, is_required: false }
    }

    pub fn entry(&self) -> Result<Option<Value>> {
        let text = change::read(&self.file)?.unwrap_or_default();
        Ok(self.split(split_mark(&text).1).with_context(|| self.refusal())?.0)
    }

    /// The change that makes the entry this one, or removes it.
    pub fn with_entry(&self, wanted: Option<&Value>) -> Result<Change> {
        let before = change::read(&self.file)?;
        let (mark, text) = split_mark(before.as_deref().unwrap_or_default());
        let edited = self.edit(text, wanted).with_context(|| self.refusal())?;
        let after = edited.map(|text| format!("{mark}{text}")).or_else(|| before.clone());
        Ok(Change::of_settings(self.file.clone(), before, after))
    }

    /// `None` if the entry is as wanted already.
    fn edit(&self, text: &str, wanted: Option<&Value>) -> Result<Option<String>> {
        let (present, rest) = self.split(text)?;
        let edited = match wanted {
            _ if present.as_ref() == wanted => return Ok(None),
            Some(wanted) => self.update(text.into(), &[self.key, SERVER_NAME], present.as_ref(), wanted)?,
            None => self.syntax().remove(text, self.key, SERVER_NAME, self.is_required)?,
        };
        ensure!(
            self.split(&edited).is_ok_and(|result| result == (wanted.cloned(), rest)),
            "the edit would not read back as meant, as happens when `{}` or `{SERVER_NAME}` is there twice",
            self.key
        );
        Ok(Some(edited))
    }

    /// Sets only the values that differ, so that comments inside the entry stay too.
    fn update(&self, text: String, path: &[&str], present: Option<&Value>, wanted: &Value) -> Result<String> {
        match (present, wanted) {
            _ if present == Some(wanted) => Ok(text),
            (Some(Value::Object(present)), Value::Object(wanted))
                if present.keys().all(|key| wanted.contains_key(key)) =>
            {
                wanted.iter().try_fold(text, |text, (key, value)| {
                    self.update(text, &[path, &[key.as_str()]].concat(), present.get(key), value)
                })
            }
            _ => self.syntax().set(&text, path, wanted),
        }
    }

    /// The entry, and all else that the file says.
    fn split(&self, text: &str) -> Result<(Option<Value>, Value)> {
        let mut rest = self.syntax().read(text)?;
        let list = rest.as_object_mut().context("it holds no object of settings")?.entry(self.key);
        let list = list.or_insert(Value::Object(Default::default())).as_object_mut();
        let entry = list
            .with_context(|| format!("`{}` does not map names to servers", self.key))?
            .remove(SERVER_NAME);
        Ok((entry, rest))
    }

    fn syntax(&self) -> &'static dyn Syntax {
        if self.file.extension().is_some_and(|extension| extension == "toml") {
            &toml::Toml
        } else {
            &json::Json
        }
    }

    fn refusal(&self) -> String {
        format!("cannot use {} until it is corrected", self.file.display())
    }
}

fn split_mark(text: &str) -> (&str, &str) {
    text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest))
}

/// The settings with this hook as cgd's only one for an event, or with none. `version` is what a host wants at the top.
pub fn with_hook(text: &str, event: &str, hook: Option<&Value>, version: Option<u32>) -> Result<String> {
    let (mark, text) = split_mark(text);
    Ok(format!("{mark}{}", json::with_hook(text, event, hook, version)?))
}
