//! A review's report as a SARIF 2.1.0 log.

use std::path::Path;

use cgd::protocol::report::{Report, place};
use cgd::protocol::review::{Finding, FindingClass, FindingKind};
use cgd::protocol::wire::VERSION;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT: &str = "PROJECTROOT";
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(report: &Report, root: &Path) -> Value {
    let findings = || report.findings.iter().map(|row| row.finding());
    let rule = |kind: FindingKind| json!({"id": kind.as_str(), "shortDescription": {"text": describe(kind)}});
    let rules = findings().map(|finding| finding.kind).sorted().dedup().map(rule).collect_vec();
    let root = uri(root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").trim_matches('/'));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "cgd", "version": VERSION, "rules": rules}},
            "originalUriBaseIds": {ROOT: {"uri": format!("file:///{root}/")}},
            "results": findings().map(result).collect_vec(),
            "properties": {"run": report.run, "verdict": report.verdict},
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let mut location = json!({"artifactLocation": {"uri": uri(&finding.file), "uriBaseId": ROOT}});
    if let Some(line) = finding.line {
        location["region"] = json!({"startLine": line});
    }
    // Evidence lies in other trees than the one that a viewer shows, so it cannot be a related location.
    let evidence = finding
        .evidence
        .iter()
        .map(|it| format!("\n{} {}: {}", it.side.as_str(), place(&it.file, it.line), it.text));
    json!({
        "ruleId": finding.kind.as_str(),
        "level": match finding.class {
            _ if finding.gates() => "error",
            FindingClass::Advisory => "note",
            _ => "warning",
        },
        "message": {"text": plain(&(finding.message.clone() + &evidence.collect::<String>()))},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"cgd/v1": finding.fingerprint},
        "properties": {"class": finding.class, "provenance": finding.provenance},
    })
}

fn uri(path: &str) -> String {
    percent_encode(path.as_bytes(), RESERVED).to_string()
}

/// In a message, braces make a placeholder and `[text](target)` makes a link.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

fn describe(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::TextualConflict => "Git cannot merge the file",
        FindingKind::BrokenReference => "A reference binds to something else, or to nothing, after the merge",
        FindingKind::DeletedDependency => "Something that is still used was removed or renamed",
        FindingKind::SignatureDrift => "A call or an override no longer fits a changed signature",
        FindingKind::BrokenRoute => "A request asks for a route that is gone",
        FindingKind::UnknownName => "New code names what does not exist",
        FindingKind::DuplicateDefinition => "The merge defines one thing twice",
        FindingKind::InterferenceDataflow => "One side changes a function, and the other adds a caller",
        FindingKind::InterferenceConfluence => "Both sides change one function",
        FindingKind::InterferenceOverride => "One side changes a method, and the other adds an override",
    }
}
