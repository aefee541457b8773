//! The JSON-RPC envelope.

mod parser_properties;
