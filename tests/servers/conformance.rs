//! The fixtures that the MCP conformance suite calls, registered through the public API.

use mcp_aula::{Arg, Args, Call, Content, Level, Result, Server, json};
use std::process::ExitCode;
use std::thread::sleep;
use std::time::Duration;

/// One green pixel.
const PNG: &[u8] =
    b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\
                     \0\0\0\x0cIDATx\x9cc\x60\xf8\xcf\0\0\x02\x02\x01\0\x7b\x09\x81x\
                     \0\0\0\0IEND\xaeB\x60\x82";
/// Two samples of silence.
const WAV: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0\
                     data\x02\0\0\0\x80\x80";

pub fn main() -> ExitCode {
    let mut server = Server::new("conformance");
    add_tools(&mut server);
    add_reporting_tools(&mut server);
    add_forms(&mut server);
    add_questions(&mut server);
    add_resources(&mut server);
    add_prompts(&mut server);
    server.run()
}

fn pixel() -> Content {
    Content::image(PNG, "image/png")
}

fn add_tools(server: &mut Server) {
    server.tool("test_simple_text", "Returns text", |_, _| Ok("Plain text."));
    server.tool("test_image_content", "Returns an image", |_, _| Ok(pixel()));
    server
        .tool("test_audio_content", "Returns a sound", |_, _| Ok(Content::audio(WAV, "audio/wav")));
    server.tool("test_embedded_resource", "Returns a resource", |_, _| {
        Ok(Content::embedded("test://embedded-resource", "Embedded text."))
    });
    server.tool("test_multiple_content_types", "Returns three kinds of content", |_, _| {
        let resource = Content::embedded("test://mixed-content-resource", json!({ "parts": 3 }));
        Ok(vec![Content::text("Three parts."), pixel(), resource])
    });
    server.tool("test_error_handling", "Always fails", |_, _| -> Result<Content> {
        Err("This tool always fails.".into())
    });
}

fn add_reporting_tools(server: &mut Server) {
    for name in ["test_tool_with_logging", "test_logging_tool"] {
        server.tool_with(name, "Logs three steps", |_, _, call| {
            for step in ["Started", "Working", "Finished"] {
                call.log(Level::Info, step);
                sleep(Duration::from_millis(50));
            }
            Ok(())
        });
    }
    server.tool_with("test_tool_with_progress", "Reports three steps", |_, _, call| {
        for done in [0, 50, 100] {
            call.progress(done, 100, "Working");
            sleep(Duration::from_millis(50));
        }
        Ok(())
    });
}

fn add_forms(server: &mut Server) {
    let show =
        |form: Option<Args>| form.map_or("No answer".to_owned(), |form| form.as_sent().to_string());
    server
        .tool_with("test_elicitation", "Asks for an account", move |_, args, call| {
            let fields = [Arg::text("username", "Your name"), Arg::text("email", "Your address")];
            Ok(show(call.ask_or_skip("account", args.text("message")?, fields)?))
        })
        .text_arg("message", "What to ask");
    server.tool_with(
        "test_elicitation_sep1034_defaults",
        "Asks with defaults",
        move |_, _, call| {
            let fields = [
                Arg::text("name", "").default("John Doe"),
                Arg::integer("age", "").default(30),
                Arg::number("score", "").default(95.5),
                Arg::text("status", "")
                    .one_of(&["active", "inactive", "pending"])
                    .default("active"),
                Arg::boolean("verified", "").default(true),
            ];
            Ok(show(call.ask_or_skip("profile", "Check your profile", fields)?))
        },
    );
    server.tool_with("test_elicitation_sep1330_enums", "Asks with choices", move |_, _, call| {
        let plain = ["option1", "option2", "option3"];
        let titled = [("value1", "One"), ("value2", "Two"), ("value3", "Three")];
        let old = [("opt1", "One"), ("opt2", "Two"), ("opt3", "Three")];
        let fields = [
            Arg::text("untitledSingle", "").one_of(&plain),
            Arg::text("titledSingle", "").one_of_titled(&titled),
            Arg::text("legacyEnum", "").one_of_titled(&old).with_enum_names(),
            Arg::text("untitledMulti", "").one_of(&plain).list(3),
            Arg::text("titledMulti", "").one_of_titled(&titled).list(3),
        ];
        Ok(show(call.ask_or_skip("choices", "Choose", fields)?))
    });
}

