//! The manual's examples. `make interop` also runs its commands in the real shells.

use crate::support::*;

const LESSONS: [&str; 2] =
    [include_str!("../../../docs/lesson.md"), include_str!("../../../docs/lesson.es.md")];

/// Each fenced block, with the text before it.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    let parts: Vec<_> = page.split("```").collect();
    parts.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

#[test]
fn the_lessons_requests_show_what_they_promise() {
    let mut server = Folder::with_orders().serve();
    let mut sent = 0;
    for section in LESSONS[0].split("\n##").filter(|section| section.contains(" -d '")) {
        if section.contains("--example shop") {
            server = Folder::with_orders().serve_with(example("shop", &["data"]));
        }
        let command = section.lines().find(|line| line.starts_with("curl")).unwrap();
        let quoted: Vec<_> = command.split('\'').skip(1).step_by(2).collect();
        let (body, headers) = quoted.split_last().unwrap();
        let shows = section.split("<!-- shows: ").nth(1).unwrap().split(" -->").next().unwrap();
        assert_mentions(&server.http("POST /mcp", headers, body).json()["result"], &[shows]);
        sent += 1;
    }
    assert_eq!(sent, 8);
}

#[test]
fn both_lessons_have_the_same_commands() {
    let [english, spanish] = LESSONS.map(|page| {
        blocks(page)
            .into_iter()
            .map(|(_, code)| code)
            .filter(|code| !code.starts_with("text"))
            .collect::<Vec<_>>()
    });
    assert_eq!(english, spanish);
}

#[test]
fn the_students_server_lists_purchases() {
    let server = Folder::with_orders().serve_with(example("shop", &[]));
    let result = server.tool("purchases", json!({ "customerId": 1 }));
    assert_eq!(result["customer"], "Lucía Fernández");
    assert_eq!(
        pluck(&result["purchases"], "product"),
        json!(["Portátil de 14 pulgadas", "Teclado mecánico"])
    );
    assert_mentions(server.tool_error("purchases", json!({ "customerId": 99 })), &["No customer"]);
}

#[test]
fn the_tools_examples_give_their_records() {
    let server = Folder::with_orders().serve();
    let blocks = blocks(include_str!("../../../docs/tools.md"));
    let parse =
        |block: &str| serde_json::from_str::<Value>(block.trim_start_matches("json")).unwrap();
    assert_eq!(blocks.len(), 8);
    for example in blocks.chunks(2) {
        let ((introduction, arguments), (_, records)) = (example[0], example[1]);
        let tool = introduction.rsplit('`').nth(1).unwrap();
        assert_eq!(server.tool(tool, parse(arguments))["records"], parse(records));
    }
}

#[test]
fn the_examples_that_a_model_reads_work() {
    let server = Folder::with(&[("pets.json", r#"[{"age":2},{"age":5}]"#)]).serve();
    let tools = server.call("tools/list", json!({}))["result"]["tools"].take();
    let mut answers = Vec::new();
    for tool in tools.as_array().unwrap() {
        for example in tool["description"].as_str().unwrap().lines().skip(1) {
            let filled =
                example.replace("TABLE", "pets").replace("FIELD", "age").replace("VALUE", "5");
            let arguments = serde_json::from_str(&filled).unwrap();
            answers
                .push(server.tool(tool["name"].as_str().unwrap(), arguments)["records"][0].take());
        }
    }
    assert_eq!(
        json!(answers),
        json!([{ "age": 5 }, { "age": 5 }, { "count": 1 }, { "sum_age": 7 }])
    );
}
