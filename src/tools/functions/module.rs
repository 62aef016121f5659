//! `get_module_info`: a named module's files and imports.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::layout::Layout;
use crate::facts::Flags;
use crate::query::module::{Mention, module};
use crate::tools::budget::Budget;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetModuleInfo {
    /// A module or one of its partitions: a.b or a.b:part.
    module_name: String,
    /// Leave out line numbers and counts.
    #[serde(default)]
    compact: bool,
    #[serde(flatten)]
    layout: Layout,
}

impl Request for GetModuleInfo {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let name = self.module_name.trim();
        let Some(module) = module(context.snapshot, name) else {
            return Ok(self.layout.write(&json!({"query": name, "result": null})));
        };
        let rows = |mentions: &[Mention], kept, row: fn(&Mention) -> Value| {
            let mut rows: Vec<Value> = mentions.iter().take(kept).map(row).collect();
            for fields in rows.iter_mut().filter(|_| self.compact).filter_map(Value::as_object_mut) {
                fields.retain(|_, field| !field.is_number());
            }
            rows
        };
        let longest = module.units.len().max(module.imports.len()).max(module.imported_by.len());
        let render = |kept| {
            let mut answer = json!({
                "fullModuleName": name,
                "primaryModuleName": name.split(':').next(),
                "partitionName": partition(name),
                "files": rows(&module.units, kept, unit),
                "imports": rows(&module.imports, kept, import),
                "importedBy": rows(&module.imported_by, kept, importer),
            });
            if kept < longest {
                answer["truncated"] =
                    json!(format!("each list is cut at {kept}; file_dependencies has the rest"));
            }
            self.layout.write(&answer)
        };
        Ok(Budget::UNASKED.fit(longest, render)?)
    }
}

fn partition(name: &str) -> Option<&str> {
    name.split_once(':').map(|(_, partition)| partition)
}

fn unit(Mention { file, decl }: &Mention) -> Value {
    let prefix = if partition(&decl.name).is_some() { "module_partition" } else { "module" };
    let role = if decl.has(Flags::EXPORTED) { "interface" } else { "implementation" };
    json!({"relativePath": file.path, "unitKind": format!("{prefix}_{role}"), "lineCount": file.outline().line_count})
}

fn import_kind(name: &str) -> &'static str {
    if partition(name).is_some() { "module_partition_import" } else { "module_import" }
}

fn import(Mention { file, decl }: &Mention) -> Value {
    json!({
        "kind": import_kind(&decl.name),
        "module": partition(&decl.name).map_or(decl.name.to_string(), |partition| format!(":{partition}")),
        "resolvedModule": decl.name,
        "isExported": decl.has(Flags::EXPORTED),
        "relativePath": file.path,
        "startLine": decl.start_line,
        "endLine": decl.end_line,
    })
}

fn importer(mention: &Mention) -> Value {
    json!({
        "module": mention.module(),
        "relativePath": mention.file.path,
        "kind": import_kind(&mention.decl.name),
        "isExported": mention.decl.has(Flags::EXPORTED),
        "sourceLine": mention.decl.start_line,
    })
}
