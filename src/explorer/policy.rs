//! The Content-Security-Policy of the explorer's page.

use crate::text::encoding::form_value;

/// The page cannot turn text into markup, and may load and call nothing but this server. The Chat
/// tab may call one more origin, which the page names in its own URL, as `/?model=ORIGIN`.
pub fn page_policy(query: &str) -> String {
    let mut callable = String::from("'self'");
    if let Some(origin) = form_value(query, "model").filter(|origin| is_origin(origin)) {
        callable = format!("{callable} {origin}");
    }
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src {callable}; \
         img-src data:; frame-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
}

/// The text goes in a header, where a space, a `;` or a `*` would allow more than one origin.
fn is_origin(text: &str) -> bool {
    let Some(address) = text.strip_prefix("http://").or(text.strip_prefix("https://")) else {
        return false;
    };
    let (host, port) = address.split_once(':').unwrap_or((address, "80"));
    let is_host = (1..=253).contains(&host.len())
        && host.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-');
    let is_port = (1..=5).contains(&port.len()) && port.chars().all(|c| c.is_ascii_digit());
    is_host && is_port
}
