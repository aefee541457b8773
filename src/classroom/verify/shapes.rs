//! The shape that MCP requires of each result, written as data. `check_shape` compares with these.

use Shape::{
    All, Base64, Block, Boolean, Contents, Count, Empty, Fraction, Integer, List, Map, Number,
    Object, OneOf, Positive, Schema, Text, Time,
};

pub enum Shape {
    Text,
    /// A text that holds bytes.
    Base64,
    /// A text such as `2025-03-01T10:30:00Z`.
    Time,
    Number,
    /// A number above 0.
    Positive,
    Integer,
    /// A whole number that is not negative.
    Count,
    /// A number from 0 to 1.
    Fraction,
    Boolean,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object with these members, and perhaps others. A key that ends in `?` may be left out.
    Object(&'static [(&'static str, Shape)]),
    /// An object with any keys, whose values all have one shape.
    Map(&'static Shape),
    /// An object with no members but `_meta`.
    Empty,
    /// A value that has every one of these shapes.
    All(&'static [Shape]),
    /// What a resource holds, which is a text or a blob.
    Contents,
    /// A part of a tool's result or of a prompt's message. Its `type` decides its shape.
    Block,
    /// A JSON Schema.
    Schema,
}

pub const ERROR: Shape = Object(&[("code", Integer), ("message", Text)]);
pub const ANY_OBJECT: Shape = Object(&[]);
const META: Shape = Object(&[("_meta?", ANY_OBJECT)]);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const ICON: Shape = Object(&[
    ("src", Text),
    ("mimeType?", Text),
    ("sizes?", List(&Text)),
    ("theme?", OneOf(&["light", "dark"])),
]);
const NAMED: Shape =
    Object(&[("name", Text), ("title?", Text), ("description?", Text), ("icons?", List(&ICON))]);
const ANNOTATED: Shape = All(&[
    META,
    Object(&[(
        "annotations?",
        Object(&[("audience?", List(&ROLE)), ("priority?", Fraction), ("lastModified?", Time)]),
    )]),
]);

const SERVER_INFO: Shape = All(&[NAMED, Object(&[("version", Text), ("websiteUrl?", Text)])]);
const MAY_CHANGE: Shape = Object(&[("listChanged?", Boolean)]);
const TASKS: Shape = Object(&[
    ("list?", ANY_OBJECT),
    ("cancel?", ANY_OBJECT),
    ("requests?", Object(&[("tools?", Object(&[("call?", ANY_OBJECT)]))])),
]);
const CAPABILITIES: Shape = Object(&[
    ("resources?", All(&[MAY_CHANGE, Object(&[("subscribe?", Boolean)])])),
    ("tools?", MAY_CHANGE),
    ("prompts?", MAY_CHANGE),
    ("logging?", ANY_OBJECT),
    ("completions?", ANY_OBJECT),
    ("tasks?", TASKS),
    ("experimental?", Map(&ANY_OBJECT)),
    ("extensions?", Map(&ANY_OBJECT)),
]);
const OFFER: Shape = Object(&[("capabilities", CAPABILITIES), ("instructions?", Text)]);
const INITIALIZE: Shape = Object(&[
    ("protocolVersion", OneOf(&["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"])),
    ("serverInfo", SERVER_INFO),
]);

const RESOURCE: Shape =
    All(&[Object(&[("uri", Text), ("mimeType?", Text), ("size?", Integer)]), NAMED, ANNOTATED]);
const TEMPLATE: Shape =
    All(&[Object(&[("uriTemplate", Text), ("mimeType?", Text)]), NAMED, ANNOTATED]);
const CONTENTS: Shape = All(&[META, Object(&[("uri", Text), ("mimeType?", Text)])]);
pub const TEXT_CONTENTS: Shape = All(&[CONTENTS, Object(&[("text", Text)])]);
pub const BLOB_CONTENTS: Shape = All(&[CONTENTS, Object(&[("blob", Base64)])]);

const OBJECT_SCHEMA: Shape =
    All(&[Object(&[("type", OneOf(&["object"])), ("properties?", Map(&ANY_OBJECT))]), Schema]);
const HINTS: Shape = Object(&[
    ("title?", Text),
    ("readOnlyHint?", Boolean),
    ("destructiveHint?", Boolean),
    ("idempotentHint?", Boolean),
    ("openWorldHint?", Boolean),
]);
const TOOL: Shape = All(&[
    NAMED,
    META,
    Object(&[
        ("inputSchema", OBJECT_SCHEMA),
        ("outputSchema?", All(&[ANY_OBJECT, Schema])),
        ("annotations?", HINTS),
    ]),
]);
/// Before 2026-07-28, a tool's structured result had to be an object.
const OLDER_TOOL: Shape = Object(&[
    ("outputSchema?", OBJECT_SCHEMA),
    ("execution?", Object(&[("taskSupport?", OneOf(&["required", "optional", "forbidden"]))])),
]);
const ANYTHING: Shape = All(&[]);
/// What each keyword of JSON Schema holds. `check_shape` checks `type` and `items` itself.
pub const SCHEMA_KEYWORDS: Shape = Object(&[
    ("$schema?", Text),
    ("description?", Text),
    ("title?", Text),
    ("properties?", Map(&Schema)),
    ("required?", List(&Text)),
    ("anyOf?", List(&Schema)),
    ("oneOf?", List(&Schema)),
    ("allOf?", List(&Schema)),
    ("$defs?", Map(&Schema)),
    ("$id?", Text),
    ("$ref?", Text),
    ("$anchor?", Text),
    ("$dynamicRef?", Text),
    ("$dynamicAnchor?", Text),
    ("$comment?", Text),
    ("pattern?", Text),
    ("format?", Text),
    ("contentEncoding?", Text),
    ("contentMediaType?", Text),
    ("minimum?", Number),
    ("maximum?", Number),
    ("exclusiveMinimum?", Number),
    ("exclusiveMaximum?", Number),
    ("multipleOf?", Positive),
    ("minLength?", Count),
    ("maxLength?", Count),
    ("minItems?", Count),
    ("maxItems?", Count),
    ("minContains?", Count),
    ("maxContains?", Count),
    ("minProperties?", Count),
    ("maxProperties?", Count),
    ("uniqueItems?", Boolean),
    ("deprecated?", Boolean),
    ("readOnly?", Boolean),
    ("writeOnly?", Boolean),
    ("enum?", List(&ANYTHING)),
    ("examples?", List(&ANYTHING)),
    ("prefixItems?", List(&Schema)),
    ("definitions?", Map(&Schema)),
    ("patternProperties?", Map(&Schema)),
    ("dependentSchemas?", Map(&Schema)),
    ("dependentRequired?", Map(&List(&Text))),
    ("additionalProperties?", Schema),
    ("unevaluatedProperties?", Schema),
    ("unevaluatedItems?", Schema),
    ("propertyNames?", Schema),
    ("contains?", Schema),
    ("contentSchema?", Schema),
    ("not?", Schema),
    ("if?", Schema),
    ("then?", Schema),
    ("else?", Schema),
]);

const ARGUMENT: Shape =
    Object(&[("name", Text), ("title?", Text), ("description?", Text), ("required?", Boolean)]);
const PROMPT: Shape = All(&[NAMED, META, Object(&[("arguments?", List(&ARGUMENT))])]);
const MESSAGE: Shape = Object(&[("role", ROLE), ("content", Block)]);
const MEDIA: Shape = All(&[Object(&[("data", Base64), ("mimeType", Text)]), ANNOTATED]);

/// Each type of content block, the revision that added it, and its shape.
pub const BLOCKS: [(&str, &str, Shape); 5] = [
    ("text", "2024-11-05", All(&[Object(&[("text", Text)]), ANNOTATED])),
    ("image", "2024-11-05", MEDIA),
    ("resource", "2024-11-05", All(&[Object(&[("resource", Contents)]), ANNOTATED])),
    ("audio", "2025-03-26", MEDIA),
    ("resource_link", "2025-06-18", RESOURCE),
];

const PAGE: Shape = Object(&[("nextCursor?", Text)]);
const CACHEABLE: Shape = Object(&[("ttlMs", Count), ("cacheScope", OneOf(&["private", "public"]))]);
const STATELESS_RESULT: Shape = Object(&[
    ("resultType", OneOf(&["complete", "input_required"])),
    ("_meta?", Object(&[("io.modelcontextprotocol/serverInfo?", SERVER_INFO)])),
]);
const QUESTION: Shape = Object(&[("method", Text), ("params?", ANY_OBJECT)]);
/// From 2026-07-28, a result with `"resultType":"input_required"` has this shape and not its method's.
pub const INPUT_REQUIRED: Shape = All(&[
    STATELESS_RESULT,
    Object(&[("inputRequests?", Map(&QUESTION)), ("requestState?", Text)]),
]);

/// Gives the shapes that a method's result must have.
pub fn of_result(method: &str, is_stateless: bool) -> [&'static Shape; 3] {
    let own: &Shape = match method {
        "initialize" => &All(&[INITIALIZE, OFFER]),
        "server/discover" => &All(&[Object(&[("supportedVersions", List(&Text))]), OFFER]),
        "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => &Empty,
        "resources/list" => &All(&[Object(&[("resources", List(&RESOURCE))]), PAGE]),
        "resources/templates/list" => {
            &All(&[Object(&[("resourceTemplates", List(&TEMPLATE))]), PAGE])
        }
        "resources/read" => &Object(&[("contents", List(&Contents))]),
        "tools/list" => &All(&[Object(&[("tools", List(&TOOL))]), PAGE]),
        "tools/call" => &Object(&[("content", List(&Block)), ("isError?", Boolean)]),
        "prompts/list" => &All(&[Object(&[("prompts", List(&PROMPT))]), PAGE]),
        "prompts/get" => &Object(&[("messages", List(&MESSAGE)), ("description?", Text)]),
        "completion/complete" => &Object(&[(
            "completion",
            Object(&[("values", List(&Text)), ("total?", Integer), ("hasMore?", Boolean)]),
        )]),
        _ => &ANY_OBJECT,
    };
    let of_revision: &Shape = match (is_stateless, method) {
        (
            true,
            "server/discover" | "resources/read" | "resources/list" | "resources/templates/list",
        ) => &CACHEABLE,
        (true, "tools/list" | "prompts/list") => &CACHEABLE,
        (false, "tools/list") => &Object(&[("tools", List(&OLDER_TOOL))]),
        (false, "tools/call") => &Object(&[("structuredContent?", ANY_OBJECT)]),
        _ => &ANY_OBJECT,
    };
    [own, if is_stateless { &STATELESS_RESULT } else { &META }, of_revision]
}
