//! Sends a JSON-RPC request, and checks the envelope and the shape of its reply.

use super::check_shape::check_result;
use super::checked_server::CheckedServer;
use super::envelope;
use super::outline::outline;
use super::report::{Finding, Verdict};
use crate::data::JsonSlice;
use crate::mcp::revision::LAST_WITH_HANDSHAKE;
use crate::text::words::words;
use serde_json::{Value, json};

impl CheckedServer<'_> {
    /// Gives a request's result. An error in its place is a failure.
    pub fn result(&mut self, method: &str, params: Value) -> Verdict<Value> {
        self.request(method, params)?.map_err(|error| envelope::unwanted(method, &error))
    }

    /// Gives a request's result or its error, if the whole reply has the right shape.
    pub fn request(&mut self, method: &str, params: Value) -> Verdict<Result<Value, Value>> {
        let outcome = self.request_once(method, params.clone());
        // Official clients leave empty params out. If the request works with them, that is the fault.
        if params.is_null()
            && !self.is_stateless()
            && !matches!(outcome, Ok(Ok(_)))
            && !self.has_given_up
        {
            let exchange = self.last_exchange.clone();
            let needs_params = matches!(self.request_once(method, json!({})), Ok(Ok(_)));
            self.last_exchange = exchange;
            if needs_params {
                return Err(Finding::Failure(words!(
                    r#"This request works only with "params":{{}}. Accept it with no params, as official clients send it."#,
                    r#"Esta petición solo funciona con "params":{{}}. Acéptala sin params, que es como la envían los clientes oficiales."#
                )));
            }
        }
        let outcome = outcome?;
        if outcome.is_ok() {
            let revision = self.revision.as_deref().unwrap_or(LAST_WITH_HANDSHAKE.0);
            check_result(method, JsonSlice(&self.last_result), revision)?;
        }
        Ok(outcome)
    }

    fn request_once(&mut self, method: &str, params: Value) -> Verdict<Result<Value, Value>> {
        // Ids start at 0 and may be text, as official clients' do. Beginners get both cases wrong.
        let id = if self.next_id.is_multiple_of(2) {
            json!(self.next_id)
        } else {
            json!(format!("check-{}", self.next_id))
        };
        self.next_id += 1;
        let mut message = json!({ "jsonrpc": "2.0", "id": id, "method": method });
        if !params.is_null() {
            message["params"] = params;
        }
        let reply = self.post_message(message)?;
        self.session = self.session.take().or(reply.session.clone());
        let outcome = envelope::check(&reply, &id, self.revision.is_some())?;
        Ok(outcome.map(|result| {
            result.0.clone_into(&mut self.last_result);
            outline(result)
        }))
    }
}