fn ask_for(call: &mut Call, key: &str, field: &str) -> Result<String> {
    Ok(call
        .ask(key, &format!("What is your {field}?"), [Arg::text(field, "")])?
        .text(field)?
        .to_owned())
}

fn add_questions(server: &mut Server) {
    let name = |end: &str| format!("test_input_required_result_{end}");
    for name in [name("elicitation"), "test_streaming_elicitation".to_owned()] {
        server.tool_with(&name, "Asks for a name", |_, _, call| {
            Ok(format!("Hello, {}!", ask_for(call, "user_name", "name")?))
        });
    }
    for name in [name("sampling"), "test_missing_capability".to_owned()] {
        server.tool_with(&name, "Asks a model", |_, _, call| {
            call.sample("capital_question", "What is the capital of France?", 100)
        });
    }
    server
        .tool_with("test_sampling", "Passes a prompt on", |_, args, call| {
            call.sample("reply", args.text("prompt")?, 100)
        })
        .text_arg("prompt", "What to ask");
    server
        .tool_with(&name("list_roots"), "Asks for roots", |_, _, call| call.roots("client_roots"));
    for name in [name("request_state"), name("tampered_state")] {
        server.tool_with(&name, "Asks to confirm", |_, _, call| {
            let form = call.ask("confirm", "Go on?", [Arg::boolean("ok", "")])?;
            Ok(format!("state-ok: {}", form.boolean("ok")?))
        });
    }
    server.tool_with(&name("multiple_inputs"), "Asks three things at once", |_, _, call| {
        let (name, greeting) =
            (ask_for(call, "user_name", "name"), call.sample("greeting", "Greet someone", 50));
        let roots = call.roots("client_roots");
        Ok(json!({ "name": name?, "greeting": greeting?, "roots": roots? }))
    });
    server.tool_with(&name("multi_round"), "Asks twice", |_, _, call| {
        let name = ask_for(call, "step1", "name")?;
        Ok(format!("{name} likes {}.", ask_for(call, "step2", "color")?))
    });
    server.tool_with(&name("capabilities"), "Asks what the client can answer", |_, _, call| {
        let name = call.can_ask().then(|| ask_for(call, "user_name", "name"));
        let greeting = call.can_sample().then(|| call.sample("greeting", "Greet someone", 50));
        Ok(json!({ "name": name.transpose()?, "greeting": greeting.transpose()? }))
    });
    server.prompt_with(&name("prompt"), "Asks for its context", |_, _, call| {
        ask_for(call, "user_context", "context")
    });
}

fn add_resources(server: &mut Server) {
    server
        .resource("test://static-text", "Some text", |_| Ok("Fixed text."))
        .mime_type("text/plain");
    server.resource("test://static-binary", "An image", |_| Ok(pixel())).mime_type("image/png");
    server.resource("test://watched-resource", "The tables' names", |data| {
        Ok(json!(data.table_names()))
    });
    server.template("test://template/{id}/data", "Repeats its id", |_, args| {
        Ok(json!({ "id": args.text("id")? }))
    });
}

fn add_prompts(server: &mut Server) {
    server.prompt("test_simple_prompt", "Has no arguments", |_, _| Ok("Say hello."));
    server
        .prompt("test_prompt_with_arguments", "Repeats its arguments", |_, args| {
            Ok(format!("Compare {} with {}.", args.text("arg1")?, args.text("arg2")?))
        })
        .arg(Arg::text("arg1", "The first").suggest(|_| vec!["test one".into(), "paris".into()]))
        .text_arg("arg2", "The second");
    server
        .prompt("test_prompt_with_embedded_resource", "Embeds a resource", |_, args| {
            Ok(vec![
                Content::embedded(args.text("resourceUri")?, "Embedded text."),
                "Sum it up.".into(),
            ])
        })
        .text_arg("resourceUri", "The URI to embed it under");
    server.prompt("test_prompt_with_image", "Shows an image", |_, _| {
        Ok(vec![pixel(), "Describe it.".into()])
    });
}
