//! The fixtures that the MCP conformance suite calls, registered through the public API.

use mcp_aula::{Arg, Content, Result, Server, json};
use std::process::ExitCode;

/// One green pixel.
const PNG: &[u8] =
    b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\
                     \0\0\0\x0cIDATx\x9cc\x60\xf8\xcf\0\0\x02\x02\x01\0\x7b\x09\x81x\
                     \0\0\0\0IEND\xaeB\x60\x82";
/// Two samples of silence.
const WAV: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0\
                     data\x02\0\0\0\x80\x80";

fn main() -> ExitCode {
    let mut server = Server::new("conformance");
    add_tools(&mut server);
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
