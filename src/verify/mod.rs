#[derive(Clone, Copy, Default)]
pub struct Language;
impl std::str::FromStr for Language {
    type Err = ();
    fn from_str(_: &str) -> Result<Self, ()> {
        Ok(Self)
    }
}
pub fn run(
    _: &str,
    _: Option<String>,
    _: &[(String, serde_json::Value)],
    _: Language,
    _: fn(&str),
) -> bool {
    false
}
