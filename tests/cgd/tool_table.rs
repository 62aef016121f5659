//! What must hold of every row of the tool table.

use cgd::tools::{ToolSet, listed};
use serde_json::Value;

const MANUAL: &str = include_str!("../../docs/tools.md");

fn assert_flat(property: &Value, place: &str) {
    let known = ["type", "description", "default", "enum", "minimum", "maximum", "items", "properties"];
    for key in property.as_object().unwrap().keys() {
        assert!(known.contains(&key.as_str()), "{place} has `{key}`");
    }
    match property["type"].as_str() {
        Some("array") => assert_flat(&property["items"], place),
        Some("object") => {
            property["properties"].as_object().unwrap().values().for_each(|it| assert_flat(it, place))
        }
        Some("string" | "integer" | "boolean") => {}
        _ => panic!("{place} has the type {}", property["type"]),
    }
}

#[test]
fn schemas_are_flat() {
    for tool in listed(&ToolSet::parse("all").unwrap()) {
        let schema = tool.schema();
        assert_eq!(schema.keys().collect::<Vec<_>>(), ["type", "properties", "required"]);
        assert!(schema["properties"]["projectPath"].is_object(), "{}", tool.name);
        for (name, property) in schema["properties"].as_object().unwrap() {
            assert_flat(property, &format!("`{name}` of {}", tool.name));
        }
    }
}

#[test]
fn manual_has_every_tool_and_argument() {
    for tool in listed(&ToolSet::parse("all").unwrap()) {
        assert!(MANUAL.contains(&format!("### `{}`\n", tool.name)), "{}", tool.name);
        for name in tool.schema()["properties"].as_object().unwrap().keys() {
            let is_named = ["`", "*", "=", " ("].iter().any(|end| MANUAL.contains(&format!("`{name}{end}")));
            assert!(is_named, "`{name}` of {}", tool.name);
        }
    }
}

/// `UPDATE_EXPECT=1` writes it anew.
#[test]
fn the_reference_is_that_of_the_table() {
    let mut page = "# Tool reference\n\nGenerated from the tool table. [Tools and commands](tools.md) explains the answers. `*` marks what is required.\n".to_owned();
    for tool in listed(&ToolSet::parse("all").unwrap()) {
        let shown = match tool.prominence {
            cgd::tools::Prominence::Main => "by default",
            cgd::tools::Prominence::LargeProjects => "in a project of 500 files or more",
            cgd::tools::Prominence::Detail => "on request",
        };
        let (name, family, schema) = (tool.name, tool.family.as_str(), tool.schema());
        page += &format!(
            "\n## [`{name}`](tools.md#{name})\n\n{}\n\nFamily `{family}`; shown {shown}.\n\n",
            tool.summary
        );
        page += "| Argument | Type | Default | Meaning |\n|---|---|---|---|\n";
        for (argument, about) in schema["properties"].as_object().unwrap() {
            let mark =
                if schema["required"].as_array().unwrap().iter().any(|it| it == argument) { "*" } else { "" };
            let kind = match (about["enum"].as_array(), about["maximum"].as_u64()) {
                (Some(choices), _) => {
                    itertools::join(choices.iter().map(|it| format!("`{}`", it.as_str().unwrap())), ", ")
                }
                (_, Some(most)) => format!("{}–{most}", about["minimum"].as_u64().unwrap_or(0)),
                _ => about["type"].as_str().unwrap().into(),
            };
            let default = about.get("default").map(|it| format!("`{it}`")).unwrap_or_default();
            page += &format!(
                "| `{argument}`{mark} | {kind} | {default} | {} |\n",
                about["description"].as_str().unwrap_or_default()
            );
        }
    }
    expect_test::expect_file!["../../docs/tool-reference.md"].assert_eq(&page);
}

#[test]
fn sets_choose_by_family_and_name() {
    let names = |set| listed(&ToolSet::parse(set).unwrap()).iter().map(|tool| tool.name).collect::<Vec<_>>();
    assert_eq!(
        names("core, read_range"),
        ["codegraph_explore", "codegraph_search", "codegraph_node", "read_range", "codegraph_file_symbols"]
    );
    assert_eq!(names("navigate,graph,functions,codegraph,context"), names("all"));
    assert!(ToolSet::parse("function").unwrap_err().message.contains("did you mean `functions`?"));
}
