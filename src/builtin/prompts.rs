//! Two prompts that work with any data. Each includes a description of the tables, which saves the
//! model one tool call.

use crate::{Arg, Data, Server};

pub fn register(server: &mut Server) {
    server
        .prompt("explore_table", "Get a short tour of one table", |data, args| {
            let outline = data.for_client().describe(Some(args.text("table")?))?.to_text();
            Ok(format!(
                "Give me a short tour of the table described below. Say what one record stands for. \
                 Look at a few records with query_records, and find three facts worth knowing with \
                 aggregate_records. Point out missing or odd values. End with three questions that \
                 this data could answer.\n\n{outline}"
            ))
        })
        .arg(Arg::text("table", "The table to explore").suggest(Data::table_names));

    server
        .prompt("answer_question", "Answer a question from the data alone", |data, args| {
            let question = args.text("question")?;
            let outline = data.for_client().describe(None)?.to_text();
            Ok(format!(
                "Answer my question from the tables described below, in the question's language. \
                 Get every figure from query_records or aggregate_records, and say which filters \
                 you chose. If the data cannot answer it, say what is missing.\n\n\
                 Question: {question}\n\n{outline}"
            ))
        })
        .text_arg("question", "What you want to know");
}
