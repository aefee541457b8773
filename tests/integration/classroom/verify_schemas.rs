//! What `--verify` says of a tool's declaration: its schemas, its name and its page.

use crate::support::*;

/// Checks a server whose one tool has these members, and gives `value` as its structured result.
fn report_on(members: Value, value: Value, flags: &[&str]) -> String {
    let mut tool = json!({ "name": "t", "description": "A tool", "inputSchema": { "type": "object", "properties": {} } });
    tool.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    let url = mock(move |request| {
        let reply = match request["method"].as_str() {
            Some("initialize") => {
                json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": { "name": "a", "version": "1" } })
            }
            Some("tools/list") => json!({ "tools": [tool] }),
            Some("tools/call") => json!({ "content": [], "structuredContent": value }),
            Some("resources/read") => {
                let meta = json!({ "ui": { "csp": { "connectDomains": [] } } });
                json!({ "contents": [{ "uri": "ui://a", "mimeType": "text/html;profile=mcp-app", "text": "", "_meta": meta }] })
            }
            _ => return error(request, -32601),
        };
        result(request, reply)
    });
    run(&Folder::empty(), &[&["--verify", &url], flags].concat()).1
}

#[test]
fn a_keyword_with_the_wrong_kind_of_value_fails_at_any_depth() {
    let with = |schema: &Value| {
        let input = json!({ "type": "object", "properties": { "a": schema } });
        report_on(json!({ "inputSchema": input }), Value::Null, &[])
    };
    for (schema, words) in [
        (json!({ "items": "string" }), "a.items must be a schema"),
        (json!({ "minimum": "0" }), "a.minimum must be a number"),
        (json!({ "exclusiveMinimum": true }), "a.exclusiveMinimum must be a number"),
        (json!({ "multipleOf": 0 }), "above 0"),
        (json!({ "enum": "a" }), "a.enum must be a list"),
        (json!({ "not": { "items": [{ "maxLength": -1 }] } }), "a.not.items[0].maxLength"),
        (json!({ "additionalProperties": "false" }), "must be a schema"),
        (json!({ "anyOf": [] }), "a.anyOf is an empty list"),
        (json!({ "required": ["b", "b"] }), r#"has "b" twice"#),
    ] {
        assert_mentions(with(&schema), &["FAIL     tools/list", words]);
    }
    for schema in [
        json!({ "items": [{}, true], "minimum": -0.5, "default": null, "enum": [null, 1] }),
        json!({ "properties": { "minimum": {}, "items": {} }, "required": [], "x-own": [] }),
    ] {
        assert_mentions(with(&schema), &["ok       tools/list"]);
    }
}

#[test]
fn each_host_has_its_own_limit_for_a_name() {
    for (length, openai, claude) in
        [(64, false, false), (65, true, false), (128, true, false), (129, true, true)]
    {
        let report = report_on(json!({ "name": "a".repeat(length) }), Value::Null, &[]);
        let named = (report.contains("OpenAI refuse"), report.contains("Claude"));
        assert_eq!(named, (openai, claude), "{report}");
    }
}

#[test]
fn a_csp_belongs_on_the_page_and_the_page_is_not_run() {
    let with = |domains: Value, flags| {
        let ui = json!({ "resourceUri": "ui://a", "csp": { "connectDomains": domains } });
        report_on(json!({ "_meta": { "ui": ui } }), Value::Null, flags)
    };
    let misplaced = json!(["https://example.com"]);
    assert_mentions(
        with(misplaced.clone(), &[]),
        &["advice   resources/read ui://a", "Move it to contents[0]._meta.ui.csp"],
    );
    assert_mentions(with(misplaced, &["--lang", "es"]), &["Muévelo", "no se ejecutan"]);
    assert_mentions(
        with(json!([]), &[]),
        &["ok       resources/read ui://a", "skipped  running the pages"],
    );
}

#[test]
fn a_schema_that_refers_to_itself_ends_and_a_large_plain_one_is_checked() {
    let rows: Value = (0..2000).map(|id| json!({ "id": id, "name": "Ana" })).collect();
    let twice = json!([{ "$ref": "#" }, { "$ref": "#" }]);
    let row = json!({ "required": ["id"], "properties": { "id": { "type": "integer" } } });
    for (mut schema, words) in [
        (json!({ "required": ["zz"], "anyOf": twice }), "FAIL     tools/call t"),
        (json!({ "required": ["rows"], "anyOf": twice }), "takes too long"),
        (json!({ "properties": { "rows": { "items": row } } }), "ok       tools/call t"),
    ] {
        schema["type"] = json!("object");
        let members = json!({ "outputSchema": schema });
        assert_mentions(report_on(members, json!({ "rows": rows }), &["--call", "t"]), &[words]);
    }
}
