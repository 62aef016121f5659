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
    let rule = |kind: FindingKind| {
        json!({
        "id": kind.as_str(),
        "shortDescription": {"text": describe(kind)},
        "fullDescription": {"text": format!("{}. cgd found this from the source of the merge, with no build.", describe(kind))},
        "help": {"text": advise(kind)},
        })
    };
    let rules = findings().map(|finding| finding.kind).sorted().dedup().map(rule).collect_vec();
    let top = cgd::protocol::root::repository_top(root).unwrap_or(root);
    let way_down: String =
        root.strip_prefix(top).into_iter().flatten().map(|name| format!("{}/", name.display())).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "cgd", "version": VERSION, "rules": rules}},
            "originalUriBaseIds": {ROOT: {"uri": folder_uri(top)}},
            "results": findings().map(|it| result(it, &way_down)).collect_vec(),
            "properties": {"run": report.run, "verdict": report.verdict},
        }],
    })
}

/// `way_down` leads from the top of the repository, where code scanning starts a path, to the project.
fn result(finding: &Finding, way_down: &str) -> Value {
    let file = json!({"uri": uri(&format!("{way_down}{}", finding.file)), "uriBaseId": ROOT});
    let location =
        json!({"artifactLocation": file, "region": {"startLine": finding.line.unwrap_or(1).max(1)}});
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

/// A drive keeps its colon, and a share's server is the host.
fn folder_uri(folder: &Path) -> String {
    let path = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = uri(path.trim_matches('/'));
    match path.as_bytes() {
        [b'/', b'/', ..] if cfg!(windows) => format!("file://{encoded}/"),
        [_, b':', ..] if cfg!(windows) => format!("file:///{}/", encoded.replacen("%3A", ":", 1)),
        _ => format!("file:///{encoded}/"),
    }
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

fn advise(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::TextualConflict => "Merge the target into the branch, and settle the conflict.",
        FindingKind::BrokenReference => "Qualify the name, or import what is meant.",
        FindingKind::DeletedDependency => "Use what took its place, or bring it back.",
        FindingKind::SignatureDrift => "Make the call or the override fit the new signature.",
        FindingKind::BrokenRoute => "Send the request to the route's new path, or keep the old route.",
        FindingKind::UnknownName => "Correct the name, or declare or import it.",
        FindingKind::DuplicateDefinition => "Keep one definition, or rename the other.",
        FindingKind::InterferenceDataflow
        | FindingKind::InterferenceConfluence
        | FindingKind::InterferenceOverride => {
            "Read the two changes together: each was written without the other."
        }
    }
}
